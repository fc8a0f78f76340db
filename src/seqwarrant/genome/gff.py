"""GTF and GFF3, in GENCODE's, Ensembl's, RefSeq's and UCSC's styles."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import polars as pl

from seqwarrant.genome import large_text
from seqwarrant.genome.large_tables import spool

_COLUMNS = ["chrom", "source", "type", "start", "end", "score", "strand", "phase", "attributes"]
_GROUP_LINES = 300_000
_PARTS = ["exon", "CDS", "stop_codon"]
_IS_PART = pl.col("type").is_in(_PARTS)
_IS_GENE = pl.col("type").str.contains("gene(_segment)?$")
# One id can stand on both X and Y.
_GENE = ["chrom", "strand", "gene_key"]
_TRANSCRIPT = [*_GENE, "transcript_key"]


def read(path: Path) -> pl.DataFrame:
    """Every gene, with its MANE Select, canonical, longest coding or longest transcript."""
    with TemporaryDirectory() as scratch:
        features = spool(_features(path), Path(scratch, "features"))
        # A few contigs at a time: GENCODE has millions of lines.
        sizes = features.group_by("chrom").len().sort("chrom").collect()
        if sizes.is_empty():
            raise ValueError("no line describes a gene or an exon")
        groups = sizes.group_by(pl.col("len").cum_sum() // _GROUP_LINES).agg("chrom")["chrom"]
        return pl.concat(
            _assembled(features.filter(pl.col("chrom").is_in(contigs)).collect())
            for contigs in groups.to_list()
        )


def _assembled(features: pl.DataFrame) -> pl.DataFrame:
    if features["gff3"].any():
        features = _with_ancestors(features)
    else:
        features = features.with_columns(gene_key="gene_id", transcript_key="transcript")
    features = features.drop_nulls("gene_key")
    genes = _genes(features)
    exons, coding = _exons_and_coding(features, genes)
    every = _listed(exons.unique([*_GENE, "start", "end"]), _GENE, "all_exon", "start", "end")
    return genes.join(_chosen(features, exons, coding), _GENE).join(every, _GENE)


def _attribute(*keys: str) -> pl.Expr:
    """The first of these that a line has, written `key "value"` or `key=value`."""
    # Capturing a group would take twice as long as finding the whole match and trimming it.
    found = (
        pl.col("attributes")
        .str.extract(rf'(?:^|;) *{key}(?:=| +)(?:"[^"]*"|[^;]*)', 0)
        .str.strip_chars_start("; ")
        .str.slice(len(key) + 1)
        for key in keys
    )
    return pl.coalesce(value.str.strip_chars('" ').replace("", None) for value in found)


def _features(path: Path) -> Iterator[pl.DataFrame]:
    attributes = pl.col("attributes")
    for block in large_text.blocks(path, looks_whole=lambda line: line.count(b'"') % 2 == 0):
        block, sequences, _ = block.partition(b"##FASTA")
        lines = large_text.cells(block, _COLUMNS)
        lines = lines.filter(~pl.col("chrom").str.contains(r"^(track|browser)\b|^\s*$|^#"))
        if len(short := lines.filter(attributes.is_null())):
            raise ValueError(f"the line that starts {short['chrom'][0][:40]!r} is too short")
        lines = lines.with_columns(
            pl.col("chrom", "type", "start", "end", "strand").str.strip_chars()
        )
        lines = lines.with_columns(large_text.positions(lines[name]) for name in ("start", "end"))
        if len(unplaced := lines.filter(pl.col("start").is_null() | pl.col("end").is_null())):
            raise ValueError(
                f"a line on {unplaced['chrom'][0][:40]!r} has no whole number as its start or end"
            )
        yield lines.filter(
            pl.col("strand").is_in(["+", "-"]), ~pl.col("type").str.contains("UTR|utr|start_codon")
        ).select(
            "chrom",
            "type",
            "strand",
            "start",
            "end",
            pl.col("phase").cast(pl.Int32, strict=False),
            gff3=attributes.str.contains('^(?:[^"]*;)? *(?:ID|Parent)='),
            id=_attribute("ID"),
            parent=_attribute("Parent"),
            gene_id=_attribute("gene_id"),
            transcript=_attribute("transcript_id"),
            symbol=_attribute("gene_name", "gene"),
            name=pl.when(_IS_GENE).then(_attribute("Name")),
            biotype=_attribute("gene_type", "gene_biotype", "biotype"),
            preference=pl.when(attributes.str.contains("MANE[_ ]Select"))
            .then(2)
            .otherwise(attributes.str.contains("Ensembl_canonical|RefSeq[_ ]Select").cast(pl.Int8)),
        )
        if sequences:
            return


def _with_ancestors(features: pl.DataFrame) -> pl.DataFrame:
    """GFF3 names only parents: a part's parent is its transcript, and the root is its gene."""
    features = features.with_columns(pl.col("parent").str.split(",")).explode("parent")
    links = features.filter(~_IS_PART).drop_nulls(["id", "parent"]).unique("id", keep="first")
    key = pl.when(_IS_PART).then("parent").otherwise("id")
    features = features.with_columns(transcript_key=key, gene_key=key)
    for _ in range(2):  # A mature miRNA is a gene's grandchild.
        features = features.with_columns(pl.col("gene_key").replace(links["id"], links["parent"]))
    return features.filter((_IS_PART | _IS_GENE).any().over("gene_key"))


