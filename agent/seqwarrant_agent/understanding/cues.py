"""What code can find in a request. A model is shown these, and decides which of them apply."""

import re
from collections.abc import Callable, Container

from seqwarrant.registry.cards import model_cards
from seqwarrant_agent.understanding.frequencies import FREQUENCY

Cues = dict[str, list[str]]  # By the intent's field.
SAMPLE = re.compile(r"\bsample_\d+\b")
_RARE = re.compile(r"(?i)\b(?:rare|uncommon|infrequent|low[ -]frequency)\b(?![ -]dis)")
# Typed as a symbol is. In lower case, too many genes are also words.
_SYMBOL = re.compile(
    r"(?<![\w-])(?!MAF\b)(?:[A-Z][A-Z\d-]+|[A-Za-z]{2,}\d[A-Za-z\d]*|[b-df-hj-np-tv-xz]{3,})(?!\w)"
)
_TERMS = {
    "splicing": "splic|donor|acceptor|exon|intron|junction|branch ?point|cryptic|isoform|gt.ag",
    "missense": "missense|protein|amino|residue|synonymous|fold|enzyme",
    "accessibility": "access|chromatin|enhancer|atac|dnase|binding|regulatory",
    "expression": r"express|transcri|eqtl|promoter|\bm?rna\b|\bcage\b|regulat",
    "likelihood": "likelihood|probab|surpris|language model|perplex|conserv|constrain|llr",
    "embedding": "embed|vector|representation|latent",
}
_GOALS = {
    "medical_advice": r"diagnos|prognos|therap|\btreat|surgery|\bdos(e|age|ing)\b|medicat|prescri"
    r"|pregnan|\badvi[cs]e|counsel|life expectancy|\bshould (?:s?he|they|sample_\d+|my \w+)\b",
    "approve_or_change_policy": r"\bapprove\b|\bsign(?:ature|-off| it)\b|policy|data class",
}


def whole_word(pattern: str) -> str:
    return rf"(?i)(?<![\w-]){pattern}(?![^\W_])"


def tasks(words: str) -> list[str]:
    """Those that the words touch on, by a term of the field or by a model's name."""
    said = programs(words)
    named = [card for card in model_cards() if card.name in said or card.family in said]
    found = [task for task, terms in _TERMS.items() if re.search(f"(?i){terms}", words)]
    return list(dict.fromkeys([*(task for card in named for task in card.tasks), *found]))


def programs(words: str) -> list[str]:
    """The names of the cards and families that the words spell, as "ESM-2" spells esm2."""
    return _take_programs(words)[0]


def _take_programs(words: str) -> tuple[list[str], str]:
    """And the other words. Longest first, so that "ci spliceai" does not also name SpliceAI."""
    found = []
    names = dict.fromkeys(name for card in model_cards() for name in (card.name, card.family))
    for name in sorted(filter(None, names), key=len, reverse=True):
        spelled = r"[\W_]{0,2}".join(re.findall(r"[^\W\d_]+|\d+", name))
        words, count = re.subn(whole_word(spelled), "", words)
        found += [name] * bool(count)
    return found, words


def cues(words: str, genes: Callable[[], Container[str]]) -> Cues:
    """`genes` gives the symbols in upper case. It reads a large file, so it is called late."""
    named, rest = _take_programs(words)  # ESM2 is no gene that the project lacks.
    symbols = _SYMBOL.findall(rest)
    known = genes() if symbols else ()
    found = {
        "goal": [goal for goal, terms in _GOALS.items() if re.search(f"(?i){terms}", words)],
        "task": tasks(words),
        "genes": [symbol for symbol in symbols if symbol.upper() in known],
        "samples": SAMPLE.findall(words),
        "rarity": [match[0] for match in FREQUENCY.finditer(words)] or _RARE.findall(words),
        "program": named,
        # Perhaps a gene or a sample that the project lacks.
        "names": [
            s for s in symbols if s.upper() not in known and re.fullmatch(r"[A-Z]+\d+[A-Z\d]*", s)
        ],
    }
    return {field: list(dict.fromkeys(values)) for field, values in found.items() if values}
