"""The data dictionary: each column of the joined table, with its evidence layer and source."""

from collections.abc import Sequence

import polars as pl

from seqwarrant.genome.vcf import Field
from seqwarrant.spec.layout import Layout

_CALLS, _DATABASE, _SCORES = "observed calls", "database annotation", "derived scores"
_ALLELE = {
    "chrom": "Contig, as the reference names it",
    "pos": "First position of the trimmed, left-aligned allele, counted from 1",
    "ref": "Reference bases",
    "alt": "Alternate bases, or a symbolic allele",
    "end": "Last position of the reference bases, or of a symbolic allele",
}
_GENE = {
    "gene": "Symbol of a gene whose span the allele overlaps; empty if there is none",
    "gene_id": "That gene's identifier",
    "transcript": "MANE Select, else the canonical, the longest coding or the longest transcript",
    "consequence": "Sequence Ontology terms for that transcript, the most severe first",
    "impact": "Class of the most severe term: high, moderate, low or modifier",
    "protein_change": "Change to that transcript's protein, such as L324Q",
}
_AFAR = "For an allele in no gene, the gene that its score is for; otherwise empty"


def describe(layout: Layout, fields: Sequence[Sequence[Field]]) -> pl.DataFrame:
    """In the table's order. `fields` holds those of each of the layout's sources."""
    order = ", then ".join([*layout.rank.by, "position"])
    rows: list[tuple[str, str, str, str | None]] = [
        ("rank", "ranking", "plan", f"Place in the order by {order}"),
        *((name, _CALLS, "samples", text) for name, text in _ALLELE.items()),
        *((name, _DATABASE, "genes", text) for name, text in _GENE.items()),
        ("carriers", _CALLS, "samples", "Samples that carry the allele, joined with commas"),
    ]
    for source, its_fields in zip(layout.sources, fields, strict=True):
        rows += [(field.key, _DATABASE, source, field.description or None) for field in its_fields]
    for scorer in layout.scores:
        status = "scored, or the reason that there is no score"
        meaning = f"{scorer.description.rstrip('. ')}. {scorer.direction}"
        rows.append((scorer.column, _SCORES, scorer.model, meaning))
        rows.append((f"{scorer.name}_status", _SCORES, scorer.model, status))
        rows.append((f"{scorer.name}_gene", _SCORES, scorer.model, _AFAR))
    reasons = [f"impact is {impact}" for impact in layout.rank.impacts]
    reasons += [f"{s.column} is {s.condition}" for s in layout.scores if s.cuts]
    rows.append(("flagged", "ranking", "plan", f"True if {', or '.join(reasons) or 'never'}"))
    schema = dict.fromkeys(["column", "layer", "source", "description"], pl.String)
    return pl.DataFrame(rows, schema, orient="row")
