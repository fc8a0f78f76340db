"""An export as one file, and as it arrives after others have packed or unpacked it."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from seqwarrant.governance.auditing.strays import is_litter
from seqwarrant.spec.errors import UserError
from seqwarrant.views.crate.contents import METADATA

# A zip may unpack to this many times its size, and to the floor whatever its size.
_GROWTH, _FLOOR = 100, 2**28
_BLOCK = 4096  # What even an empty file costs.
_PACKED = (b"\x1f\x8b", b"CRAM", b"PAR1")  # How gzip, BAM, CRAM and parquet begin.


def pack(folder: Path, out: Path) -> Path:
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                with path.open("rb") as file:
                    is_packed = file.read(4).startswith(_PACKED)
                archive.write(path, path.relative_to(folder), ZIP_STORED if is_packed else None)
    return out


@contextmanager
def arrived(path: Path) -> Iterator[Path]:
    """The folder of a project or an export, which may be zipped, or lie inside another."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a project, or an export's folder or zip.")
    if path.is_dir():
        yield _wrapped(path) or path
        return
    with _unpacked(path) as folder:
        found = list(folder.rglob(METADATA))
        if len(found) != 1:
            raise UserError(
                f"{path} holds {f'{len(found)} exports' if found else 'no export'}. "
                f"Unpack it, and give a project's folder, or one that has a {METADATA}."
            )
        yield found[0].parent


def _wrapped(folder: Path) -> Path | None:
    """The export that is all that this folder holds."""
    if (folder / METADATA).exists():
        return folder
    inside = [path for path in folder.iterdir() if path.name != "__MACOSX" and not is_litter(path)]
    is_wrapper = len(inside) == 1 and inside[0].is_dir() and not inside[0].is_symlink()
    return _wrapped(inside[0]) if is_wrapper else None


@contextmanager
def _unpacked(file: Path) -> Iterator[Path]:
    """In a temporary folder. Only plain files are made, none longer than the zip declares."""
    with TemporaryDirectory(prefix="seqwarrant-") as scratch:
        try:
            with ZipFile(file) as archive:
                room = min(
                    max(_GROWTH * file.stat().st_size, _FLOOR), shutil.disk_usage(scratch).free
                )
                for member in (members := archive.infolist()):  # As PowerShell 5 writes them.
                    member.filename = member.filename.replace("\\", "/")
                if problem := next(_problems(members, room), None):
                    raise UserError(f"{file} {problem}")
                archive.extractall(scratch, members)
        except (BadZipFile, EOFError, RuntimeError, UnicodeError, zlib.error):
            raise UserError(
                f"{file} is not a readable zip. Give a project or an export. To check a report "
                "or a result against one, run `seqwarrant verify EXPORT --file FILE`."
            ) from None
        yield Path(scratch)


def _problems(members: list[ZipInfo], room: int) -> Iterator[str]:
    seen, size = set(), 0
    for member in members:
        path = PurePosixPath(member.filename)
        if path.is_absolute() or ".." in path.parts or path in seen:
            yield f"holds {member.filename!r} twice, or outside its folder. Ask for a new export."
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others unpack without bound.
            yield "is compressed in an unusual way. Unpack it, and verify the folder."
        if member.flag_bits & 1:
            yield "has a password. Unpack it, and give the folder."
        seen.add(path)
        size += member.file_size + _BLOCK * len(path.parts)
    if size > room:
        yield (
            f"would unpack to {size:,} bytes, over the limit of {room:,}. "
            "If you expect that, unpack it yourself and verify the folder."
        )
