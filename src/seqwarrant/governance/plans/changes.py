"""What differs between two plans, in words."""

import json
from collections.abc import Iterator
from typing import Any

from seqwarrant.spec.policy import Person
from seqwarrant.spec.warrant import Covers

_CODE_FILES_NAMED = 5


def leaves(value: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value.keys() == {"name", "key"}:
        yield f"{place}.{Person(**value).fingerprint}", value["name"]
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{place}.{key}")
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for number, item in enumerate(value, 1):  # By name, so that one added entry is one change.
            yield from leaves(item, f"{place}.{item.get('name', number)}")
    elif value is not None:
        yield place, value if isinstance(value, str) else json.dumps(value)


def _settings(old: Any, new: Any, place: str) -> Iterator[str]:
    before, after = dict(leaves(old, place)), dict(leaves(new, place))
    for key in (keys := before | after):
        # An empty list that gains or loses entries is told by those entries.
        told = keys[key] == "[]" and any(other.startswith(f"{key}.") for other in keys)
        if before.get(key) != after.get(key) and not told:
            yield f"{key}: {before.get(key, '(not set)')} -> {after.get(key, '(not set)')}"


def _names(old: dict[str, Any], new: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name in sorted(old | new):
        if old.get(name) != new.get(name):
            yield name, "added" if name not in old else "removed" if name not in new else "changed"


def changes(old: Covers, new: Covers) -> list[str]:
    """Empty only where the digests are equal."""
    was, now = (covers.rules.normal.plain() for covers in (old, new))
    found = [*_settings(was, now, "policy"), *_settings(old.plan, new.plan, "plan")]
    before, after = ({row["sample"]: row for row in covers.samples} for covers in (old, new))
    for name, how in _names(before, after):
        if how == "changed":
            found += _settings(before[name], after[name], f"sample {name}")
        else:
            found.append(f"sample {name} {how}")
    found += [
        f"input {name} changed" for name, how in _names(old.inputs, new.inputs) if how == "changed"
    ]
    found += _settings(old.releases, new.releases, "release")
    # The project's own Snakefile is never lost among the files of an upgrade.
    code = sorted(_names(old.workflow, new.workflow), key=lambda c: not c[0].startswith("project/"))
    found += [f"workflow file {name} {how}" for name, how in code[:_CODE_FILES_NAMED]]
    if code[_CODE_FILES_NAMED:]:
        found.append(f"{len(code) - _CODE_FILES_NAMED} more workflow files changed")
    return found or ["the order of the plan's entries changed"] * (old.digest != new.digest)
