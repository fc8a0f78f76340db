"""One run of a tool, as its rule sees it."""

from functools import cached_property

from seqwarrant.governance.project import RESULTS
from seqwarrant.registry.cards import environment_file, model_card
from seqwarrant.runner.frozen.scope import Scope
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.tool_plan import Filled
from seqwarrant.spec.tools import RESULT, ToolCard
from seqwarrant.storage.locations import BUNDLED


class FrozenRun(Scope):
    @cached_property
    def _filled(self) -> Filled:
        return Filled.model_validate(self.covers.samples[0])

    @cached_property
    def _card(self) -> ToolCard:
        return ToolCard.model_validate(self.covers.plan["tools"][self._filled.tool_id])

    @cached_property
    def _models(self) -> list[ModelCard]:
        values = self._filled.values
        return [model_card(n) for key in self._card.named("model") for n in values.get(key, ())]

    @property
    def rules(self) -> list[str]:
        return ["tool"] if self.covers.samples else []

    @property
    def targets(self) -> list[str]:
        return [f"{RESULTS}/{n}" for n in (RESULT, *self._card.outputs)] if self.rules else []

    def models_of(self, command: str, params: dict[str, str]) -> list[ModelCard]:
        return self._models

    @property
    def inputs(self) -> list[str]:
        return [str(self.input(name)) for name in self._filled.inputs]

    @property
    def asked(self) -> dict[str, int]:
        return self._filled.resources.budgeted

    @property
    def environment(self) -> str:
        files = [*map(environment_file, self._models), BUNDLED / "envs" / "steps.yaml"]
        return str(files[0])
