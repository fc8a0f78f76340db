"""Verifying an export: as a project, and then its description against its record."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, Field, ValidationError

from seqwarrant.governance.contents import LITTER
from seqwarrant.governance.project import RESULTS, Project
from seqwarrant.governance.verify import Verdict, verify
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.storage import digests
from seqwarrant.views.crate_record import METADATA, PAGE, Known, Record
from seqwarrant.views.crate_zip import unpacked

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


def verify_any(path: Path, trusted: Mapping[str, str] | None, inputs: bool) -> Verdict:
    """A project, or an export as a folder or a zip."""
    if path.is_file():
        with unpacked(path) as folder:
            verdict = verify_crate(folder, trusted, inputs)
        verdict.faults = [fault.replace(f"{folder}/", "") for fault in verdict.faults]
        return verdict
    if (path / METADATA).exists():
        return verify_crate(path, trusted, inputs)
    return verify(Project(path), trusted, inputs=inputs)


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
    checked, ignored = set(), []  # `verify` has hashed the results and the inputs.
    for record in top.family():
        known |= {record.prefix + path: facts for path, facts in record.files.items()}
        checked |= {record.prefix + path for path in record.files if path.startswith(f"{RESULTS}/")}
        checked |= {record.prefix + path for path in record.inputs}
        ignored += [record.prefix + pattern for pattern in _LEFT_BY_READING]
        for path in record.signed_files():
            known[record.prefix + path] = Known(digests.of_file(record.project.root / path))
    present = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    stated = {file.path: file for file in files}
    if PAGE in stated:  # Nobody signs it, so it is held only to the description.
        known[PAGE] = Known(stated[PAGE].sha256)

    for path in sorted(known.keys() - stated.keys()):
        yield f"{METADATA} does not describe {path}."
    for file in files:
        facts, here = known.get(file.path), present.get(file.path)
        size = here.stat().st_size if here and file.embedded else facts and facts.size
        if not facts or (file.name, file.sha256) != (file.path, facts.sha256):
            yield f"{METADATA} and the record disagree about {file.path}."
        elif here and file.path not in checked and digests.of_file(here) != facts.sha256:
            yield f"{file.path} changed after it was exported."
        elif file.embedded and not here:
            yield f"{file.path} is missing."
        elif size is not None and file.size != str(size):
            yield f"{METADATA} gives the wrong size for {file.path}."
    for path in sorted(present.keys() - known.keys() - {METADATA}):
        if present[path].name not in LITTER and not any(fnmatch(path, p) for p in ignored):
            yield f"{path} is no part of the export."
