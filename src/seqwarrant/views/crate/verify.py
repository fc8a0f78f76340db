"""Verifying an export: as a project, and then its description against its record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, Field, ValidationError

from seqwarrant.governance.auditing.contents import UNREADABLE, closed_among, if_readable, walk
from seqwarrant.governance.auditing.verify import Verdict, verify
from seqwarrant.governance.plans.inputs import LINKS
from seqwarrant.governance.project import RESULTS, Project
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.storage import digests
from seqwarrant.views.crate.archive import arrived
from seqwarrant.views.crate.contents import METADATA, PAGE, Known, Record
from seqwarrant.views.record.copies import identify

_LEFT_BY_READING = ("audit/*.lock", "work/cache/*")


class _Entity(BaseModel):
    id: str = Field(alias="@id")
    kind: str | list[str] = Field(alias="@type")
    name: Any = None
    sha256: str | None = None
    size: str | None = Field(None, alias="contentSize")

    @property
    def path(self) -> str:
        return unquote(self.id.removeprefix("#"))

    @property
    def embedded(self) -> bool:
        return not self.id.startswith("#")


class _Description(BaseModel):
    graph: list[_Entity] = Field(alias="@graph")


def verify_any(
    path: Path, trusted: Mapping[str, str] | None, inputs: bool, loose: Sequence[Path] = ()
) -> Verdict:
    """A project, or an export as a folder or a zip, and files that are said to be of it."""
    with arrived(path) as folder:
        project = Project(folder.absolute())
        if (folder / METADATA).exists():
            verdict = verify_crate(project.root, trusted, inputs)
        else:
            verdict = verify(project, trusted, inputs=inputs)
        if verdict.faults:
            verdict.unchecked[:0] = [f"{file}, since the record has faults" for file in loose]
            return verdict
        for file in loose:
            with collecting(verdict.faults):
                verdict.files.append(identify(project, file))
    found = {_label(name) for file in verdict.files for name in file.names}
    verdict.unchecked = [label for label in verdict.unchecked if label not in found]
    return verdict


def _label(name: str) -> str:
    """As `unchecked` lists a file."""
    name = re.sub(r"^(runs/[^/]+)/", r"\1: ", name)
    return re.sub(rf"{LINKS}/\w+/", "input ", name)


def verify_crate(
    folder: Path, trusted: Mapping[str, str] | None = None, inputs: bool = True
) -> Verdict:
    try:
        graph = _Description.model_validate_json((folder / METADATA).read_bytes()).graph
    except ValidationError:
        raise UserError(f"{METADATA} is not an export's description. Ask for a new one.") from None
    files = [entity for entity in graph if entity.sha256 or "File" in entity.kind]
    project = Project(folder)
    withheld = {file.path for file in files if not file.embedded}
    verdict = verify(project, trusted, withheld, inputs)
    if not verdict.faults:  # A broken record is no measure of anything else.
        with collecting(verdict.faults):
            verdict.faults += _disagreements(Record(project), files)
    return verdict


def _disagreements(top: Record, files: list[_Entity]) -> Iterator[str]:
    folder = top.project.root
    known: dict[str, Known] = {}
    checked = set()  # `verify` has hashed the results and the inputs.
    ignored = []
    for record in top.family():
        known |= {record.prefix + path: facts for path, facts in record.files.items()}
        checked |= {record.prefix + path for path in record.files if path.startswith(f"{RESULTS}/")}
        checked |= {record.prefix + path for path in record.inputs}
        ignored += [record.prefix + pattern for pattern in _LEFT_BY_READING]
        for path in record.signed_files():
            known[record.prefix + path] = Known(digests.of_file(record.project.root / path))
    present = {p.relative_to(folder).as_posix(): p for p in walk(folder) if p.exists()}
    if closed := closed_among(present):
        yield from (f"{name} {UNREADABLE}" for name in sorted(closed))
        return
    stated, hashed = {file.path: file for file in files}, partial(if_readable, digests.Digests())
    if PAGE in stated:  # Nobody signs it, so it is held only to the description.
        known[PAGE] = Known(stated[PAGE].sha256)

    for path in sorted(known.keys() - stated.keys()):
        yield f"{METADATA} does not describe {path}."
    for file in files:
        facts, here = known.get(file.path), present.get(file.path)
        size = here.stat().st_size if here and file.embedded else facts and facts.size
        if not facts or (file.name, file.sha256) != (file.path, facts.sha256):
            yield f"{METADATA} and the record disagree about {file.path}."
        elif here and file.path not in checked and (now := hashed(here)) != facts.sha256:
            yield f"{file.path} {UNREADABLE if now is None else 'changed after it was exported.'}"
        elif file.embedded and not here:
            yield f"{file.path} is missing."
        elif size is not None and file.size != str(size):
            yield f"{METADATA} gives the wrong size for {file.path}."
    for path in sorted(present.keys() - known.keys() - {METADATA}):
        if not any(fnmatch(path, pattern) for pattern in ignored):
            yield f"{path} is no part of the export. If you put it there, move it out."
