"""From the bytes that a person saved to a frozen model, or to a message that says what to fix."""

import difflib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self, get_args

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from seqwarrant.spec.errors import UserError
from seqwarrant.storage.locations import resource_folder

MAX_JSON_BYTES = 64 * 2**20
MAX_YAML_BYTES = 2**20
MAX_YAML_VALUES = 100_000
MAX_YAML_DEPTH = 32


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise ValueError(
            "use up to 100 letters, digits, '.', '_' and '-', starting with a letter or a digit"
        )
    return name


# Names become paths, wildcards, columns and VCF keys.
Name = Annotated[str, AfterValidator(_safe_name)]


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        str_strip_whitespace=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @classmethod
    def parse(cls, data: object, where: str) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise UserError(*(f"{where}: {_explain(cls, e)}" for e in error.errors())) from None

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_yaml(path), str(path))

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def _keys(annotation: Any) -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from _keys(field.annotation)
    for argument in get_args(annotation):
        yield from _keys(argument)


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    place = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in error["loc"])
    place = place.removeprefix(".").removesuffix(".[key]")
    if error["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(error["loc"][-1]).lower(), list(_keys(model)), 1)
        return f"unknown key {place}. " + (f"Did you mean {close[0]}?" if close else "Remove it.")
    if error["type"] == "missing":
        return f"{place} is missing. Add it."
    advice = {
        "model_type": "write it as `key: value` pairs",
        "tuple_type": "write it as a list, in [brackets]",
    }.get(error["type"], error["msg"].removeprefix("Value error, ").replace("Input should", "must"))
    if isinstance(error["input"], dict):
        return f"{place}: {advice}." if place else f"{advice}."
    return f"{place or 'the content'} is {error['input']!r:.80}: {advice}."


def named_resource(text: str) -> str | None:
    found = re.fullmatch(r"resource:([A-Za-z0-9][\w.-]*)", text)
    return found[1] if found else None


def typed_path(text: str) -> Path:
    """A path as a person writes it, with ~ for a home folder, or `resource:NAME` in its place."""
    if name := named_resource(text):
        return resource_folder() / name
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's raises for an unknown user.)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path and its permissions.") from None
    if len(content) > limit:
        raise UserError(f"{path} is over the limit of {limit >> 20} MiB. Is it the right file?")
    return content


def decode(content: bytes) -> str:
    """By its byte order mark, else as UTF-8, else as Windows saves it."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to convert, so `007`, `NO` and `1:30` survive."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in found if tag.endswith((":null", ":merge"))]
        for first, found in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_document(self, node: yaml.Node) -> Any:
        # Walked with aliases expanded, before anything is built from them.
        pending, count = [(node, 0)], 0
        while pending:
            (item, depth), count = pending.pop(), count + 1
            if count > MAX_YAML_VALUES or depth > MAX_YAML_DEPTH:
                raise RecursionError
            if isinstance(item, yaml.SequenceNode):
                pending += [(child, depth + 1) for child in item.value]
            elif isinstance(item, yaml.MappingNode):
                seen = set()
                for key, child in item.value:
                    if str(key.value) in seen:
                        problem = f"{key.value} is given twice"
                        raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                    seen.add(str(key.value))
                    pending.append((child, depth + 1))
        return super().construct_document(node)


class _DefaultingLoader(_Loader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # A key with nothing after it, as when its entries are commented out, takes its default.
        return {k: v for k, v in super().construct_mapping(node, deep).items() if v is not None}


def parse_yaml(text: str, where: str, keep_nulls: bool = False) -> Any:
    try:
        return yaml.load(text, _Loader if keep_nulls else _DefaultingLoader)
    except RecursionError:
        raise UserError(
            f"{where} is over the limit of {MAX_YAML_VALUES:,} values or {MAX_YAML_DEPTH} levels, "
            "with its aliases expanded. Simplify it."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = f" line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(
            f"{where}{line}: {error.problem}. Correct the YAML: indent with spaces, give each "
            "key once, and quote text that holds ': ' or ' #'."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{where} is not YAML ({error}). Save it as plain text.") from None


def read_yaml(path: Path) -> Any:
    return parse_yaml(decode(read_bytes(path, MAX_YAML_BYTES)), str(path))


def parse_json(text: str | bytes, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where} is not JSON ({error}). Ask for a fresh copy.") from None


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path, MAX_JSON_BYTES), str(path))
