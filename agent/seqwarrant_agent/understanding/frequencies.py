"""Allele frequencies, as people write them."""

import re

_NUMBER = r"\d*[.,]?\d+(?:e-\d+)?"
_SCALES = {"ten": 10, "hundred": 1e2, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_SCALE = "|".join(_SCALES)
FREQUENCY = re.compile(
    r"(?i)(?<![\w.,:-])(?:(?P<of>\d+|one) ?(?:in|/|per|out of) ?"
    rf"(?:(?:(?P<times>\d+(?:\.\d+)?) ?|an? |one |(?:a )?(?P<word>ten|hundred) )?"
    rf"(?P<scale>{_SCALE})\b"
    r"|(?P<among>[1-9]\d{0,2}(?:[,. ']\d{3})+(?!\d)|[1-9]\d+))"
    rf"|(?P<percent>{_NUMBER}) ?(?:%|per ?cent)|(?P<share>{_NUMBER}e-\d+|0?[.,]\d+))"
)
_ABOVE = r"(?:>=?|\u2265|\b(?:above|over|exceed\w*|at least|(?:more|greater|higher)( \w+)? than))"
_NEGATED = r"\b(?:no|not|nothing|none|never|exclud\w+|drop|remove|skip|ignore|without|filter out)\b"


def _value(match: re.Match[str]) -> float:
    if match["of"]:
        among = (
            float(match["times"] or _SCALES.get(str(match["word"]).lower(), 1))
            * _SCALES[match["scale"].lower()]
            if match["scale"]
            else int(re.sub(r"\D", "", match["among"]))
        )
        value = (int(match["of"]) if match["of"].isdigit() else 1) / (among or 1)
    else:
        value = float((match["percent"] or match["share"]).replace(",", "."))
    return float(f"{value / (100 if match['percent'] else 1):.12g}")


def frequencies(text: str) -> list[float]:
    return [_value(match) for match in FREQUENCY.finditer(text)]


def is_lower_bound(frequency: str, text: str) -> bool:
    """Whether the text asks for what is commoner than that."""
    wanted = frequencies(frequency)[:1]
    leads = (text[: m.start()] for m in FREQUENCY.finditer(text) if _value(m) in wanted)
    return any(
        re.search(rf"(?i){_ABOVE}\D{{0,20}}$", lead) and not re.search(f"(?i){_NEGATED}", lead)
        for lead in leads
    )
