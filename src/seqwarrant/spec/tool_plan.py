"""The kind of plan that offers tools, and one run under it."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field, PositiveFloat

from seqwarrant.spec.documents import Count, Frozen, Name
from seqwarrant.spec.plan import DataClass, Plan, Terms, Text
from seqwarrant.spec.reading.files import read_yaml
from seqwarrant.spec.tools import FixedInputs, Resources, ToolRun


class Serving(Terms):
    """Its open fields are one tool, its inputs and its resources."""

    entry_points: tuple[Literal["serve"], ...] = Field(default=("serve",), min_length=1)
    runs: Count = 100_000
    cpu_hours: PositiveFloat = 10_000  # A run counts as its CPUs times its time limit.
    folders: tuple[Text, ...] = ()  # Whose files a caller may name, beside their own uploads.


class ToolPlan(Frozen):
    """service/config/config.yaml."""

    kind: Literal["tools"] = "tools"
    purpose: Text
    data_class: DataClass
    tools: tuple[Name, ...] = ()  # Of those that ship.
    cards: Text | None = None  # A site's file. All that it holds is offered too.
    fixed: FixedInputs = Field(default_factory=dict)
    models: tuple[Name, ...] = ()
    standing: Serving = Field(default_factory=Serving)


def read_plan(path: Path) -> Plan | ToolPlan:
    data = read_yaml(path)
    kind = ToolPlan if isinstance(data, dict) and "kind" in data else Plan
    return kind.parse(data, str(path))


class Asked(Frozen):
    """A child's private copy of its run, with the uploads that it names."""

    run: ToolRun
    uploads: dict[str, Path]


class Filled(Frozen):
    """A run as its warrant and its job have it: no free text, and logical names for paths."""

    model_config = ConfigDict(str_strip_whitespace=False)

    sample: Literal["run"] = "run"  # It stands where a plan of samples has its one.
    tool_id: str
    values: dict[str, list[str]]  # By blank. An input that is false has none.
    files: dict[str, str]  # By blank: an input whose path it is.
    words: dict[str, str]  # By blank: an input that holds its values, a line each.
    builds: dict[str, str]  # By blank: an input that it is built from.
    programs: dict[str, str]  # By the card's name for each.
    also: list[str]  # Inputs that the command finds by itself: a model's weights.
    resources: Resources

    @property
    def inputs(self) -> list[str]:
        named = (self.files, self.words, self.builds, self.programs)
        return sorted({*self.also, *(name for part in named for name in part.values())})
