"""The lines of a table or a list, and the numbers in them."""

import gzip
import io
import re
import zlib
from decimal import Decimal
from pathlib import Path

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import decode, read_bytes

MAX_LINE = 100_000
_GROUPED = re.compile(r"(\d{1,18}|\d{1,3}(?:[,'\u2019 \xa0\u202f]\d{3}){1,5})(?:\.00?)?", re.ASCII)
_SHORTENED = re.compile(r"\d(?:\.\d{1,9})?e\+?[01]?\d", re.ASCII)


def read_unpacked(path: Path, limit: int) -> bytes:
    """Gzip is told by its content, since a job's link has no suffix."""
    content = read_bytes(path, limit)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UserError(f"{path} cannot be unpacked ({error}). Copy it again.") from None
        if len(content) > limit:
            raise over_limit(path, f"{limit >> 20} MiB when unpacked")
    return content


def over_limit(path: Path, limit: str) -> UserError:
    return UserError(f"{path} is over the limit of {limit}. Shorten it, if it is the right file.")


def split_lines(content: bytes, path: Path, most: int) -> list[str]:
    """With their ends, each as a line feed."""
    text = decode(content)
    if "\0" in text.rstrip("\0"):
        raise UserError(f"{path} is not plain text. If it is the right file, save it as UTF-8.")
    text = text.rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > most:
        raise over_limit(path, f"{most:,} lines")
    lines = io.StringIO(text).readlines()
    if max(map(len, lines), default=0) > MAX_LINE:
        raise over_limit(path, f"{MAX_LINE:,} characters a line")
    return lines


def whole_number(text: str) -> int | None:
    """As people, pandas (1200.0) and R (1e+05) write one. None where digits may have been lost."""
    if text.isdecimal() and len(text) <= 18:
        return int(text)
    if grouped := _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", grouped[1]))
    if _SHORTENED.fullmatch(text):
        # R takes this form only where it is exact and shorter. awk's 1.23457e+08 is rounded.
        number = Decimal(text)
        return int(number) if number == int(number) and len(text) < len(str(int(number))) else None
    return None
