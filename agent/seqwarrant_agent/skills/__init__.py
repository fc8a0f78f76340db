"""Skills: short Markdown files that say how to do one kind of work, and when not to."""

from pathlib import Path

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.reading.yaml_text import parse_yaml


class Skill(Frozen):
    name: str
    use_when: str
    not_when: str
    text: str


def skills() -> dict[str, Skill]:
    found = {}
    for path in sorted(Path(__file__).parent.glob("*.md")):
        _, head, text = path.read_text(encoding="utf-8").split("---\n", 2)
        found[path.stem] = Skill(name=path.stem, text=text, **parse_yaml(head, str(path)))
    return found
