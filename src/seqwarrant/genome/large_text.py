"""Large text files, plain or compressed, a block of whole lines at a time."""

import gzip
import io
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

import polars as pl
from isal import igzip
from isal.igzip_lib import IsalError

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import decode, read_bytes
from seqwarrant.spec.reading.lines import whole_number

BLOCK_BYTES = 16 * 2**20
MAX_LINE_BYTES = 256 * 2**20  # Human chromosome 1 fits, unwrapped.
MAX_UTF16_BYTES = 256 * 2**20
_gunzipped: Callable[[BinaryIO], BinaryIO] = igzip.open  # Three times as fast as gzip's.
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def first_bytes(path: Path, count: int) -> bytes:
    """As they are stored. Every reader starts here, and a pipe would lose them."""
    if path.is_fifo() or path.is_char_device():
        raise UserError(f"{path} is a pipe or a device, and cannot be read twice. Give a file.")
    with path.open("rb") as file:
        return file.read(count)


def compression(path: Path) -> Literal["bgzip", "gzip"] | None:
    """Told by content. A bgzip file that lacks its last block is refused."""
    start = first_bytes(path, 14)
    if not start.startswith(b"\x1f\x8b"):
        return None
    if not (start[3:4] == b"\x04" and start.endswith(b"BC")):
        return "gzip"
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(_BGZF_END)))
        if file.read() != _BGZF_END:
            raise truncated(path)
    return "bgzip"


def truncated(path: Path) -> UserError:
    return UserError(f"{path} is truncated or damaged. Copy or download it again.")


def unfinished(path: Path) -> UserError:
    return UserError(
        f"{path} stops inside its last line, and seems truncated. Copy or download it again; "
        "if it is whole, end that line with a newline."
    )


def blocks(
    path: Path,
    size: int = BLOCK_BYTES,
    advance: Callable[[int], object] = lambda _: None,
    looks_whole: Callable[[bytes], bool] = lambda _: True,
) -> Iterator[bytes]:
    """Each ends in a newline, and none holds a carriage return or a byte-order mark.

    `advance` is told how many more of the file's own bytes have been read. `looks_whole` judges
    a last line that lacks its newline.
    """
    done = 0
    with _opened(path) as (raw, file):
        while block := file.read(size):
            if len(rest := file.readline(MAX_LINE_BYTES)) == MAX_LINE_BYTES:
                raise UserError(
                    f"{path} has a line of over {MAX_LINE_BYTES >> 20} MiB. "
                    "Check that it is the right file, and wrap a FASTA's lines."
                )
            advance(raw.tell() - done)
            done = raw.tell()
            block = _cleaned(block + rest)
            if not block.endswith(b"\n"):
                if not looks_whole(block.rpartition(b"\n")[2]):
                    raise unfinished(path)
                block += b"\n"
            yield block


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file as it is stored, and unpacked. PowerShell and Excel save UTF-16."""
    if first_bytes(path, 2) in (BOM_UTF16_LE, BOM_UTF16_BE):
        content = io.BytesIO(decode(read_bytes(path, MAX_UTF16_BYTES)).encode())
        yield content, content
        return
    packed = compression(path)
    try:
        with path.open("rb") as raw, _gunzipped(raw) if packed else raw as file:
            yield raw, file
    except (EOFError, gzip.BadGzipFile, IsalError):  # type: ignore[misc]
        raise truncated(path) from None


def _cleaned(block: bytes) -> bytes:
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return block.removeprefix(BOM_UTF8)


def cells(block: bytes, names: Sequence[str], wanted: Sequence[str] | None = None) -> pl.DataFrame:
    """A block's tab-separated lines, less comments, as text. A cell that a line lacks is null."""
    quoted = b'"' in block and b'\t"' in block  # A spreadsheet quotes cells with commas or quotes.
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


def positions(column: pl.Series) -> pl.Series:
    """Null where a cell holds no whole number. R writes 1e+05, and pandas may write 1200.0."""
    numbers = column.cast(pl.Int32, strict=False)
    if not numbers.has_nulls():
        return numbers
    odd = {cell: whole_number(cell) for cell in column.filter(numbers.is_null()).drop_nulls()}
    respelled = column.replace_strict(odd, default=None, return_dtype=pl.Int64) if odd else numbers
    return numbers.fill_null(respelled.cast(pl.Int32, strict=False))


def unended_line(path: Path) -> bytes:
    """Of a file that is not packed: its last line, if that lacks its newline."""
    reach = 2**16
    with _opened(path) as (_, file):
        size = file.seek(0, io.SEEK_END)
        while True:
            file.seek(max(0, size - reach))
            _, newline, line = _cleaned(file.read()).rpartition(b"\n")
            if newline or reach >= min(size, MAX_LINE_BYTES):
                return line
            reach *= 16


def beginning(path: Path) -> bytes:
    """Enough of the unpacked file to tell its format."""
    with _opened(path) as (_, file):
        return _cleaned(file.read(2**16)).lstrip()
