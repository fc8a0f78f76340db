"""A model's card: registry/models/NAME.yaml."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from seqwarrant.spec.documents import Frozen, Name
from seqwarrant.spec.errors import UserError

_TYPES = {"integer": int, "boolean": bool}


class Licence(Frozen):
    """The terms of the weights."""

    id: str  # SPDX
    url: str
    non_commercial: bool = False


class Parameter(Frozen):
    type: Literal["integer", "boolean"]
    default: str
    description: str
    minimum: int | None = None
    maximum: int | None = None


class Weights(Frozen):
    """The maker's wheel, and the function (`module:name`) that converts it."""

    requirement: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    converter: str


class Resources(Frozen):
    mem_mb: int
    threads: int
    gpu: bool = False  # It can use one.


class ModelCard(Frozen):
    name: Name
    title: str
    version: Name
    task: str
    description: str  # Of the headline score.
    threshold: float | None = None
    adapter: str  # A module with a class `Adapter`: see seqwarrant.models.adapter.
    environment: Name
    parameters: dict[str, Parameter] = Field(default_factory=dict)
    weights: Weights
    licence: Licence
    resources: Resources
    citation: str
    checked: str
    limits: tuple[str, ...]

    def resolve(self, given: Mapping[str, Any], where: str) -> dict[str, Any]:
        """Every parameter's value: the given one, converted from text, or else the default."""
        if unknown := [name for name in given if name not in self.parameters]:
            choices = ", ".join(self.parameters) or "none"
            raise UserError(
                *(
                    f"{where}: {self.name} has no parameter {name}. Its parameters are: {choices}."
                    for name in unknown
                )
            )
        fields: dict[str, Any] = {
            name: (
                _TYPES[p.type],
                Field(p.default, ge=p.minimum, le=p.maximum, validate_default=True),
            )
            for name, p in self.parameters.items()
        }
        return create_model("Parameters", __base__=Frozen, **fields).parse(given, where).plain()
