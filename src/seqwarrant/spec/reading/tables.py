"""Tables as people, spreadsheets, R and pandas save them."""

import csv
import difflib
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.lines import over_limit, read_unpacked, split_lines
from seqwarrant.spec.reading.workbooks import is_workbook, worksheets

MAX_TABLE_BYTES = 32 * 2**20
MAX_LINES = 2**20  # As many as a spreadsheet can save, empty or not.
MAX_ROWS = 100_000
MAX_COLUMNS = 1_000
HEADER_WITHIN = 200  # Rows.
# In lower case, what people and their programs write in a cell that has no value.
BLANKS = frozenset({"", ".", "-", "na", "n/a", "#na", "#n/a", "<na>", "nan", "none", "null"})
_SEPARATORS = "\t,;|"
_QUOTED = re.compile('["\u201c\u2018](.*)["\u201d\u2019]')
_INVISIBLE = "\ufeff\u200b\u200e\u202a\u202c"
Table = dict[int, dict[str, str]]


class _Header(NamedTuple):
    doubt: int
    number: int
    cells: list[str]


def read_table(
    path: Path,
    key: str | tuple[str, ...],
    columns: Collection[str],
    quoting: bool = True,
    spellings: Collection[str] = (),
) -> Table:
    """Cells by row number and column name. The header is the first row with a `key` and another
    known name, or else with a `key` and any other, or else with a `key` alone.

    `spellings` are other names that the caller reads. Without `quoting`, no message holds a cell.
    """
    content, keys = read_unpacked(path, MAX_TABLE_BYTES), (key,) if isinstance(key, str) else key
    known = {*keys, *columns, *spellings}
    if workbook := is_workbook(content):
        sheets = worksheets(content, path, MAX_TABLE_BYTES)
        readings = {title: partial(iter, grid) for title, grid in sheets.items()}
    else:
        lines = split_lines(content, path, MAX_LINES)
        readings = {mark: partial(_split, lines, mark, path) for mark in _SEPARATORS + " "}
    found = {
        name: header
        for name, rows in readings.items()
        # Spaces also split a title, so they count only for a header that leaves no doubt.
        if (header := _header(rows(), keys, known)) and not (name == " " and header.doubt)
    }
    if not found:
        raise UserError(
            f"{path} has no header with a `{keys[0]}` column. Start it with a row of column names "
            f"({', '.join(sorted(columns))}), separated by tabs, commas or semicolons."
        )

    def table(name: str) -> Table:
        _, number, row = found[name]
        header = [*map(_column, row)]
        _check_header(header, columns, known, path, number)
        body = _body(islice(readings[name](), number, None), number, row, path)
        return {
            number: _cells(header, cells, f"{path} row {number}", quoting, gaps=name != " ")
            for number, cells in _without_row_names(body, len(header)).items()
        }

    least = min(header.doubt for header in found.values())
    first, *others = (name for name, header in found.items() if header.doubt == least)
    result = table(first)
    for other in others if workbook else ():
        if list(table(other).values()) not in ([], list(result.values())):
            titles = f" ({first!r} and {other!r})" * quoting
            raise UserError(f"{path} has two worksheets that could be meant{titles}. Hide one.")
    return result


def _column(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lstrip("# ").lower())


def _header(rows: Iterable[list[str]], keys: tuple[str, ...], known: set[str]) -> _Header | None:
    """The likeliest, and of those the first."""
    found = []
    for number, row in enumerate(islice(rows, HEADER_WITHIN), 1):
        names = {_column(cell) for cell in _clean(row[:MAX_COLUMNS]) if cell}
        if names.intersection(keys):
            doubt = (len(names & known) < 2) + (len(names) < 2)
            found.append(_Header(doubt, number, _clean(row)))
            if not doubt:
                break
    return min(found, default=None)


def _clean(row: list[str]) -> list[str]:
    """Without padding, invisible marks, and the quotes that pasting leaves."""
    return [cell and _unquoted(cell.strip().strip(_INVISIBLE)) for cell in row]


def _unquoted(cell: str) -> str:
    return found[1] if (found := _QUOTED.fullmatch(cell)) else cell


def _body(
    rows: Iterable[list[str]], after: int, header: list[str], path: Path
) -> dict[int, list[str]]:
    body = {}
    for number, row in enumerate(rows, after + 1):
        cells = _clean(row) if any(row) else []
        # A row of data that starts with # is kept, to be judged: it may be tube #2, or left out.
        if any(cells[1:] if cells and cells[0].startswith("#") else cells) and cells != header:
            body[number] = cells
        if len(body) > MAX_ROWS:
            raise over_limit(path, f"{MAX_ROWS:,} rows")
    return body


def _without_row_names(body: dict[int, list[str]], width: int) -> dict[int, list[str]]:
    """R's write.table numbers each row, and gives that column no place in the header."""
    numbered = all(len(row) == width + 1 and row[0].isdecimal() for row in body.values())
    if numbered and any(row[-1] for row in body.values()):
        return {number: row[1:] for number, row in body.items()}
    return body


def _check_header(
    header: list[str], columns: Collection[str], known: set[str], path: Path, number: int
) -> None:
    if sum(map(bool, header)) > MAX_COLUMNS:
        raise over_limit(path, f"{MAX_COLUMNS:,} columns")
    absent, where = [column for column in columns if column not in header], f"{path} row {number}"
    for name in filter(None, header):
        if name in known and header.count(name) > 1:
            raise UserError(f"{where}: the column {name} is given twice. Keep one.")
        # Other columns are the user's own, but a misspelt one would be dropped in silence.
        if name not in known and (close := difflib.get_close_matches(name, absent, 1, 0.85)):
            raise UserError(f"{where}: the column {name} looks like {close[0]}. Rename it.")


def _cells(
    header: list[str], cells: list[str], where: str, quoting: bool, gaps: bool
) -> dict[str, str]:
    inner_lines = [line for cell in cells for line in cell.splitlines()[1:]]
    if any(line.count(mark) == len(header) - 1 for line in inner_lines for mark in _SEPARATORS):
        raise UserError(f"{where}: a quote opens a cell that takes in the rows below. Close it.")
    if surplus := [cell for cell in cells[len(header) :] if cell]:
        shown = f"{surplus[0]!r:.80}" if quoting else "a cell"
        raise UserError(
            f"{where}: {shown} stands under no column. "
            "Remove it, or quote the cell that holds a separator."
        )
    if len(cells) < len(header) and not gaps:
        raise UserError(
            f"{where}: a cell is missing, and spaces do not show which. Separate the columns "
            "with tabs or commas."
        )
    return dict(zip(header, cells, strict=False))


def _split(lines: Iterable[str], separator: str, path: Path) -> Iterator[list[str]]:
    if separator == " ":
        lines = ("\n" if line.startswith("# ") else " ".join(line.split()) for line in lines)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from rows
    except csv.Error as error:
        raise UserError(f"{path} line {rows.line_num}: {error}. Check its quotes.") from None
