"""An Excel workbook's cells, as it shows them."""

import io
import re
import warnings
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.lines import over_limit

MAX_WORKSHEETS = 100
MAX_CELLS = 2_000_000  # In all worksheets. A gap counts, and an empty row as one.
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_PADDED = re.compile(r'((?:"[^"]*"|\\.|-)*)(0+)(?:\.(0+))?')
_UNSET = "\0"  # Among the values that formulas last gave, a cell with none.
Grid = list[list[str]]


def is_workbook(content: bytes) -> bool:
    """By its content, since a job's link has no suffix."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def worksheets(content: bytes, path: Path, limit: int) -> dict[str, Grid]:
    """The visible ones, by title. Rows that a filter hides are read, as when saved as text."""
    try:
        with ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise over_limit(path, f"{limit >> 20} MiB when unpacked")
            written, values = _grids(archive, content, path, formulas=True), None
            if any(cell.startswith("=") for grid in written.values() for r in grid for cell in r):
                values = _grids(archive, content, path, formulas=False)
    except UserError:
        raise
    except Exception:  # A damaged workbook raises whatever its zip, XML or number happens to.
        raise UserError(
            f"{path} cannot be read as a workbook: it is .xls or .ods, has a password, or is "
            "damaged. Save it as .xlsx or as text with tabs."
        ) from None
    for title, grid in (values or {}).items():
        for row, formulas in zip(grid, written[title], strict=True):
            # A formula that no spreadsheet has worked out yet must not pass for an empty cell.
            row[:] = (f if cell == _UNSET else cell for cell, f in zip(row, formulas, strict=True))
    return values or written


def _grids(archive: ZipFile, content: bytes, path: Path, formulas: bool) -> dict[str, Grid]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=not formulas)
    if len(book.worksheets) > MAX_WORKSHEETS:
        raise over_limit(path, f"{MAX_WORKSHEETS} worksheets")
    grids: dict[str, Grid] = {}
    cells, empty = 0, "" if formulas else _UNSET
    sheet: Any
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some programs claim one cell, and some a million rows.
        grid = grids[sheet.title] = []
        for row in sheet.iter_rows():
            if (cells := cells + (len(row) or 1)) > MAX_CELLS:
                raise over_limit(path, f"{MAX_CELLS:,} cells")
            grid.append([_shown(cell, empty) for cell in row])
        _fill_merged(grid, archive.read(sheet._worksheet_path), empty)
    return grids


def _fill_merged(grid: Grid, xml: bytes, empty: str) -> None:
    """A cell that spans several rows holds for each. Read-only openpyxl does not list them."""
    from openpyxl.utils import column_index_from_string

    for letters, first, last in _MERGED.findall(xml):
        column, rows = column_index_from_string(letters.decode()), range(int(first), int(last))
        for index in rows[: max(0, len(grid) - rows.start)]:
            above, row = grid[index - 1][column - 1 : column], grid[index]
            if above in ([], [empty]) or not row or row[column - 1 : column] not in ([], [empty]):
                break
            row += [empty] * (column - len(row))
            row[column - 1] = above[0]


def _shown(cell: Any, empty: str) -> str:
    """7 under the format 000 is 007. A typed 1e5 is 1.00E+05, and so passes for no name."""
    value = cell.value
    if value is None:
        return "" if cell.data_type == "str" else empty
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if "E+" in cell.number_format or abs(value) >= 1e15:  # Excel keeps 15 digits.
            return f"{value:.2E}"
        if padded := _PADDED.fullmatch(cell.number_format):
            prefix, digits, decimals = re.sub(r'["\\]', "", padded[1]), padded[2], padded[3] or ""
            width = len(digits) + len(decimals) + bool(decimals)
            return f"{prefix}{value:0{width}.{len(decimals)}f}"
    return "=" if hasattr(value, "ref") else str(value)  # With `ref`, it is an array formula.
