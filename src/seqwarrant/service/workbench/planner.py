"""The planner, which another package offers through an entry point. This runs in a worker."""

from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from seqwarrant.governance.project import Project
from seqwarrant.service.workbench import transcripts
from seqwarrant.service.workbench.schemas import Planner, Say
from seqwarrant.spec.errors import UserError


def _installed() -> Any:
    for point in entry_points(group="seqwarrant.planner"):
        return point.load()
    raise UserError("No planner is installed. In seqwarrant's clone: pip install '.[agent]'.")


def configured(project: Project) -> Planner:
    try:
        return Planner(model=_installed().model(project), problem=None)
    except UserError as error:
        return Planner(model=None, problem=str(error))


def turn(project: Project, transcript: Path, said: Say) -> None:
    listener = partial(transcripts.add, project, transcript)
    _installed().chat(project, transcript.name, said.request, said.profile, listener)