def _first(column: str) -> pl.Expr:
    """The gene's own line has the say, and its other lines after it."""
    return pl.col(column).sort_by(~_IS_GENE, maintain_order=True).drop_nulls().first()


def _genes(features: pl.DataFrame) -> pl.DataFrame:
    gene_id = pl.coalesce("gene_id", pl.col("gene_key").str.replace("^gene[:-]", ""))
    return (
        features.group_by(_GENE)
        .agg(
            pl.col("start").min(),
            pl.col("end").max(),
            *map(_first, ["gene_id", "symbol", "name", "biotype"]),
        )
        .with_columns(
            gene_id=gene_id,
            gene=pl.coalesce("symbol", "name", gene_id).map_elements(unquote, pl.String),
        )
    )


def _exons_and_coding(
    features: pl.DataFrame, genes: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    columns = [*_TRANSCRIPT, "start", "end"]
    parts = features.filter(_IS_PART).with_columns(
        pl.col("transcript_key").fill_null(pl.col("gene_key"))
    )
    # A GTF leaves the stop codon out of the CDS, and a GFF3 may list it twice: join what touches.
    apart = pl.col("start") > pl.col("end").cum_max().shift(fill_value=-1) + 1
    is_cds = pl.col("type") == "CDS"
    coding = (
        parts.filter(pl.col("type") != "exon", is_cds.any().over(_TRANSCRIPT))
        .sort("start")
        .with_columns(run=(apart | is_cds & is_cds.shift()).cum_sum().over(_TRANSCRIPT))
        .group_by(*_TRANSCRIPT, "run")
        .agg(pl.col("start").min(), pl.col("end").max())
        .select(columns)
    )
    exons = parts.filter(type="exon").select(columns).unique()
    exons = pl.concat([exons, coding.join(exons, _TRANSCRIPT, "anti")])
    bare = genes.join(exons, _GENE, "anti").with_columns(transcript_key="gene_key")
    return pl.concat([exons, bare.select(columns)]), _phased(coding, parts.filter(is_cds))


def _phased(coding: pl.DataFrame, stated: pl.DataFrame) -> pl.DataFrame:
    """Phases follow from the first, which is not 0 where the CDS's start is unknown."""
    along = pl.when(pl.col("strand") == "+").then("start").otherwise(-pl.col("start"))
    first = stated.group_by(_TRANSCRIPT).agg(pl.col("phase").sort_by(along).first().fill_null(0))
    length = pl.col("end") - pl.col("start") + 1
    before = (length.cum_sum() - length).over(_TRANSCRIPT)
    coding = coding.join(first, _TRANSCRIPT).sort(along)
    return coding.with_columns((pl.col("phase") - before) % 3)


def _listed(parts: pl.DataFrame, by: list[str], prefix: str, *columns: str) -> pl.DataFrame:
    lists = (pl.col(column).alias(f"{prefix}_{column}s") for column in columns)
    return parts.sort("start", "end").group_by(by).agg(lists)


def _chosen(features: pl.DataFrame, exons: pl.DataFrame, coding: pl.DataFrame) -> pl.DataFrame:
    named = features.group_by(_TRANSCRIPT).agg(
        pl.col("preference").max(), pl.col("transcript").drop_nulls().first()
    )
    lengths = [
        pl.col(f"{part}_ends").list.sum()
        - pl.col(f"{part}_starts").list.sum()
        + pl.col(f"{part}_ends").list.len()
        for part in ("cds", "exon")
    ]
    key = pl.col("transcript_key").str.replace("^(transcript:|rna-)", "")
    return (
        _listed(exons, _TRANSCRIPT, "exon", "start", "end")
        .join(_listed(coding, _TRANSCRIPT, "cds", "start", "end", "phase"), _TRANSCRIPT, "left")
        .join(named, _TRANSCRIPT, "left")
        .with_columns(
            pl.col("^cds_.*$").fill_null([]),
            pl.col("preference").fill_null(0),
            pl.col("transcript").fill_null(key),
        )
        .sort("preference", *lengths, "transcript", descending=[True, True, True, False])
        .unique(_GENE, keep="first")
    )
