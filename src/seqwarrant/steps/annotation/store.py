"""An annotation source as normalised columns, built once and shared between projects.

A store is a folder of parquet parts, each on one contig, and a manifest of their spans. Building
and querying hold one part at a time, so a large source takes longer but needs no more memory.
"""

import difflib
import os
import secrets
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs
import polars as pl

from seqwarrant.genome.alleles import ALLELE, UNKNOWN_CONTIG, WRONG_REF, refuse_wrong_ref
from seqwarrant.genome.contigs import plain_name
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field, Vcf, info_value
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.storage import digests
from seqwarrant.storage.locations import home

FORMAT = 1  # Raise it whenever the same source would give another store, as with normalisation.
_PART_ROWS = 250_000
_ID = Field("ID", ".", "String", "Identifier in the source")
_MANIFEST = "manifest.json"
_NUMBERS = {"Integer": pl.Int64, "Float": pl.Float64}


class Part(NamedTuple):
    contig: str
    first: int
    last: int


class Manifest(Frozen):
    """A field's number is A where each allele proved to have one value, and its type is the
    declared one only if every value is of that type."""

    fields: tuple[Field, ...]
    parts: tuple[Part, ...]


class Store:
    def __init__(
        self, source: Vcf, keys: Sequence[str], reference: Reference | None, spare: Path | None
    ) -> None:
        """Open the source's store, building it first if need be: in `spare`, if home is closed."""
        declared = declared_fields(source, keys)
        self._reference = reference
        self._folder = _find_or_build(source, declared, reference, spare)
        manifest = _manifest(self._folder)
        self._parts = manifest.parts
        self.fields = [next(field for field in manifest.fields if field.key == key) for key in keys]

    def values(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """A column for each field, as text or flags, with a row for each of `alleles` in order."""
        names = {_column(field.key): field.key for field in self.fields}
        schema = {
            _column(f.key): pl.Boolean if f.type == "Flag" else pl.String for f in self.fields
        }
        found = [pl.DataFrame(schema={"row": pl.get_index_type(), **schema})]
        rows = alleles.select(ALLELE).with_row_index("row")
        for on_contig in rows.partition_by("chrom"):
            contig = _contig(on_contig["chrom"][0], self._reference)
            on_contig = on_contig.drop("chrom").sort("pos")
            positions = on_contig["pos"]
            for number, part in enumerate(self._parts):
                if part.contig != contig:
                    continue
                low = positions.search_sorted(part.first, "left")
                if len(wanted := on_contig[low : positions.search_sorted(part.last, "right")]):
                    sites = pl.scan_parquet(self._folder / f"{number}.parquet", glob=False)
                    sites = sites.filter(pl.col("pos").is_in(wanted["pos"].implode()))
                    matches = sites.join(wanted.lazy(), ALLELE[1:], maintain_order="left")
                    found.append(matches.select("row", *names).collect())
        # Of an allele that the source holds twice, the first record stands, as in bcftools.
        first = pl.concat(found).unique("row", keep="first")
        ordered = rows.select("row").join(first, "row", "left", maintain_order="left")
        return ordered.drop("row").rename(names)


def declared_fields(source: Vcf, keys: Sequence[str]) -> list[Field]:
    declared = {**source.info, "ID": _ID}
    folded = {key.upper(): key for key in declared}
    problems = []
    for key in (key for key in keys if key not in declared):
        close = difflib.get_close_matches(key.upper(), folded, 5, 0.5) or list(folded)[:20]
        choices = ", ".join(folded[name] for name in close)
        problems.append(f"{source.path} declares no INFO field {key}. Choose from: {choices}.")
    if problems:
        raise UserError(*problems)
    return [declared[key] for key in keys]


def typed(field: Field) -> pl.Expr:
    """The field's column as numbers, where each allele has one number."""
    column = pl.col(field.key)
    numeric = field.number == "A" and field.type in _NUMBERS
    return column.cast(_NUMBERS[field.type]) if numeric else column


def _column(key: str) -> str:
    """Apart from the allele's own columns: gnomAD has had INFO keys such as `end`."""
    return f"INFO/{key}"


def _contig(name: str, reference: Reference | None) -> str:
    return name if reference else plain_name(name)


def _manifest(folder: Path) -> Manifest:
    return Manifest.model_validate_json((folder / _MANIFEST).read_bytes())


def _find_or_build(
    source: Vcf, fields: list[Field], reference: Reference | None, spare: Path | None
) -> Path:
    cache = platformdirs.user_cache_path("seqwarrant")
    digest = digests.Digests(cache / "digests.json")
    name = digests.of_value([FORMAT, digest(source.path), reference and digest(reference.path)])
    digest.save()
    keys = {field.key for field in fields}
    places = [home() / "stores" / name, (spare or cache / "stores") / name]
    for folder in (folder for place in places for folder in sorted(place.glob("[!.]*"))):
        readable = os.access(folder / _MANIFEST, os.R_OK)
        if readable and keys <= {field.key for field in _manifest(folder).fields}:
            return folder
    nearest = next(path for path in (places[0], *places[0].parents) if os.access(path, os.F_OK))
    place = places[0] if nearest.is_dir() and os.access(nearest, os.W_OK) else places[1]
    folder, draft = place / digests.of_value(sorted(keys)), place / f".{secrets.token_hex(6)}"
    draft.mkdir(parents=True)
    print(f"Building a store of {source.path}, which later runs reuse.", file=sys.stderr)
    try:
        _build(source, fields, reference, draft)
        try:
            draft.rename(folder)
        except OSError:
            if not (folder / _MANIFEST).exists():  # Else another job finished the same store first.
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _build(source: Vcf, fields: list[Field], reference: Reference | None, folder: Path) -> None:
    parts: list[Part] = []
    found = [_narrowest(field) for field in fields]
    for sites in _batched(_sites(source, fields, reference)):
        found = [_widened(field, sites[_column(field.key)]) for field in found]
        for part in sites.partition_by("chrom"):
            part.drop("chrom").write_parquet(folder / f"{len(parts)}.parquet", compression="lz4")
            first, last = part.select(first=pl.min("pos"), last=pl.max("pos")).row(0)
            parts.append(Part(_contig(part["chrom"][0], reference), first, last))
    (folder / _MANIFEST).write_text(Manifest(fields=found, parts=parts).model_dump_json())


def _batched(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A block of a source with long records holds too few for a part."""
    held: list[pl.DataFrame] = []
    for frame in frames:
        if sum(map(len, held)) >= _PART_ROWS:
            yield pl.concat(held)
            held = []
        held.append(frame)
    yield pl.concat(held)


def _sites(source: Vcf, fields: list[Field], reference: Reference | None) -> Iterator[pl.DataFrame]:
    columns = [_column(field.key) for field in fields]
    seen: Counter[str | None] = Counter()
    for records in source.records([]):
        records = records.with_columns(_text(field).alias(_column(field.key)) for field in fields)
        alleles = source.alleles(records, reference)
        seen.update(dict(alleles["problem"].value_counts().iter_rows()))
        # Public sources have a few faulty records. Another build's has three in four.
        if reference and seen[WRONG_REF] > max(seen[None] / 4, 3 if seen[None] else 0):
            refuse_wrong_ref(alleles, reference, source.path)
        if (alleles["alts"] > 1).any():
            alleles = alleles.with_columns(map(_own_share, fields))
        missing = [
            pl.col(_column(f.key)).replace([".", ""], None) for f in fields if f.type != "Flag"
        ]
        sites = alleles.filter(pl.col("problem").is_null()).with_columns(missing)
        # A slice of a string would keep the whole block of INFO text alive.
        yield pl.read_ipc(sites.select(*ALLELE, *columns).write_ipc(None).getvalue())
    if reference and seen.keys() == {UNKNOWN_CONTIG}:
        raise reference.foreign(source.path, "record")


def _text(field: Field) -> pl.Expr:
    if field == _ID:
        return pl.col("id")
    return info_value(field.key).is_not_null() if field.type == "Flag" else info_value(field.key)


def _own_share(field: Field) -> pl.Expr:
    """The values of one ALT of a multi-allelic record, as `bcftools norm` deals them."""
    column, allele = pl.col(_column(field.key)), pl.col("allele")
    diploid = allele * (allele + 1) // 2
    picks = {
        "A": [allele - 1],
        "R": [pl.lit(0), allele],
        "G": [pl.lit(0), diploid, diploid + allele],
    }
    if field.type == "Flag" or field.number not in picks:
        return column
    values = column.str.split(",")
    share = [values.list.get(index, null_on_oob=True) for index in picks[field.number]]
    several = pl.col("alts") > 1
    return pl.when(several).then(pl.concat_str(share, separator=",")).otherwise(column)


def _narrowest(field: Field) -> Field:
    if field.type == "Flag":
        return field._replace(number="0")
    kind = field.type if field.type in _NUMBERS else "String"
    return field._replace(number="R" if field.number == "R" else "A", type=kind)


def _widened(field: Field, values: pl.Series) -> Field:
    """So that it also describes these values: headers are often wrong."""
    if field.type == "Flag":
        return field
    values = values.drop_nulls()
    if values.str.contains(",", literal=True).any():
        values = values.str.split(",").explode()
        field = field._replace(number="R" if field.number == "R" else ".")
    if field.type in _NUMBERS:
        numbers = values.filter(values != ".").cast(_NUMBERS[field.type], strict=False)
        return field._replace(type="String") if numbers.has_nulls() else field
    return field
