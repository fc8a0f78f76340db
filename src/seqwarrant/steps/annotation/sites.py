"""An annotation source's records as normalised alleles, each with its own share of the fields."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from seqwarrant.genome.alleles import ALLELE, UNKNOWN_CONTIG, WRONG_REF, refuse_wrong_ref
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field, Vcf, info_value, listed
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.progress import Progress

_ID = Field("ID", ".", "String", "Identifier in the source")
_NUMBERS = {"Integer": pl.Int64, "Float": pl.Float64}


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


def column_of(key: str) -> str:
    """Apart from the allele's own columns: gnomAD has had INFO keys such as `end`."""
    return f"INFO/{key}"


def read_sites(
    source: Vcf, fields: list[Field], reference: Reference | None
) -> Iterator[pl.DataFrame]:
    """Frames of ALLELE and each field's column, less the records that misfit the reference."""
    progress = Progress(f"bytes of {source.path.name} read", source.path.stat().st_size)
    columns = [column_of(field.key) for field in fields]
    seen: Counter[str | None] = Counter()
    for records in source.records([], progress.advance):
        records = records.with_columns(_text(field).alias(column_of(field.key)) for field in fields)
        alleles = source.alleles(records.drop("id", "qual", "filter"), reference)
        seen.update(dict(alleles["problem"].value_counts().iter_rows()))
        # Public sources have a few faulty records. Another build's has three in four.
        if reference and seen[WRONG_REF] > max(seen[None] / 4, 3 if seen[None] else 0):
            refuse_wrong_ref(alleles, reference, source.path)
        if (alleles["alts"] > 1).any():
            alleles = alleles.with_columns(map(_own_share, fields))
        missing = [
            pl.col(column_of(f.key)).replace([".", ""], None) for f in fields if f.type != "Flag"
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
    column, allele = pl.col(column_of(field.key)), pl.col("allele")
    diploid = allele * (allele + 1) // 2
    picks = {
        "A": [allele - 1],
        "R": [pl.lit(0), allele],
        "G": [pl.lit(0), diploid, diploid + allele],
    }
    if field.type == "Flag" or field.number not in picks:
        return column
    share = [listed(column, index) for index in picks[field.number]]
    several = pl.col("alts") > 1
    return (
        pl.when(several)
        .then(pl.concat_str(share, separator=","))
        .otherwise(column)
        .alias(column_of(field.key))
    )


def narrowest(field: Field) -> Field:
    """The most that can be said of the field before any value is seen."""
    if field.type == "Flag":
        return field._replace(number="0")
    kind = field.type if field.type in _NUMBERS else "String"
    return field._replace(number="R" if field.number == "R" else "A", type=kind)


def widened(field: Field, values: pl.Series) -> Field:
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
