"""Taking in a complete file: a copy that stays as it is, and a ticket for each sample in it."""

import os
import shutil
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from seqwarrant.genome.vcf import Vcf
from seqwarrant.governance.project import RUNS, Project
from seqwarrant.service.drop.completeness import is_whole
from seqwarrant.service.drop.manifest import READS, VARIANTS, Row, pseudonymised
from seqwarrant.service.drop.survey import Arrival
from seqwarrant.service.drop.tickets import Ticket, Tickets
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.calling.imported import NUMBERED, sample_column
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import remove_drafts, replacing

KEPT = ".kept"  # In the drop folder, since the warrant takes files from nowhere else.


class Unfit(UserError):
    """The file waits until it, or its manifest, changes."""


def take(project: Project, tickets: Tickets, folder: Path, arrival: Arrival) -> Iterator[str]:
    """Yields a remark for each sample that came before."""
    file = folder / arrival.name
    _require_fit(file, folder, arrival.rows)
    sha256 = digests.of_file(file)
    suffix = next(each for each in READS + VARIANTS if file.name.lower().endswith(each))
    kept = folder / KEPT / f"{sha256[:32]}{suffix}"
    rows = arrival.rows or [Row(file=arrival.name)]
    columns = {_column(file, row): row for row in rows}
    if len(columns) < len(rows):
        raise Unfit("Several rows of its manifest name one of its samples. Keep one.")
    for column, row in columns.items():
        _require_unchanged(file, arrival)
        old = tickets.get(key := f"{sha256}-{column or 0}")
        # A late manifest counts as long as nothing has run without it.
        if old and not (arrival.rows and old.file == arrival.name and _has_not_run(project, old)):
            late = " That run stands, whatever a manifest now says." * bool(arrival.rows)
            if late or old.file != arrival.name:
                yield f"Its content came before, as {old.file} ({old.name}).{late}"
            continue
        _keep(file, kept, arrival)
        sample = _under_free_name(project, file, row, old.name if old else None)
        path = kept.relative_to(project.root) if kept.is_relative_to(project.root) else kept
        given = {
            "reads" if sample.reads else "vcf": str(path),
            "vcf_sample": None if column is None else f"{NUMBERED}{column + 1}",
        }
        sample = sample.model_copy(update=given)
        tickets.put(Ticket(key=key, file=arrival.name, sample=sample, arrived=time.time()))


def _require_fit(file: Path, folder: Path, rows: list[Row]) -> None:
    if not file.resolve().is_relative_to(folder):
        raise Unfit("It is a link out of the signed folder. Drop the file itself.")
    if not file.is_file() or not os.access(file, os.R_OK):
        raise Unfit("It cannot be read as a file. Mend its permissions.")
    if not is_whole(file):
        raise Unfit("It stops before its end. If the copy is over, copy it again.")
    if not all(row.matches(file) for row in {row.checksum: row for row in rows}.values()):
        raise Unfit(
            "It does not have the manifest's checksum. Copy it again, or mend the manifest."
        )


def _require_unchanged(file: Path, arrival: Arrival) -> None:
    if digests.stamp(file) != arrival.seen.stamp:
        raise Unfit("It changed while it was read.")


def _has_not_run(project: Project, ticket: Ticket) -> bool:
    return all(path != f"{RUNS}/{ticket.name}" for path, _ in project.history.fills)


def _column(file: Path, row: Row) -> int | None:
    """A column's own name may be a person's, so it goes by its place."""
    if file.name.lower().endswith(READS):
        return None
    try:
        vcf = Vcf(file)
    except (UserError, ValueError):
        return None  # Pre-flight says what is wrong with it.
    try:
        return sample_column(vcf, row.sample or "", row.vcf_sample)
    except UserError:
        raise Unfit(
            f"It has {len(vcf.samples)} samples. Add a manifest with a row for each that is "
            "wanted, and its column's name under `sample` or `vcf_sample`."
        ) from None


def _keep(file: Path, kept: Path, arrival: Arrival) -> None:
    """A link would not do: `cp` writes over a file in place."""
    if kept.exists():
        return
    remove_drafts(kept)
    with replacing(kept) as draft:
        draft.touch(mode=file.stat().st_mode & 0o640 | 0o600)
        shutil.copyfile(file, draft)
        _require_unchanged(file, arrival)
        with draft.open("rb") as content:
            os.fsync(content.fileno())
        draft.chmod(draft.stat().st_mode & 0o440)


def _under_free_name(project: Project, file: Path, row: Row, own: str | None) -> Sample:
    """New content under an old name gets a pseudonym of its own, and so overwrites no twin."""
    sample, numbers = pseudonymised(project, file, row), count(2)
    while sample.sample != own and (project.root / RUNS / sample.sample).exists():
        again = {"sample": f"{row.sample or row.file} #{next(numbers)}"}
        sample = pseudonymised(project, file, row.model_copy(update=again))
    (project.root / RUNS / sample.sample).mkdir(parents=True, exist_ok=True)
    return sample
