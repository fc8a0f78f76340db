"""Changing a YAML file that a person wrote, and leaving it theirs."""

import difflib
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.representer import RoundTripRepresenter

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.yaml_text import parse_yaml, tidy

MAX_EDITED = 256 * 2**10  # Characters. ruamel.yaml takes seconds for these.
_CONVERTED = {f"tag:yaml.org,2002:{kind}" for kind in ("bool", "int", "float", "timestamp")}
_CANONICAL = re.compile(r"true|false|0|-?[1-9]\d*|-?(0|[1-9]\d{0,5})\.\d{1,9}")


class _AsTyped(str):
    """A scalar such as TRUE or 12_, which may be a sample's name. ruamel.yaml would respell it."""

    tag: str


class _Constructor(RoundTripConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        converted = isinstance(node, ScalarNode) and node.tag in _CONVERTED
        if not converted or _CANONICAL.fullmatch(node.value):
            return super().construct_object(node, deep)
        text = _AsTyped(node.value)
        text.tag = node.tag
        return text


class _Representer(RoundTripRepresenter):
    def represent_data(self, data: Any) -> Any:
        if isinstance(data, _AsTyped):
            return self.represent_scalar(data.tag, str(data))
        return super().represent_data(data)


def edited(text: str, where: str, change: Callable[[dict[str, Any]], None]) -> str:
    """The text after `change` to its mapping: the very same text, if that changes no value."""
    meaning = parse_yaml(text, where)  # It holds the limits, and explains faulty YAML.
    if len(text) > MAX_EDITED:
        raise UserError(
            f"{where} is over the limit of {MAX_EDITED >> 10} KiB for a change by command. "
            "Edit it by hand, or move its regions to a BED file."
        )
    source = tidy(text.replace("\r\n", "\n")).replace("\t", " ")  # ruamel.yaml takes no tab.
    yaml = _in_the_style_of(source)
    try:
        document = yaml.load(source) or CommentedMap()
        change(document)
    except (YAMLError, AttributeError, TypeError, ValueError):
        raise UserError(
            f"{where} does not have the shape that it should. `seqwarrant check` says where."
        ) from None
    yaml.dump(document, out := io.StringIO())
    result = "\n".join(_with_comments(source.splitlines(), out.getvalue().splitlines())) + "\n"
    if parse_yaml(result, where) == meaning:
        return text
    return result.replace("\n", "\r\n") if "\r\n" in text else result


def put(mapping: dict[str, Any], key: str, value: Any) -> None:
    """Set a key, or with None remove it. A value that is already so keeps its spelling."""
    if value is None:
        mapping.pop(key, None)
    elif mapping.get(key) != value:
        mapping[key] = _on_one_line(value)


def _on_one_line(value: Any) -> Any:
    if isinstance(value, dict | list):
        value = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
        value.fa.set_flow_style()
    return value


def _in_the_style_of(text: str) -> YAML:
    def indent(of: str, default: int) -> int:
        found = re.search(rf"^\w+: *(?:#.*)?\n(?: *(?:#.*)?\n)*{of}", text, re.MULTILINE)
        return len(found[1]) if found else default

    yaml, dash = YAML(), indent("( *)- ", 2)
    yaml.Constructor, yaml.Representer = _Constructor, _Representer
    yaml.preserve_quotes, yaml.width = True, 2**16
    yaml.indent(mapping=indent(r"( +)\w", 2), sequence=dash + 2, offset=dash)
    return yaml


def _with_comments(old: list[str], new: list[str]) -> Iterator[str]:
    """ruamel.yaml ties a comment to the value before it, and loses it with that value."""
    kept = {line.strip() for line in new}
    for _, i, j, k, m in difflib.SequenceMatcher(None, old, new).get_opcodes():
        yield from new[k:m]
        yield from (x for x in old[i:j] if x.lstrip().startswith("#") and x.strip() not in kept)
