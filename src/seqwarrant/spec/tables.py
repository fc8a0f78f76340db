"""Tables as people and spreadsheets save them."""

import csv
import difflib
import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from seqwarrant.spec.documents import decode, read_bytes
from seqwarrant.spec.errors import UserError

MAX_TABLE_BYTES = 32 * 2**20
_SEPARATORS = "\t,;|"
Grid = list[list[str]]


def table_bytes(path: Path) -> bytes:
    """Unpacked, where it is gzip."""
    content = read_bytes(path, MAX_TABLE_BYTES)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_TABLE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UserError(f"{path} cannot be unpacked ({error}). Copy it again.") from None
        if len(content) > MAX_TABLE_BYTES:
            raise UserError(f"{path} unpacks to over {MAX_TABLE_BYTES >> 20} MiB. Shorten it.")
    return content


def read_table(
    path: Path, key: str | tuple[str, ...], columns: Collection[str], quoting: bool = True
) -> dict[int, dict[str, str]]:
    """Cells by row number and column name. The header is the first row with a `key` and another,
    or else with a `key` alone.

    Without `quoting`, no message holds a cell.
    """
    content, keys = table_bytes(path), (key,) if isinstance(key, str) else key
    # A job's link to a workbook has no suffix.
    is_workbook = path.suffix.lower() == ".xlsx" or content.startswith(b"PK\x03\x04")
    grids = _worksheets if is_workbook else _splits
    for least, grid in ((least, grid) for least in (2, 1) for grid in grids(content, path)):
        for index, row in enumerate(grid):
            header = [re.sub(r"[\s-]+", "_", cell.lstrip("# ").lower()) for cell in row]
            if set(keys) & set(header) and sum(map(bool, header)) >= least:
                _check_header(header, columns, f"{path} row {index + 1}")
                body = enumerate(grid[index + 1 :], index + 2)
                return {
                    number: _cells(header, cells, f"{path} row {number}", quoting)
                    for number, cells in body
                    if any(cells) and cells != row and not _is_comment(cells)
                }
    raise UserError(
        f"{path} has no header with a `{keys[0]}` column. Start it with a row of column names "
        f"({', '.join(sorted(columns))}), separated by tabs, commas or semicolons."
    )


def _is_comment(cells: list[str]) -> bool:
    """A row of data that starts with # is kept, to be judged: it may be tube #2, or left out."""
    return cells[0].startswith("#") and not any(cells[1:])


def _check_header(header: list[str], columns: Collection[str], where: str) -> None:
    absent = [column for column in columns if column not in header]
    for name in header:
        if name in columns and header.count(name) > 1:
            raise UserError(f"{where}: the column {name} is given twice. Keep one.")
        # Other columns are the user's own, but a misspelt one would be dropped in silence.
        if name not in columns and (close := difflib.get_close_matches(name, absent, 1, 0.85)):
            raise UserError(f"{where}: the column {name} looks like {close[0]}. Rename it.")


def _cells(header: list[str], cells: list[str], where: str, quoting: bool) -> dict[str, str]:
    inner_lines = [line for cell in cells for line in cell.splitlines()[1:]]
    if any(line.count(mark) == len(header) - 1 for line in inner_lines for mark in _SEPARATORS):
        raise UserError(f"{where}: a quote opens a cell that takes in the rows below. Close it.")
    if surplus := [cell for cell in cells[len(header) :] if cell]:
        shown = repr(surplus[0]) if quoting else "a cell"
        raise UserError(
            f"{where}: {shown} stands under no column. "
            "Remove it, or quote the cell that holds a separator."
        )
    return dict(zip(header, cells, strict=False))


def _splits(content: bytes, path: Path) -> Iterator[Grid]:
    text = decode(content)
    for delimiter in _SEPARATORS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            yield [[cell.strip() for cell in row] for row in rows]
        except csv.Error as error:
            raise UserError(f"{path} line {rows.line_num}: {error}. Check its quotes.") from None


def _worksheets(content: bytes, path: Path) -> Iterator[Grid]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (BadZipFile, KeyError, OSError):
        raise UserError(f"{path} is not an Excel workbook. Save it as .xlsx or .tsv.") from None
    for sheet in book.worksheets:
        yield [[_shown(cell) for cell in row] for row in sheet.iter_rows()]


def _shown(cell: Any) -> str:
    """What the cell shows: 7 under the format 000 is 007."""
    if isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else str(cell.value).strip()
