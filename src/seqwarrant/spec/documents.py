"""From the bytes that a person saved to a frozen model, or to a message that says what to fix."""

import difflib
import json
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.yaml_text import MAX_YAML_BYTES, parse_yaml
from seqwarrant.storage.locations import resource_folder

MAX_JSON_BYTES = 64 * 2**20
MAX_JSON_DEPTH = 100
MAX_WHOLE = 10**12  # For a count or an amount that has no bound of its own.
MAX_PROBLEMS = 100  # Told of one document.
_SHELL_PIPES = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise ValueError(
            "use up to 100 letters, digits, '.', '_' and '-', starting with a letter or a digit"
        )
    return name


# Names become paths, wildcards, columns and VCF keys.
Name = Annotated[str, AfterValidator(_safe_name)]
Count = Annotated[int, Field(gt=0, le=MAX_WHOLE)]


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
            errors = error.errors()[:MAX_PROBLEMS]
            raise UserError(*(f"{where}: {_explain(cls, e)}" for e in errors)) from None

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
    if error["input"] is None and not place:
        return "it is empty. Fill it in, or restore it."
    advice = {
        "model_type": "write it as `key: value` pairs",
        "too_long": f"give at most {error.get('ctx', {}).get('max_length')} entries",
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
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        raise UserError(f"{text!a} has a letter that the locale lacks. Set PYTHONUTF8=1.") from None
    if "/" not in text:
        text = text.replace("\\", "/")  # As Windows writes it.
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's raises for an unknown user.)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        # A pipe could keep us waiting for ever. One that a shell made, with <(...), is meant.
        piped, found = str(path).startswith(_SHELL_PIPES), path.stat()
        if not (piped or stat.S_ISREG(found.st_mode)):
            raise UserError(f"{path} is a folder, a pipe or a device. Give the path of a file.")
        with path.open("rb") as file:
            content = file.read(limit + 1) if found.st_size <= limit else b""
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path and its permissions.") from None
    if max(found.st_size, len(content)) > limit:
        raise UserError(f"{path} is over the limit of {limit >> 20} MiB. Is it the right file?")
    return content


def decode(content: bytes) -> str:
    """By its byte order mark, else as UTF-8, else as Windows saves it. Nothing is guessed."""
    from bs4.dammit import UnicodeDammit

    # Latin-1 takes any byte, so the text never depends on which detectors are installed.
    encodings = ["utf-8", "cp1252", "latin-1"]
    return (content and UnicodeDammit(content, user_encodings=encodings).unicode_markup) or ""


def read_yaml(path: Path) -> Any:
    return parse_yaml(decode(read_bytes(path, MAX_YAML_BYTES)), str(path))


def parse_json(text: str | bytes, where: str) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where} is not JSON ({error}). Ask for a fresh copy.") from None
    level: list[Any] = [[value]]
    for _ in range(MAX_JSON_DEPTH + 1):
        inner = (part.values() if isinstance(part, dict) else part for part in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise UserError(f"{where} is over the limit of {MAX_JSON_DEPTH} levels. Simplify it.")
    return value


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path, MAX_JSON_BYTES), str(path))
