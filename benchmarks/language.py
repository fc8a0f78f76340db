"""ESM-2 beside a plain loop over transformers: one masked pass for each allele."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.measure import Row
from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.consequences import with_consequences
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.transcripts import Transcript
from seqwarrant.genome.vcf import read_alleles
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.weights import fetch
from seqwarrant.steps.scoring.score import score

ISOLATED, BASES = 24, 18


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    import torch
    from transformers import AutoTokenizer, EsmForMaskedLM

    torch.set_num_threads(1)
    folder, card = data / "hg002-grch38", model_card("esm2")
    weights, reference = fetch(card), Reference(folder / "ref.fa.gz")
    model = EsmForMaskedLM.from_pretrained(weights, use_kernels=False).requires_grad_(False)
    tokenizer = AutoTokenizer.from_pretrained(weights)
    genes = read_genes(folder / "genes.gtf.gz", reference)
    genes.write_parquet(scratch / "genes.parquet")

    def missense(alleles: pl.DataFrame) -> pl.DataFrame:
        found = with_consequences(alleles.select(ALLELE), genes, reference)
        single = pl.col("protein_change").str.contains(r"^\D\d+\D$")
        return found.filter(single, pl.col("consequence").str.contains("missense"))

    def plainly(row: dict) -> float:
        gene = genes.filter(gene_id=row["gene_id"]).row(0, named=True)
        protein, change = Transcript(gene, reference).protein(), row["protein_change"]
        at = int(change[1:-1]) - 1
        first = max(0, min(at - card.context // 2, len(protein) - card.context))
        text = f"{protein[first:at]}<mask>{protein[at + 1 : first + card.context]}"
        logs = model(**tokenizer(text, return_tensors="pt")).logits[0, at - first + 1]
        old, new = tokenizer.convert_tokens_to_ids([change[0], change[-1]])
        return float(logs[new] - logs[old])

    known = missense(read_alleles(folder / "clinvar.vcf.gz", reference))
    isolated = known.gather_every(len(known) // ISOLATED).head(ISOLATED)
    chrom, start = isolated.row(0)[:2]
    bases = enumerate(reference.fetch(chrom, start, start + BASES), start + 1)
    snvs = [(chrom, pos, ref, alt, pos) for pos, ref in bases for alt in "ACGT" if alt != ref]
    stretch = missense(pl.DataFrame(snvs, known.select(ALLELE).schema, orient="row"))
    for work, found in (
        (f"{len(isolated)} isolated missense SNVs", isolated),
        (f"all {len(stretch)} missense SNVs of {BASES} bases", stretch),
    ):
        found.select(ALLELE).write_parquet(scratch / "in.parquet")
        started = time.process_time()
        expected = pl.Series([plainly(row) for row in found.iter_rows(named=True)])
        between = time.process_time()
        score(
            card=card,
            parameters=card.resolve({}, card.name),
            weights=weights,
            variants=scratch / "in.parquet",
            reference=folder / "ref.fa.gz",
            genes=scratch / "genes.parquet",
            out=scratch / "out.parquet",
        )
        theirs, ours = between - started, time.process_time() - between
        scores = pl.read_parquet(scratch / "out.parquet")
        values = found.join(scores, [*ALLELE, "gene_id"], maintain_order="left")["value"]
        if not ((values - expected).abs() < 1e-4).all(ignore_nulls=False):
            sys.exit(f"ESM-2's scores differ from the plain loop's, for {work}.")
        cells = {
            "Model": "ESM-2 (8M)",
            "Work": work,
            "Maker's loop, CPU s": f"{theirs:.1f}",
            "seqwarrant, CPU s": f"{ours:.1f}",
            "Times as fast": f"{theirs / ours:.1f}",
        }
        yield Row("models", cells)
