"""Self-contained HTML pages, from the templates beside this file."""

from datetime import UTC
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seqwarrant.spec.cards import VALIDATIONS
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.views.drawings.panel import bases
from seqwarrant.views.drawings.plots import WIDE
from seqwarrant.views.words import counted


def _number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.4g}"


def _score(value: float) -> str:
    """Cut and not rounded, so that a score just under a threshold never reads as reaching it."""
    if 0 < abs(value) < 0.001:  # Some models' scores are all this small.
        return f"{value:.1e}"
    return f"{int(round(value * 1000, 3)) / 1000:.3f}"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"validations": VALIDATIONS, "wide": WIDE}
_TEMPLATES.filters |= {
    "bases": bases,
    "number": _number,
    "plural": counted,
    "score": _score,
    "utc": lambda time: f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
    "words": lambda term: term.replace("_", " ").replace("&", ", "),
}


def write_page(out: Path, template: str, **values: object) -> None:
    write_bytes(out, _TEMPLATES.get_template(template).render(values).encode())
