"""The sample sheet, as text or as a workbook."""

import datetime
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from seqwarrant.spec.documents import Frozen, Name
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.reading.dates import parse_date
from seqwarrant.spec.reading.tables import BLANKS, read_table

MAX_SAMPLES = 20_000
Sex = Literal["female", "male"]
Platform = Literal["wgs", "wes", "pacbio", "ont", "hybrid", "masseq"]

_BLANKS = BLANKS | {"unknown", "u"}  # Of a sex. In other tables, U may be a contig.
_SPELLINGS = {
    "f": "female",
    "xx": "female",
    "m": "male",
    "xy": "male",
    "illumina_wgs": "wgs",
    "illumina_wes": "wes",
    "exome": "wes",
    "hifi": "pacbio",
    "pacbio_hifi": "pacbio",
    "ont_r104": "ont",
    "hybrid_pacbio_illumina": "hybrid",
}
_FASTQ = re.compile(r"\.(fastq|fq)(\.gz|\.bz2)?$", re.IGNORECASE)
_MANGLED = re.compile(r"[\d.,]+E\+\d+|[\d-]{10} 00:00:00|\d+/\d+/\d+")


def usual_spelling(text: str) -> str:
    """Of a sex or a platform."""
    word = re.sub(r"[\s-]+", "_", text.lower())
    return _SPELLINGS.get(word, word)


def is_blank(column: str, cell: str) -> bool:
    """A sample may be called NA."""
    return not cell if column.endswith("sample") else cell.lower() in _BLANKS


class Sample(Frozen):
    sample: Name
    reads: str | None = None
    vcf: str | None = None
    vcf_sample: str | None = None  # The VCF's column, where it has several under other names.
    sex: Sex | None = None
    platform: Platform | None = None
    subject: Name | None = None  # Shared by one person's samples.
    date: datetime.date | None = None
    row: int = Field(default=0, exclude=True)

    @property
    def path(self) -> str:
        return self.reads or self.vcf or ""

    @field_validator("sex", "platform", mode="before")
    @classmethod
    def _usual_spelling(cls, value: str | None) -> str | None:
        return usual_spelling(value) if value else None

    @field_validator("date", mode="before")
    @classmethod
    def _day(cls, value: object) -> object:
        return parse_date(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if bool(self.reads) == bool(self.vcf):
            raise ValueError("give a path under either `reads` (BAM, CRAM) or `vcf`")
        return self


def _refuse_mishaps(given: dict[str, str], cells: dict[str, str], where: str) -> None:
    """Those that the schema's own message would not explain."""
    # Beside a BAM or a VCF, a column of the user's own may well list the FASTQ that it came from.
    inputs = [given[column] for column in ("reads", "vcf") if column in given] or cells.values()
    if fastq := next(filter(_FASTQ.search, inputs), None):
        raise UserError(
            f"{where}: {fastq} is FASTQ. Align it to the reference first, for example "
            "with bwa-mem2 or minimap2, and give the sorted BAM or CRAM under `reads`."
        )
    for column, value in given.items():
        if column != "date" and _MANGLED.fullmatch(value):
            raise UserError(
                f"{where}: {column} is {value!r}, which a spreadsheet took for a number or a date. "
                "Format the column as Text, and type it again."
            )
        if value.startswith("="):
            raise UserError(
                f"{where}: {column} is {value!r:.80}, a formula with no result. "
                "Open the sheet in a spreadsheet and save it, or type the value."
            )


def read_sheet(path: Path, problems: list[str]) -> list[Sample]:
    """The valid rows, by name. Each faulty row adds to `problems`."""
    rows = read_table(path, "sample", set(Sample.model_fields) - {"row"}, spellings=["gender"])
    if not 0 < len(rows) <= MAX_SAMPLES:
        raise UserError(f"{path} lists {len(rows):,} samples. List from 1 to {MAX_SAMPLES:,}.")
    samples: dict[str, Sample] = {}
    for number, cells in rows.items():
        where = f"{path} row {number}"
        with collecting(problems):
            given = {
                column: value
                for column, value in ({"sex": cells.get("gender", "")} | cells).items()
                if column in Sample.model_fields and not is_blank(column, value)
            }
            _refuse_mishaps(given, cells, where)
            sample = Sample.parse({**given, "row": number}, where)
            first = samples.setdefault(sample.sample.lower(), sample)
            if first is not sample:
                raise UserError(
                    f"{where}: {sample.sample} repeats {first.sample} of row {first.row}. "
                    "Names must differ by more than letter case."
                )
    return sorted(samples.values(), key=lambda sample: sample.sample)
