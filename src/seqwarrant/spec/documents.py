"""The base of every schema: a document becomes a frozen model, or a message on what to fix."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_yaml

MAX_WHOLE = 10**12  # For a count or an amount that has no bound of its own.
MAX_PROBLEMS = 100  # Told of one document.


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
