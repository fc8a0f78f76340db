"""A tool's card, and a request to run it.

A card is registry/tools/TOOL_ID.yaml, or an entry of a site's file:

    tool_id: blastn
    display_name: BLAST
    inputs_schema:
      type: object
      required: [sequence, database]
      properties:
        sequence: {type: string, maxLength: 100000}
        database: {type: string, format: fixed}
        evalue: {type: number, minimum: 0, default: 10}
    fixed:
      database: {build: [makeblastdb, -dbtype, nucl, -in, "{source}", -out, "{out}/db"]}
    command: [blastn, -query, "{sequence}", -db, "{database}/db", [-evalue, "{evalue}"],
              -num_threads, "{threads}", -outfmt, "15", -out, "{result}"]

What `{name}` becomes follows from the input's schema:

    a number, a boolean, an `enum`   its value
    a string                         the path of a file that holds the text
    `format: word`                   its value: letters, digits and `._:+-`, and no leading sign
    `format: file`, `format: folder` the path of an upload, or of something in a permitted folder
    `format: fixed`                  the path of the fixed input that the caller chose by name
    `format: model`                  the name of one of the plan's models
    an array of one of the first three rows' values: its [group] is repeated for each

Paths are absolute and have no telling extension. A [group] is left out where an input in it is
absent. `{name?}` is empty, and leaves its group out unless the input is true.

`fixed` names what the plan supplies. Where no input has that name, the plan's first is used.
`{key.name}` is the chosen one's name. With a `build`, that runs once for each content, from
`{source}` into the folder `{out}`, and `{key}` is that folder.

`{threads}`, `{mem_mb}` and `{device}` (cpu or cuda) are the job's. The command starts in an empty
folder, and leaves there the files in `outputs`, which become results. It writes a JSON object to
`{result}` or, where it names none, to standard output.

The program `seqwarrant` is this very copy. Any other, those in `programs`, and each argument that
starts with `./` (a file beside the card) are bound by the warrant.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from seqwarrant.spec.cards import Licence
from seqwarrant.spec.documents import Frozen, Name
from seqwarrant.spec.plan import Text

Kind = Literal["value", "text", "word", "file", "folder", "fixed", "model"]
Command = tuple[str | tuple[str, ...], ...]

BLANK = re.compile(r"\{([A-Za-z_]\w*)(\.name|\?)?\}")
WORD = r"[A-Za-z0-9][A-Za-z0-9._:+-]{0,99}"
OURSELVES, RESULT = "seqwarrant", "result.json"
MAX_TEXT, MAX_ITEMS = 1_000_000, 100  # Where the card sets no bound.
_OF_THE_JOB = {"threads", "mem_mb", "device"}


class Problem(Frozen):
    code: str
    message: str


class Resources(Frozen):
    """In a request, what is left out is the card's default."""

    cpu: int = Field(default=1, ge=1, le=10**6)
    ram_gb: float = Field(default=2, ge=0.1, le=10**6)
    gpu: int = Field(default=0, ge=0, le=10**6)
    minutes: int = Field(default=10, ge=1, le=10**7)

    @property
    def cpu_hours(self) -> float:
        return self.cpu * self.minutes / 60

    @property
    def budgeted(self) -> dict[str, int]:
        """Under the budget's names."""
        memory = round(self.ram_gb * 1000)
        return {"threads": self.cpu, "mem_mb": memory, "gpu": self.gpu, "runtime": self.minutes}


class ToolRun(Frozen):
    model_config = ConfigDict(str_strip_whitespace=False)

    tool_id: str = Field(max_length=100)
    inputs: dict[str, Any] = Field(default_factory=dict)
    resources: Resources = Field(default_factory=Resources)


class Fixed(Frozen):
    build: Command = ()
    optional: bool = False  # Else the tool is offered only where the plan supplies one.


def arguments(command: Command) -> Iterator[str]:
    for part in command:
        yield from [part] if isinstance(part, str) else part


