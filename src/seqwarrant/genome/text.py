"""Large text files, plain or compressed, a block of whole lines at a time."""

import gzip
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Literal

import polars as pl
from isal import igzip
from isal.igzip_lib import IsalError

from seqwarrant.spec.errors import UserError

BLOCK_BYTES = 16 * 2**20
_gunzipped: Callable[[BinaryIO], BinaryIO] = igzip.open  # Three times as fast as gzip's.
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def compression(path: Path) -> Literal["bgzip", "gzip"] | None:
    """Told by content. A bgzip file that lacks its last block is refused."""
    with path.open("rb") as file:
        start = file.read(14)
        if not start.startswith(b"\x1f\x8b"):
            return None
        if not (start[3:4] == b"\x04" and start.endswith(b"BC")):
            return "gzip"
        file.seek(max(0, path.stat().st_size - len(_BGZF_END)))
        if file.read() != _BGZF_END:
            raise truncated(path)
        return "bgzip"


def truncated(path: Path) -> UserError:
    return UserError(f"{path} is truncated or damaged. Copy or download it again.")


def blocks(
    path: Path, size: int = BLOCK_BYTES, advance: Callable[[int], object] = lambda _: None
) -> Iterator[bytes]:
    """Each ends in a newline, and none holds a carriage return or a byte-order mark.

    `advance` is told how many more of the file's own bytes have been read.
    """
    done = 0
    try:
        with path.open("rb") as raw, _gunzipped(raw) if compression(path) else raw as file:
            while block := file.read(size) + file.readline():
                advance(raw.tell() - done)
                done = raw.tell()
                if block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
                    raise UserError(f"{path} is saved as UTF-16. Save it as UTF-8.")
                if b"\r" in block:
                    block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                yield block.removeprefix(BOM_UTF8) + (b"" if block.endswith(b"\n") else b"\n")
    except (EOFError, gzip.BadGzipFile, IsalError):  # type: ignore[misc]
        raise truncated(path) from None


def cells(
    block: bytes, names: Sequence[str], wanted: Sequence[str] | None = None, quoted: bool = False
) -> pl.DataFrame:
    """A block's tab-separated lines, less comments, as text. A cell that a line lacks is null."""
    return pl.read_csv(
        # With a header, the first line's width does not decide the frame's.
        "\t".join(names).encode() + b"\n" + block,
        separator="\t",
        quote_char='"' if quoted else None,
        infer_schema=False,
        columns=wanted,
        truncate_ragged_lines=True,
        # Each of these costs as much as the parsing itself, and few blocks need either.
        comment_prefix="#" if b"#" in block else None,
        encoding="utf8" if block.isascii() else "utf8-lossy",
    ).rechunk()


def beginning(path: Path) -> bytes:
    """Enough of the unpacked file to tell its format."""
    return next(blocks(path, 2**16), b"").lstrip()
