"""Files that came apart from their record: a mailed table, an input, or Snakemake's report."""

import base64
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from seqwarrant.governance.auditing.verify import Loose
from seqwarrant.governance.project import RESULTS, Project
from seqwarrant.spec.errors import UserError
from seqwarrant.storage import digests
from seqwarrant.views.crate.contents import REPORTED_PAGE, Record
from seqwarrant.views.words import some

_MAX_BYTES = 2**29  # Of a report, or a page in one.
_LISTING = re.compile(rb'<script id="results">\s*var results = (.*?);\s*</script>', re.DOTALL)
_DIGEST = re.compile(rb"[0-9a-f]{64}")
_GOVERNANCE = REPORTED_PAGE.as_posix()
_REPORTED = ("results/summary.html", "results/report/")


def names_of(project: Project, sha256: str) -> list[str]:
    """What the record holds with this content now, results first."""
    return _holding(_present(project), sha256)


def _holding(present: Iterable[tuple[str, str | None]], sha256: str) -> list[str]:
    names = (name for name, known in present if known == sha256)
    return sorted(names, key=lambda name: not name.startswith(f"{RESULTS}/"))


def identify(project: Project, file: Path) -> Loose:
    """By content, whatever it is called. Raises where the record does not stand behind it."""
    if file.is_dir():
        raise UserError(f"{file} is a folder. Give --file for each file.")
    sha256, present = digests.of_file(file), list(_present(project))
    alike = [name for name, _ in present if PurePosixPath(name).name == file.name]
    if names := _holding(present, sha256):
        if alike and not set(alike) & set(names):
            raise UserError(f"{file} is not {some(alike)}: it holds what was made as {names[0]}.")
        return Loose(str(file), names, report=False)
    if earlier := _earlier(project, sha256):
        raise UserError(f"{file} is {earlier}")
    if (pages := _pages(file)) is None:
        if file.suffix.lower() == ".zip":
            raise UserError(f"{file} is no report. Unpack it, and give --file for each file.")
        what = some(alike) if alike else "a file of this record"
        raise UserError(
            f"{file} is not {what}. It was edited, or comes from another run. Saving it from a "
            "spreadsheet or changing its line ends counts as an edit: ask for it again, in a zip."
        )
    if faults := [f"{file}: {fault}" for fault in _report_faults(project, pages)]:
        raise UserError(*faults)
    return Loose(str(file), [name for name in pages if name in project.history.made], report=True)


def _present(project: Project) -> Iterable[tuple[str, str | None]]:
    for record in Record(project).family():
        yield from ((record.prefix + name, known.sha256) for name, known in record.files.items())


def _earlier(project: Project, sha256: str) -> str | None:
    for entry in reversed(project.ledger.entries()):
        if entry["event"] == "finished" and sha256 in entry["outputs"].values():
            name = next(name for name, made in entry["outputs"].items() if made == sha256)
            return (
                f"an earlier {name}, made at {entry['time'][:19]} UTC (entry {entry['seq']}) "
                "and since replaced or set aside."
            )
    return None


def _pages(file: Path) -> dict[str, bytes] | None:
    """Those that a Snakemake report shows, by their paths in the project. None for other files."""
    try:
        if file.suffix.lower() != ".zip":
            return _listed(file) if file.suffix.lower() in (".html", ".htm") else None
        with zipfile.ZipFile(file) as archive:
            fronts = [n for n in archive.namelist() if PurePosixPath(n).name == "report.html"]
            return _listed(zipfile.Path(archive, fronts[0])) if len(fronts) == 1 else None
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
        raise UserError(
            f"{file} is a report whose pages cannot be read. Ask for it again."
        ) from None
    except (EOFError, zipfile.BadZipFile, zlib.error):
        raise UserError(f"{file} is not a readable zip. Ask for it again.") from None


def _listed(front: Path | zipfile.Path) -> dict[str, bytes] | None:
    if not (listing := _LISTING.search(_read(front))):
        return None
    pages = {}
    for name, listed in json.loads(listing[1]).items():
        if (uri := listed["data_uri"]).startswith("data:"):
            pages[name] = base64.b64decode(uri.partition(",")[2], validate=True)
        elif re.fullmatch(r"data/raw/\w+/[\w.-]+", uri) and (page := front.parent / uri).is_file():
            pages[name] = _read(page)  # A zipped report keeps its pages beside it.
    return pages


def _read(file: Path | zipfile.Path) -> bytes:
    with file.open("rb") as opened:
        content: bytes = opened.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise UserError(f"{file} is over the limit of {_MAX_BYTES >> 20} MiB for a report.")
    return content


def _report_faults(project: Project, pages: dict[str, bytes]) -> Iterator[str]:
    history = project.history
    if history.hashes.isdisjoint(map(bytes.decode, _DIGEST.findall(pages.get(_GOVERNANCE, b"")))):
        yield (
            "Its Governance page is missing, or is of a ledger that this record does not reach: "
            "another project's, or a later state of this one. Ask for a new export and report."
        )
    shown = {name: digests.of_bytes(page) for name, page in pages.items() if name != _GOVERNANCE}
    wrong = [name for name, sha256 in shown.items() if sha256 != history.digest(name)]
    if wrong:
        earlier = all(_earlier(project, shown[name]) for name in wrong)
        why = "It is of an earlier run" if earlier else "It was edited, or is of another run"
        yield f"{why}. These pages are not the present results: {some(wrong)}."
    if absent := [n for n in history.results if n.startswith(_REPORTED) and n not in pages]:
        yield f"It leaves out {some(absent)}."
