"""A model's card: registry/models/NAME.yaml."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import AfterValidator, Field, PositiveInt, create_model, model_validator

from seqwarrant.spec.documents import MAX_WHOLE, Frozen, Name
from seqwarrant.spec.errors import UserError

Task = Literal["splicing", "missense", "accessibility", "expression", "likelihood", "embedding"]
Input = Literal["variants", "regions", "dna", "protein"]
Output = Literal["scores", "tracks", "embeddings", "attribution"]
VariantClass = Literal["snv", "mnv", "indel", "structural"]

Validation = Literal["reference", "real-weights", "random-weights", "stand-in", "never-run"]
VALIDATIONS: dict[Validation, str] = {
    "reference": "against the maker's own outputs",
    "real-weights": "run on real weights",
    "random-weights": "run only on the maker's architecture, with small random weights",
    "stand-in": "run only against a stand-in for the service",
    "never-run": "never run",
}
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]

SENDS_TO = "sends_to"  # A hosted model's address, as a parameter, so that it is in the signed plan.
_ADDRESS = re.compile(r"(https://[A-Za-z0-9.-]+|http://(127\.0\.0\.1|\[::1\])):[0-9]{1,5}")
_TYPES = {"integer": int, "boolean": bool, "text": str}


class Licence(Frozen):
    """The terms of weights or a resource."""

    id: str  # SPDX
    url: str
    non_commercial: bool = False


class Parameter(Frozen):
    type: Literal["integer", "boolean", "text"]
    default: str
    description: str
    choices: tuple[str, ...] = ()
    minimum: int | None = None
    maximum: int | None = None

    @property
    def most(self) -> int | None:
        unbounded = self.type == "integer" and self.maximum is None and not self.choices
        return MAX_WHOLE if unbounded else self.maximum


def _inside(name: str) -> str:
    if (path := PurePosixPath(name)).is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError("give a name inside the weights' folder")
    return name


FileName = Annotated[str, AfterValidator(_inside)]


class Files(Frozen):
    """The maker's files, and their addresses."""

    files: dict[FileName, Sha256 | None] = Field(min_length=1)  # Null: the first fetch's counts.
    url: str | None = None  # With {file} for each file's name.
    folders: dict[FileName, str] = Field(default_factory=dict)  # Those with their own `url`.
    elsewhere: dict[FileName, str] = Field(default_factory=dict)  # Files with their own address.

    def address(self, name: str) -> str:
        url = self.folders.get(name.rpartition("/")[0], self.url or "")
        return self.elsewhere.get(name) or url.replace("{file}", quote(name))


class Weights(Files):
    """With no source, they can only be given with `fetch --from`."""

    requirement: str | None = None  # A wheel on the package index.
    hub: str | None = None  # A repository on the Hugging Face hub.
    revision: str | None = None  # Its commit.
    converter: str | None = None  # `module:name`, from the files' folder to the weights' folder.


class Resources(Frozen):
    mem_mb: int
    threads: int
    gpu: Literal["no", "optional", "required"] = "no"


class ModelCard(Frozen):
    name: Name
    title: str
    family: Name | None = None  # What it and its like are called, where that is no card's name.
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
    strongest: Literal["highest", "lowest", "largest"] = "highest"  # Largest: of either sign.
    threshold: float | None = None  # A score that is at least this strong is flagged.
    range: tuple[float, float] | None = None  # A score outside it fails the job.
    context: PositiveInt  # The bases, or residues, that the model sees at once.
    adapter: str  # A module with a class `Adapter`: see seqwarrant.models.adapter.
    settings: dict[str, Any] = Field(default_factory=dict)  # For the adapter. Values are text.
    environment: Name
    imports: tuple[str, ...] = ()  # Modules that must be there, where jobs get no environment.
    hosted: bool = False  # Variants leave the site.
    address: str | None = None  # Where they go.
    variables: tuple[str, ...] = ()  # Of the environment, which must be set: a service's key.
    parameters: dict[str, Parameter] = Field(default_factory=dict)
    weights: Weights | None = None
    licence: Licence
    resources: Resources
    citation: str
    validation: Validation
    checked: str  # What was compared with what.
    limits: tuple[str, ...]
    unsupported: tuple[str, ...] = ("Diagnosis, prognosis or treatment",)
    folder: Path | None = Field(default=None, exclude=True)  # Where a site's own card was found.

    @model_validator(mode="after")
    def _hosted_has_an_address(self) -> Self:
        if self.hosted != bool(self.address):
            raise ValueError("a card has an address if it is hosted, and only then")
        if self.address and not _ADDRESS.fullmatch(self.address):
            raise ValueError(
                "write the address as https://HOST:PORT. Plain text goes only to this machine, "
                "as http://127.0.0.1:PORT"
            )
        return self

    def resolve(self, given: Mapping[str, Any], where: str) -> dict[str, Any]:
        """Every parameter's value: the given one, converted from text, or else the default."""
        fields: dict[str, Any] = {
            name: (
                Literal[*p.choices] if p.choices else _TYPES[p.type],
                Field(p.default, ge=p.minimum, le=p.most, validate_default=True),
            )
            for name, p in self.parameters.items()
        }
        if self.tissues:
            tissue: Any = Literal[*self.tissues]
            fields["tissue"] = (tissue, ...) if self.tissue_required else (tissue | None, None)
        if self.address:
            fields[SENDS_TO] = (Literal[self.address], self.address)
        if unknown := [name for name in given if name not in fields]:
            choices = ", ".join(fields) or "none"
            raise UserError(
                *(
                    f"{where}: {self.name} has no parameter {name}. Its parameters are: {choices}."
                    for name in unknown
                )
            )
        return create_model("Parameters", __base__=Frozen, **fields).parse(given, where).plain()
