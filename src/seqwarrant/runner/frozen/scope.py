"""What a plan of any kind tells the gate and the rules."""

import re
from collections.abc import Iterable

from seqwarrant.governance.plans import inputs
from seqwarrant.governance.plans.estimate import Estimate
from seqwarrant.governance.record.history import History
from seqwarrant.runner.frozen.segments import Segments
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.policy import Budget
from seqwarrant.spec.twin import Approval
from seqwarrant.spec.warrant import Covers
from seqwarrant.storage.digests import Digests


def any_of(names: Iterable[object]) -> str:
    """A wildcard constraint that matches these and nothing else."""
    return "|".join(re.escape(str(name)) for name in names) or "(?!)"


class Scope(Frozen):
    """All that the gate knows of a plan, of whichever kind."""

    covers: Covers
    estimate: Estimate
    budget: Budget
    warrant: str | None  # None in a dry run of a plan that is not approved.
    approval: Approval | None = None
    segments: dict[str, Segments]  # By score.
    pilot: tuple[str, ...] = ()  # The samples that this run is narrowed to.

    @property
    def rules(self) -> list[str]:
        """The files in rules/ that hold its steps."""
        raise NotImplementedError

    @property
    def targets(self) -> list[str]:
        """The plan is complete once it has these."""
        raise NotImplementedError

    @property
    def goals(self) -> list[str]:
        """What this run makes, where no target is named."""
        return self.targets

    @property
    def reach(self) -> list[str]:
        """This run may make, or keep, these and all that leads to them."""
        return self.goals

    def models_of(self, command: str, params: dict[str, str]) -> list[ModelCard]:
        """Those that a job runs."""
        raise NotImplementedError

    def find_segments(self, history: History, digest: Digests) -> None:
        """Take up what earlier plans made, where this kind can use it."""

    @property
    def kept(self) -> list[str]:
        """The files of those segments."""
        return []

    @property
    def sample_names(self) -> list[str]:
        return []

    def input(self, name: str | None) -> str | list[str]:
        """An input by its logical name. Where the plan has none, Snakemake's word for none."""
        bound = self.covers.inputs.get(name or "")
        return str(inputs.pinned_link(name, bound)) if name and bound else []
