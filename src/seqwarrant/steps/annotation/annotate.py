"""Adding sources' fields, and consequences, to a VCF or a table of alleles."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import ALLELE, refuse_wrong_ref
from seqwarrant.genome.consequences import with_consequences
from seqwarrant.genome.contigs import check_same_build, differing
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.large_tables import write_table
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field, Vcf, is_parquet, read_alleles
from seqwarrant.genome.vcf_writing import copy_with_info, escaped, per_record
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Source
from seqwarrant.steps.annotation import consequences
from seqwarrant.steps.annotation.sites import typed
from seqwarrant.steps.annotation.store import Store
from seqwarrant.steps.outputs import VCFS, check_format, check_places

_FIELDS = "seqwarrant.fields"
_TABLE_ROWS = 500_000
_NOWHERE = pl.lit("")  # A contig that no source and no gene is on.


def annotate(
    *,
    variants: Path,
    out: Path,
    sources: Sequence[Source],
    reference: Path | None = None,
    genes: Path | None = None,
    store: Path | None = None,
) -> None:
    """A VCF is copied with INFO fields added. A table has a row for each distinct allele."""
    check_format(out)
    check_places([out], [variants, reference, genes, *(Path(source.vcf) for source in sources)])
    to_vcf = out.name.endswith(VCFS)
    vcf = None if is_parquet(variants) else Vcf(variants)
    if to_vcf and vcf is None:
        raise UserError(f"{variants} is a table, with no records to copy. Write .tsv or .parquet.")
    annotator = _Annotator(vcf, sources, reference, genes, store)
    if to_vcf and vcf:
        fields = [*annotator.fields, *([consequences.FIELD] if genes else [])]
        copy_with_info(vcf, out, fields, lambda records: annotator.info(vcf, records))
    else:
        write_table(annotator.table(variants), out, {_FIELDS: json.dumps(annotator.fields)})


def table_fields(table: Path) -> list[Field]:
    """What the sources say of the columns that `annotate` wrote to a parquet file."""
    return [Field(*field) for field in json.loads(pl.read_parquet_metadata(table)[_FIELDS])]


def info_text(field: Field) -> pl.Expr:
    """A source's value is INFO text already, but for the semicolons between IDs."""
    column = pl.col(field.key)
    return escaped(column, keep="%=,| ") if field.type == "String" else column


class _Annotator:
    def __init__(
        self,
        vcf: Vcf | None,
        sources: Sequence[Source],
        reference: Path | None,
        genes: Path | None,
        spare: Path | None,
    ) -> None:
        self._reference = Reference(reference) if reference else None
        if vcf and self._reference:
            vcf.require_shared_contig(self._reference)
        self._genes = read_genes(genes, self._reference) if genes and self._reference else None
        self._stores: list[tuple[Store, dict[str, str], list[str]]] = []
        self.fields: list[Field] = []
        for source in sources:
            sites = Vcf(Path(source.vcf))
            foreign = []
            if vcf and not reference:
                check_same_build(sites.contigs, sites.path, vcf.contigs, str(vcf.path))
                foreign = [name for name, _, _ in differing(vcf.contigs, sites.contigs)]
            store = Store(sites, source.fields, self._reference, spare)
            columns = dict(zip(source.fields, source.columns, strict=True))
            self._stores.append((store, columns, foreign))
            self.fields += [field._replace(key=columns[field.key]) for field in store.fields]

    def table(self, variants: Path) -> Iterator[pl.DataFrame]:
        alleles = self._checked(read_alleles(variants, self._reference), variants)
        alleles = alleles.select(*ALLELE, "named").unique(maintain_order=True)
        for start in range(0, len(alleles) or 1, _TABLE_ROWS):
            part = self._with_values(alleles.slice(start, _TABLE_ROWS))
            part = self._with_consequences(part.with_columns(map(typed, self.fields)))
            yield part.with_columns(chrom="named").drop("named")

    def info(self, vcf: Vcf, records: pl.DataFrame) -> pl.DataFrame:
        """`record`, and the INFO text of each field."""
        records = records.select("record", *ALLELE[:4], "info")
        alleles = self._checked(vcf.alleles(records, self._reference), vcf.path)
        alleles = self._with_values(alleles.select("record", "allele", "spelled", *ALLELE))
        alleles = alleles.with_columns(map(info_text, self.fields))
        parts = [_by_record(alleles, records, self.fields)] if self.fields else []
        if self._genes is not None:
            found = self._with_consequences(alleles.select("record", "spelled", *ALLELE))
            entries = found.select("record", entry=consequences.info_entry("spelled"))
            joined = pl.col("entry").str.join(",").alias(consequences.FIELD.key)
            parts.append(entries.group_by("record").agg(joined))
        return pl.concat(parts, how="align") if len(parts) > 1 else parts[0]

    def _checked(self, alleles: pl.DataFrame, file: Path) -> pl.DataFrame:
        """Another build's mitochondrion must match nothing here: it keeps its name in `named`."""
        if self._reference:
            refuse_wrong_ref(alleles, self._reference, file)
        placed = pl.when(pl.col("problem").is_null()).then("chrom").otherwise(_NOWHERE)
        return alleles.with_columns(named="chrom", chrom=placed)

    def _with_values(self, alleles: pl.DataFrame) -> pl.DataFrame:
        for store, columns, foreign in self._stores:
            chrom = pl.when(pl.col("chrom").is_in(foreign)).then(_NOWHERE).otherwise("chrom")
            sought = alleles.with_columns(chrom=chrom) if foreign else alleles
            alleles = alleles.hstack(store.values(sought).rename(columns))
        return alleles

    def _with_consequences(self, alleles: pl.DataFrame) -> pl.DataFrame:
        if self._genes is None or self._reference is None:
            return alleles
        found = with_consequences(alleles, self._genes, self._reference)
        # Nothing is known of a contig that the reference lacks: it is not intergenic.
        known = pl.col("chrom").is_in(list(self._reference.lengths))
        return found.with_columns(pl.when(known).then(pl.col("consequence", "impact")))


def _by_record(alleles: pl.DataFrame, records: pl.DataFrame, fields: list[Field]) -> pl.DataFrame:
    """Each record's values from those of its alleles."""
    flags = [field.key for field in fields if field.type == "Flag"]
    paired = [field.key for field in fields if field.number == "R"]
    alleles = alleles.with_columns(
        *(pl.col(key).str.extract(",(.*)") for key in paired),
        *(pl.col(key).str.extract("^([^,]*)").alias(f"REF/{key}") for key in paired),
    )
    values = per_record(alleles, records, [field.key for field in fields])
    if paired:
        refs = alleles.group_by("record").agg(pl.col("^REF/.*$").drop_nulls().first())
        values = values.join(refs, "record")
    return values.with_columns(
        *(pl.col(key).str.contains("true") for key in flags),
        *((pl.col(f"REF/{key}") + "," + pl.col(key)).alias(key) for key in paired),
    )
