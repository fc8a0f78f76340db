"""An export as one file."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from seqwarrant.spec.errors import UserError
from seqwarrant.views.crate_record import METADATA

# A zip may unpack to this many times its size, and to the floor whatever its size.
_GROWTH, _FLOOR = 100, 2**28
_BLOCK = 4096  # What even an empty file costs.


def pack(folder: Path, out: Path) -> Path:
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(folder))
    return out


@contextmanager
def unpacked(file: Path) -> Iterator[Path]:
    """In a temporary folder. Only plain files are made, none longer than the zip declares."""
    with TemporaryDirectory(prefix="seqwarrant-") as scratch:
        try:
            with ZipFile(file) as archive:
                room = min(
                    max(_GROWTH * file.stat().st_size, _FLOOR), shutil.disk_usage(scratch).free
                )
                if problem := next(_problems(archive.infolist(), room), None):
                    raise UserError(f"{file} {problem}")
                archive.extractall(scratch)
        except (BadZipFile, EOFError, RuntimeError, UnicodeError, zlib.error):
            raise UserError(f"{file} is not a readable zip. Give a project or an export.") from None
        yield Path(scratch)


def _problems(members: list[ZipInfo], room: int) -> Iterator[str]:
    seen, size = set(), 0
    for member in members:
        path = PurePosixPath(member.filename)
        if path.is_absolute() or ".." in path.parts or path in seen:
            yield f"holds {member.filename!r} twice, or outside its folder. Ask for a new export."
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others unpack without bound.
            yield "is compressed in an unusual way. Unpack it, and verify the folder."
        seen.add(path)
        size += member.file_size + _BLOCK * len(path.parts)
    if PurePosixPath(METADATA) not in seen:
        yield f"has no {METADATA} at its top. Unpack it, and verify the project's folder."
    if size > room:
        yield (
            f"would unpack to {size:,} bytes, over the limit of {room:,}. "
            "If you expect that, unpack it yourself and verify the folder."
        )
