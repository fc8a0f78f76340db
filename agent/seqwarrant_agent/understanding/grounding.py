"""Checking an intent against the request: nothing may be added to it, or dropped in silence."""

import difflib
import re

from seqwarrant_agent.understanding.cues import SAMPLE, Cues, programs, tasks, whole_word
from seqwarrant_agent.understanding.frequencies import FREQUENCY, frequencies, is_lower_bound
from seqwarrant_agent.understanding.intent import EVERY, SAVED, UNSPECIFIED, Intent


def grounded(intent: Intent, words: str) -> tuple[Intent, list[str]]:
    """Without the values that the person's words do not hold, and the fields that had such."""
    fields = {
        key: value for key, value in intent if value and key not in ("goal", "task", "ignored")
    }
    # An alias is a sample, wherever the model filed it.
    fields["samples"] = (*intent.samples, *filter(SAMPLE.fullmatch, intent.genes))
    fields["genes"] = tuple(
        _as_typed(gene, words)
        for gene in intent.genes
        if not SAMPLE.fullmatch(gene) and not re.fullmatch(r"(?i)(pre-)?m?[DR]NA", gene)
    )
    fields["program"] = intent.program and _in_full(intent.program, words)
    for spelled in FREQUENCY.finditer(words):  # The model may drop the % of 2%.
        if intent.rarity == spelled["percent"] is not None:
            fields["rarity"] = spelled[0]
    invented: list[str] = []
    for key, given in fields.items():
        values = dict.fromkeys(filter(None, given if isinstance(given, tuple) else [given]))
        real = tuple(value for value in values if _is_said(key, value, words))
        invented += [key] * (len(real) < len(values))
        fields[key] = real if isinstance(given, tuple) else next(iter(real), None)
    # A model would sooner guess a task than leave it open.
    if intent.task not in tasks(words):
        fields["task"] = UNSPECIFIED
    return intent.model_copy(update=fields), invented


def doubt(intent: Intent, request: str, cues: Cues) -> str | None:
    """A question, where a plan of this intent would leave out something that was said."""
    if unused := [name for names in intent.overlooked(cues).values() for name in names]:
        return f"Should the plan take {', '.join(unused)}, or leave that out?"
    if not intent.rarity:
        if "rarity" in cues and "frequency" not in intent.all:
            return "Only rare variants? Give a frequency, such as 0.01, or say `any frequency`."
    elif is_lower_bound(intent.rarity, request):
        return "A plan can keep the variants up to a frequency, not above one. Which limit?"
    elif (said := frequencies(request)) and intent.max_frequency not in said:
        return "Which frequency is the limit? Give one number, such as 0.001."
    return None


def _as_typed(gene: str, words: str) -> str:
    """A miscopied name would be left out, and the plan would then take every gene."""
    if _is_said("genes", gene, words):
        return gene
    typed = {name.upper(): name for name in re.findall(r"\b[A-Z][\w-]*[A-Z\d]\b", words)}
    close = difflib.get_close_matches(gene.upper(), typed, n=1, cutoff=0.75)
    return typed[close[0]] if close else gene


def _in_full(program: str, words: str) -> str:
    """The registry's name. Where "ESM-2 650M" was said, ESM-2 is that one."""
    said = programs(words)
    for name in programs(program):
        longer = [each for each in said if each.startswith(f"{name}-")]
        return longer[0] if name not in said and len(longer) == 1 else name
    return program


def _is_said(key: str, value: str, words: str) -> bool:
    if key == "rarity" and re.search(r"\d", value):  # 0.02 is said by 2%.
        return bool(set(frequencies(value)[:1]) & set(frequencies(words)))
    if key == "program" and (named := programs(value)):
        return named[0] in programs(words)
    if key == "save":
        return value in SAVED and bool(re.search(rf"(?i)\b{value[:5]}", words))
    if key == "all":
        every = rf"(?i)\b(all|every|any|whole|entire)\b.{{0,20}}{re.escape(value[:4])}"
        return value in EVERY and bool(re.search(every, words))
    if key == "regions" and not re.search(r"(?i)\d|^(chr)?[XYM]T?$", value):
        return False
    parts = re.split(r"[\s_]+", value.removesuffix("_variant"))
    return bool(re.search(whole_word(r"[\W_]+".join(map(re.escape, parts))), words))
