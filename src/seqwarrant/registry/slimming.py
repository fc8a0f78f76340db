"""Cutting large VCFs down to their sites and a few INFO keys, and joining them into one."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from pysam import BGZFile

from seqwarrant.genome import large_text
from seqwarrant.genome.vcf_lines import FIXED
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.atomic import replacing, write_bytes

_COLUMNS = [name.upper() for name in FIXED]


def _header(part: Path) -> Path:
    return part.with_name(f"{part.name}.header")


def slim(vcf: Path, keys: Sequence[str], part: Path) -> None:
    """Write the records to `part`, and the header lines that they need beside it."""
    either = "|".join(map(re.escape, keys))
    needed = re.compile(rf"^##(?:contig=|FILTER=|INFO=<ID=(?:{either}),).*\n".encode(), re.M)
    kept = pl.col("INFO").str.extract_all(f"(?:^|;)(?:{either})=[^;]*").list.join("")
    info = kept.str.strip_prefix(";").replace("", ".")
    header, records = b"", 0
    with replacing(part) as draft, BGZFile(str(draft), "wb", None) as out:
        for block in large_text.blocks(vcf):
            if block.startswith(b"#"):
                header += b"".join(needed.findall(block))
            rows = large_text.cells(block, _COLUMNS).with_columns(info)
            out.write(
                rows.write_csv(separator="\t", include_header=False, quote_style="never").encode()
            )
            records += len(rows)
        if not records or b"##INFO" not in header:
            raise UserError(f"{vcf} is not a VCF of sites with {keys[0]}. Get the maker's file.")
    write_bytes(_header(part), header)


def join(parts: Sequence[Path], out: Path) -> None:
    lines = (line for part in parts for line in _header(part).read_bytes().splitlines(True))
    with BGZFile(str(out), "wb", None) as file:
        file.write(b"##fileformat=VCFv4.2\n" + b"".join(dict.fromkeys(lines)))
        file.write(b"#" + "\t".join(_COLUMNS).encode() + b"\n")
    with out.open("ab") as joined:  # Blocks of bgzip need no unpacking to be joined.
        for part in parts:
            with part.open("rb") as records:
                shutil.copyfileobj(records, joined)
