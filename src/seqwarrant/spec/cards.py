"""A model's card: registry/models/NAME.yaml."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from seqwarrant.spec.documents import Frozen, Name
from seqwarrant.spec.errors import UserError

Task = Literal["splicing", "missense", "accessibility", "expression", "likelihood", "embedding"]
Input = Literal["variants", "regions", "dna", "protein"]
Output = Literal["scores", "tracks", "embeddings", "attribution"]
VariantClass = Literal["snv", "mnv", "indel", "structural"]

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
    tasks: tuple[Task, ...] = Field(min_length=1)
    default_for: tuple[Task, ...] = ()  # The tasks for which it is chosen among equals.
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    variant_classes: tuple[VariantClass, ...]
    # Those that it tells apart, each with its other names. They make a parameter, `tissue`.
    tissues: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    tissue_required: bool = False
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
        fields: dict[str, Any] = {
            name: (
                _TYPES[p.type],
                Field(p.default, ge=p.minimum, le=p.maximum, validate_default=True),
            )
            for name, p in self.parameters.items()
        }
        if self.tissues:
            tissue: Any = Literal[*self.tissues]
            fields["tissue"] = (tissue, ...) if self.tissue_required else (tissue | None, None)
        if unknown := [name for name in given if name not in fields]:
            choices = ", ".join(fields) or "none"
            raise UserError(
                *(
                    f"{where}: {self.name} has no parameter {name}. Its parameters are: {choices}."
                    for name in unknown
                )
            )
        return create_model("Parameters", __base__=Frozen, **fields).parse(given, where).plain()
