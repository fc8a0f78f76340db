"""A manifest: the table that comes with dropped files, and says whose they are.

Anyone who can drop a file can write one. So only listed columns are read, each value must be of
its column's type, and no message quotes a value or the manifest's own name.
"""

import datetime
import hashlib
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import get_args

from seqwarrant.governance.privacy.pseudonyms import Pseudonyms
from seqwarrant.governance.project import Project
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.reading.dates import parse_date
from seqwarrant.spec.reading.tables import read_table
from seqwarrant.spec.sheet import MAX_SAMPLES, Platform, Sample, Sex, is_blank, usual_spelling

READS = (".bam", ".cram")
VARIANTS = (".vcf", ".vcf.gz", ".vcf.bgz", ".gvcf", ".gvcf.gz", ".bcf")
_WHERE = "The manifest"
# Where a row fills several spellings of a column, the first counts.
_SPELLINGS = {
    "file": ("file", "filename", "file_name", "path", "file_path", "reads", "bam", "cram", "vcf"),
    "sample": ("sample", "sample_id", "sampleid", "specimen_id", "specimen", "sample_name"),
    "subject": ("subject", "subject_id", "patient_id", "participant_id", "donor_id", "individual"),
    "sex": ("sex", "gender"),
    "platform": ("platform",),
    "date": ("date", "collection_date", "date_collected", "sample_date", "collected"),
    "vcf_sample": ("vcf_sample",),
    "checksum": ("checksum", "sha256", "sha256sum", "md5", "md5sum"),
}
_ALGORITHMS = {32: "md5", 64: "sha256"}  # By the number of hexadecimal digits.


class Row(Frozen):
    """As the sender wrote it, so it is never stored, logged or shown."""

    file: str  # From the manifest's folder.
    sample: str | None = None
    subject: str | None = None
    sex: Sex | None = None
    platform: Platform | None = None
    date: datetime.date | None = None
    vcf_sample: str | None = None
    checksum: str | None = None
    row: int = 0

    def matches(self, file: Path) -> bool:
        """Whether the file has the row's checksum, if that gives one. It reads all of the file."""
        if not self.checksum:
            return True
        digest = hashlib.new(_ALGORITHMS[len(self.checksum)], usedforsecurity=False)
        with file.open("rb") as content:
            return hashlib.file_digest(content, lambda: digest).hexdigest() == self.checksum


def read_manifest(path: Path, problems: list[str]) -> list[Row]:
    """The valid rows. Each faulty row adds to `problems`; a faulty table raises a UserError."""
    try:
        names = sum(_SPELLINGS.values(), ())
        table = read_table(path, _SPELLINGS["file"], _SPELLINGS, quoting=False, spellings=names)
    except UserError as error:
        raise UserError(*(text.replace(str(path), _WHERE) for text in error.problems)) from None
    if not 0 < len(table) <= MAX_SAMPLES:
        raise UserError(f"{_WHERE} lists {len(table):,} files. List from 1 to {MAX_SAMPLES:,}.")
    rows: list[Row] = []
    for number, cells in table.items():
        with collecting(problems):
            rows.append(_row(cells, number))
    return _distinct(rows, problems)


def pseudonymised(project: Project, file: Path, row: Row | None = None) -> Sample:
    """A dropped file as a sample. Where no row names the sample, the file's name identifies it."""
    row = row or Row(file=file.name)
    kind = "reads" if file.name.lower().endswith(READS) else "vcf"
    facts = row.model_dump(include={"subject", "sex", "platform", "date", "vcf_sample"})
    if kind == "vcf" and row.sample and not row.vcf_sample:
        facts["vcf_sample"] = _own_column(file, row.sample)
    sample = Sample.model_validate({"sample": "dropped", kind: str(file), **facts})
    return Pseudonyms(project).of_sample(sample, row.sample or row.file)


def _own_column(file: Path, name: str) -> str | None:
    """Under its pseudonym, a sample would no longer find the column that bears its name."""
    from seqwarrant.genome.vcf import Vcf

    try:
        return name if name in Vcf(file).samples else None
    except (UserError, OSError):  # Pre-flight says what is wrong with it.
        return None


def _row(cells: dict[str, str], number: int) -> Row:
    values: dict[str, object] = {}
    faults = []
    for column, spellings in _SPELLINGS.items():
        given = [cells[name] for name in spellings if not is_blank(column, cells.get(name, ""))]
        try:
            if column == "file" and len({PurePosixPath(text).name for text in given}) != 1:
                raise ValueError("name one file in each row")
            values[column] = _TYPES[column](given[0]) if given else None
        except ValueError as error:
            faults.append(f"{_WHERE} row {number}, column {column}: {error}.")
    if faults:
        raise UserError(*faults)
    return Row.model_validate(values | {"row": number})


def _distinct(rows: list[Row], problems: list[str]) -> list[Row]:
    """Of two rows that contradict each other, neither can be trusted."""
    claims: dict[tuple[str, ...], list[int]] = {}
    for row in rows:
        # A VCF of several people has a row for each.
        column = "" if row.file.lower().endswith(READS) else row.vcf_sample or row.sample or ""
        claims.setdefault(("file", row.file, column), []).append(row.row)
        claims.setdefault(("sample", (row.sample or row.file).casefold()), []).append(row.row)
    clashes = {tuple(numbers): key[0] for key, numbers in claims.items() if len(numbers) > 1}
    problems += (
        f"{_WHERE} rows {', '.join(map(str, numbers))} name the same {what}. Keep one."
        for numbers, what in clashes.items()
    )
    refused = {number for numbers in clashes for number in numbers}
    return [row for row in rows if row.row not in refused]


def _file(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or ":" in text or not text.isprintable():
        raise ValueError("give a file in the manifest's own folder, and no link or other place")
    if len(text) > 255 or not text.lower().endswith(READS + VARIANTS):
        raise ValueError(f"give the name of a file that ends in {', '.join(READS + VARIANTS)}")
    return str(path)


def _identifier(text: str) -> str:
    if not re.fullmatch(r"(?!(?i:www)\.)[A-Za-z0-9][A-Za-z0-9._-]{0,63}", text):
        raise ValueError("give a code of up to 64 letters, digits, '.', '_' and '-', with no space")
    return text


def _column(text: str) -> str:
    return text if re.fullmatch(r"column:\d{1,6}", text) else _identifier(text)


def _choice(*words: str) -> Callable[[str], str]:
    def chosen(text: str) -> str:
        if (word := usual_spelling(text)) not in words:
            raise ValueError(f"give one of {', '.join(words)}, or leave it empty")
        return word

    return chosen


def _checksum(text: str) -> str:
    digits = re.sub(r"^(md5|sha-?256)[:=]\s*", "", text.lower())
    if len(digits) not in _ALGORITHMS or not re.fullmatch(r"[0-9a-f]+", digits):
        raise ValueError("give the file's MD5 or SHA-256, in hexadecimal")
    return digits


_TYPES: dict[str, Callable[[str], object]] = {
    "file": _file,
    "sample": _identifier,
    "subject": _identifier,
    "sex": _choice(*get_args(Sex)),
    "platform": _choice(*get_args(Platform)),
    "date": parse_date,
    "vcf_sample": _column,
    "checksum": _checksum,
}
