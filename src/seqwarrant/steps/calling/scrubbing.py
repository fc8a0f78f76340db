"""A pseudonymised sample's VCF records, less every place where free text can stand."""

import polars as pl

from seqwarrant.genome.vcf import Field

FORMAT = {
    field.key: field
    for field in (
        Field("GT", "1", "String", "Genotype"),
        Field("AD", "R", "Integer", "Reads for each allele"),
        Field("DP", "1", "Integer", "Read depth"),
        Field("MIN_DP", "1", "Integer", "Least read depth in the block"),
        Field("GQ", "1", "Float", "Genotype quality"),
        Field("PL", "G", "Integer", "Phred-scaled genotype likelihoods"),
        Field("PS", "1", "Integer", "Phase set"),
        Field("FT", "1", "String", "The genotype's filter"),
    )
}
_FILTERS = [".", "PASS", "RefCall", "NoCall", "LowQual"]
_NUMBERS = r"^[-+\d.,eE]+$"
_KINDS = "DEL|DUP|INS|INV|CNV|BND"


def scrubbed(records: pl.DataFrame) -> pl.DataFrame:
    """Of frames from `Vcf.records`, whose INFO holds only END, SVLEN and SVTYPE."""
    info = pl.col("info").str.extract_all(rf"(?:END|SVLEN)=[-\d,]+|SVTYPE=(?:{_KINDS})")
    records = records.with_columns(
        id=_joined(pl.col("id").str.extract_all(r"\brs\d+\b")),
        qual=pl.when(pl.col("qual").str.contains(_NUMBERS)).then("qual"),
        filter=_filter(pl.col("filter")),
        info=_joined(info),
    )
    if "format" not in records.columns or records.is_empty():
        return records
    parts = records.with_row_index("order").partition_by("format")
    return pl.concat(_with_listed_keys(part) for part in parts).sort("order").drop("order")


def _joined(items: pl.Expr) -> pl.Expr:
    return pl.when(items.list.len() > 0).then(items.list.join(";"))


def _filter(name: pl.Expr) -> pl.Expr:
    return pl.when(name.fill_null(".").is_in(_FILTERS)).then(name).otherwise(pl.lit("Filtered"))


def _with_listed_keys(records: pl.DataFrame) -> pl.DataFrame:
    """They share one FORMAT, and have one sample."""
    column, kept = records.columns[-1], {}
    for index, key in enumerate((records["format"][0] or "").split(":")):
        value = pl.col(column).str.split(":").list.get(index, null_on_oob=True)
        if key == "FT":
            kept[key] = _filter(value).fill_null(".")
        elif key == "GT":  # Text here is a fault, which must not pass for "no call".
            kept[key] = value.fill_null(".").str.replace(r"^(?:.*[^\d./|].*|.*\d{4}.*)$", "?")
        elif key in FORMAT:
            kept[key] = pl.when(value.str.contains(_NUMBERS)).then(value).otherwise(pl.lit("."))
    kept = kept or {"DP": pl.lit(".")}
    values = pl.concat_str(kept.values(), separator=":")
    return records.with_columns(values.alias(column), format=pl.lit(":".join(kept)))
