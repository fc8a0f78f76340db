"""YAML as people type it. Scalars stay text for a schema to convert, so `007` and `NO` survive."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import yaml

from seqwarrant.spec.errors import UserError

MAX_YAML_BYTES = 2**20
MAX_YAML_VALUES = 100_000
MAX_YAML_DEPTH = 32

_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TAGS = {f"tag:yaml.org,2002:{t}" for t in ("str", "seq", "map", "int", "float", "bool", "null")}
_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "false": False}
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9](?:_?\d){0,29})(\.\d*)?|(\.\d+))([eE][-+]?\d{1,2})?")
_CURLY = re.compile("[\u2018\u201c\u201e]([^\u201c\u201d]*)[\u2019\u201c\u201d]")
_ADVICE = "indent with spaces, give each key once, and quote text that holds ': ' or ' #'"
# How a scalar is read. A JSON Schema needs its numbers and booleans, and a choice may be `no`.
_Reading = Literal["text", "schema", "choice"]


class _Faulty(yaml.MarkedYAMLError):
    def __init__(self, node: yaml.Node, problem: str, advice: str) -> None:
        super().__init__(problem=problem, problem_mark=node.start_mark, note=advice)


def tidy(text: str) -> str:
    """Without the blanks that nobody sees and YAML refuses, as pasting leaves them."""
    text = re.sub(r"(?<!\w)\xa0|\xa0(?!\w)", " ", text)
    return re.sub(r"(?m)^ *\t[ \t]*(?=#|\r?$)", "", text)


def parse_yaml(text: str, where: str, keep_nulls: bool = False) -> Any:
    """Unless `keep_nulls`, a key with nothing after it is left out, and so takes its default."""
    text = tidy(text)
    try:
        _check_size(text)
        root = yaml.compose(text, _LOADER)
        return root and _Builder(keep_nulls).build(root, 0, "text")
    except RecursionError:
        raise _too_large(where) from None
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml's own bound, met as it looks ahead.
            raise _too_large(where) from None
        index = error.problem_mark.line if error.problem_mark else 0
        line = "".join(text.splitlines()[index : index + 1])
        shown = "" if error.note or not line else f", in {line[:60]!r}"
        raise UserError(
            f"{where} line {index + 1}: {error.problem}{shown}. "
            f"Correct the YAML: {error.note or _advice(line)}."
        ) from None
    except (yaml.YAMLError, ValueError):
        raise UserError(f"{where} holds bytes that are not text. Save it as UTF-8.") from None


def _too_large(where: str) -> UserError:
    return UserError(
        f"{where} is over the limit of {MAX_YAML_BYTES >> 20} MiB, {MAX_YAML_VALUES:,} values or "
        f"{MAX_YAML_DEPTH} levels, with its aliases expanded. Simplify it."
    )


def _advice(line: str) -> str:
    if re.search(r'"[^"]*\\', line):
        return "write a path with /, or put text that holds a backslash in 'single quotes'"
    return "keep one document, with no --- inside it" if line.startswith("---") else _ADVICE


def _check_size(text: str) -> None:
    """Before the tree is composed, which recurses in C with no guard."""
    depth = 0
    for count, event in enumerate(yaml.parse(text, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_YAML_DEPTH or count > 2 * MAX_YAML_VALUES:
            raise RecursionError


@dataclass
class _Builder:
    """It counts what it builds, so an alias counts at each use."""

    keep_nulls: bool
    values: int = 0
    characters: int = 0

    def build(self, node: yaml.Node, depth: int, reading: _Reading) -> Any:
        self.values += 1
        self.characters += len(node.value)
        too_many = self.values > MAX_YAML_VALUES or self.characters > MAX_YAML_BYTES
        if too_many or depth > MAX_YAML_DEPTH:
            raise RecursionError
        if node.tag not in _TAGS:
            raise _Faulty(node, f"{node.tag:.60} is a tag", "quote text that starts with !")
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node, reading)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1, reading)
        return [self.build(item, depth + 1, reading) for item in node.value]

    def _mapping(self, node: yaml.MappingNode, depth: int, reading: _Reading) -> dict[str, Any]:
        pairs: dict[str, yaml.Node] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _Faulty(key, "a key is a list or a mapping", "quote text that holds {braces}")
            name = self.build(key, depth, "text") or key.value
            if name in pairs:
                raise _Faulty(key, f"{name:.60} is given twice", "keep one")
            if node.flow_style and value.value == "" and not value.style:
                # Else {window: 500,000} would be 500, and {distance:5000} the default.
                advice = "write `key: value` with a space, numbers with no comma, and quote a comma"
                raise _Faulty(key, f"{name!r:.60} stands in braces with no value", advice)
            pairs[name] = value
        built = {
            name: self.build(value, depth, _reading(name, pairs, reading))
            for name, value in pairs.items()
        }
        bases = built.pop("<<", None) or []
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise _Faulty(pairs["<<"], "<< takes in no mapping", "give it an *alias of one")
            built = base | built
        keep = self.keep_nulls or reading != "text"
        return {name: value for name, value in built.items() if keep or value is not None}


def _reading(key: str, pairs: dict[str, yaml.Node], outer: _Reading) -> _Reading:
    if outer == "text":
        return "schema" if key in ("inputs_schema", "outputs_schema") else "text"
    if key in ("title", "description", "pattern") and isinstance(pairs[key], yaml.ScalarNode):
        return "text"
    if key in ("default", "const", "enum", "examples"):
        if "type" in pairs and pairs["type"].value == "string":
            return "text"
        return "choice" if "enum" in pairs else outer
    return "text" if key == "required" and isinstance(pairs[key], yaml.SequenceNode) else outer


def _scalar(node: yaml.ScalarNode, reading: _Reading) -> Any:
    text: str = node.value
    if "\0" in text:
        raise _Faulty(node, f"{text!r:.60} holds a NUL", _advice('"\\'))
    if node.style:
        return text
    if text in _NULLS:
        return None
    if quoted := _CURLY.fullmatch(text):  # A word processor's quotes, which YAML takes for text.
        return quoted[1]
    if reading == "text":
        return text
    if number := _NUMBER.fullmatch(text):
        return float(text) if any(number.groups()) else int(text)
    return (_BOOLEANS if reading == "choice" else _BOOLEANS | _SWITCHES).get(text.lower(), text)