class ToolCard(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    tool_id: Name
    display_name: Text
    description: str = ""
    inputs_schema: dict[str, Any]
    outputs_schema: dict[str, Any] = Field(default_factory=lambda: {"type": "object"})
    command: Command = Field(min_length=1)
    programs: tuple[Text, ...] = ()  # Those that the command starts in its turn.
    fixed: dict[Name, Fixed] = Field(default_factory=dict)
    outputs: tuple[Name, ...] = ()
    stdout: Name | None = None  # One of `outputs`, for a program that prints what is not JSON.
    requirements: tuple[str, ...] = ()  # Features that a server must have.
    resources: Resources = Field(default_factory=Resources)  # The default.
    max_resources: Resources = Field(
        default_factory=lambda: Resources(cpu=32, ram_gb=128, minutes=1440)
    )
    licence: Licence | None = None
    address: str | None = None  # Where a hosted tool sends its inputs.
    folder: Path | None = Field(default=None, exclude=True)  # Where the card was found.

    @property
    def properties(self) -> dict[str, dict[str, Any]]:
        return dict(self.inputs_schema.get("properties", {}))

    def kind(self, name: str) -> Kind:
        schema = self.properties[name]
        schema = schema.get("items", {}) if schema.get("type") == "array" else schema
        if (given := schema.get("format")) in ("word", "file", "folder", "fixed", "model"):
            return given  # type: ignore[no-any-return]
        plain = "enum" in schema or schema.get("type") in ("integer", "number", "boolean")
        return "value" if plain else "text"

    def named(self, kind: Kind) -> list[str]:
        return [name for name in self.properties if self.kind(name) == kind]

    @property
    def commands(self) -> list[Command]:
        return [self.command, *(fixed.build for fixed in self.fixed.values() if fixed.build)]

    @property
    def bound_programs(self) -> list[str]:
        firsts = [str(command[0]) for command in self.commands]
        beside = [a for command in self.commands for a in arguments(command) if a.startswith("./")]
        return [n for n in dict.fromkeys([*firsts, *self.programs, *beside]) if n != OURSELVES]

    def granted(self, asked: Resources) -> Resources:
        return self.resources.model_copy(update=asked.model_dump(exclude_unset=True))

    @model_validator(mode="after")
    def _inputs_are_typed(self) -> Self:
        properties = self.inputs_schema.get("properties", {})
        if not isinstance(properties, dict):
            raise ValueError("write inputs_schema.properties as `name: schema` pairs")
        for name, schema in properties.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", str(name)) or name in {*_OF_THE_JOB, "result"}:
                raise ValueError(f"an input cannot be called {name!r}; choose another name")
            many = isinstance(schema, dict) and schema.get("type") == "array"
            one = schema.get("items") if many else schema
            typed = isinstance(one, dict) and (
                "enum" in one or one.get("type") in ("string", "integer", "number", "boolean")
            )
            if not typed or (many and self.kind(name) not in ("value", "word")):
                raise ValueError(
                    f"give the input {name} an enum, or the type string, integer, number or "
                    "boolean; an array can hold numbers, an enum or words"
                )
            if (self.kind(name) == "fixed") != (name in self.fixed):
                raise ValueError(f"{name} needs both `format: fixed` and an entry under `fixed`")
        return self

    @model_validator(mode="after")
    def _blanks_are_known(self) -> Self:
        for command in self.commands:
            if not isinstance(command[0], str) or BLANK.search(command[0]):
                raise ValueError("start each command with a program's name, with no {blank}")
            own = {*self.properties, *self.fixed, "result"}
            known = _OF_THE_JOB | (own if command is self.command else {"source", "out"})
            for name, suffix in BLANK.findall(" ".join(arguments(command))):
                if name not in known or (suffix == ".name" and name not in self.fixed):
                    choices = ", ".join(sorted(known))
                    raise ValueError(f"a command has {{{name}{suffix}}}; choose from: {choices}")
        if RESULT in self.outputs or (self.stdout and self.stdout not in self.outputs):
            raise ValueError(f"list `stdout` among `outputs`, and leave {RESULT} out")
        return self


FixedInputs = dict[Name, dict[Name, Text]]  # Paths, by a card's key and then by name.


class ToolsFile(Frozen):
    """A site's file. One card, or a list of them, will do too."""

    tools: tuple[ToolCard, ...] = ()
    fixed: FixedInputs = Field(default_factory=dict)
