"""A site's own model, as docs/reference/adding-a-model.md writes it."""

import re
from pathlib import Path

import yaml

PAGE = (Path(__file__).parents[2] / "docs/reference/adding-a-model.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
FILES = {text.split()[1]: text for language, text in BLOCKS if language != "sh"}


def add_model(home, name="motif", **changes):
    """With no weights, unless they are given."""
    folder = home / "models" / name
    folder.mkdir(parents=True, exist_ok=True)
    card = yaml.safe_load(FILES["$SEQWARRANT_HOME/models/motif/card.yaml"])
    card |= {"name": name, "weights": None} | changes
    (folder / "card.yaml").write_text(yaml.safe_dump(card))
    (folder / "adapter.py").write_text(FILES["$SEQWARRANT_HOME/models/motif/adapter.py"])
    return folder
