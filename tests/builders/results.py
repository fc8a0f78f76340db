"""The files that the views read: a joined table, its dictionary, counts and a warrant."""

import json

import polars as pl

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.genome.vcf import Field
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.layout import Layout, Scorer
from seqwarrant.spec.plan import Plan
from seqwarrant.steps.cohort.counts import Counts
from seqwarrant.steps.cohort.dictionary import describe

ADA = {"name": "Ada", "key": "ssh-ed25519 AAAAadaa"}
BEN = {"name": "Ben", "key": "ssh-ed25519 AAAAbenb"}
_PLAN = {
    "purpose": "Find variants",
    "data_class": "research",
    "samples": "samples",
    "reference": {"fasta": "fasta", "genes": "genes"},
    "annotate": [{"name": "kg", "vcf": "kg", "fields": ["ID", "AF"]}],
    "score": [{"model": "ci-spliceai", "name": "ci"}],
}
_TYPES = {
    **SCHEMA,
    "rank": pl.Int32,
    "kg_AF": pl.Float64,
    "flagged": pl.Boolean,
}


def row(pos, gene="G1", **given):
    return {
        "chrom": "chr1",
        "pos": pos,
        "ref": "A",
        "alt": "T",
        "end": pos,
        "carriers": "s",
        "gene": gene,
        "gene_id": gene,
        "consequence": "intron_variant",
        "impact": "modifier",
        "ci_score": 0.01,
        "ci_status": "scored",
        "flagged": False,
        **given,
    }


def counts(sample="s", **given):
    zeros = dict.fromkeys(Counts.model_fields, 0)
    return Counts(**zeros | {"sample": sample, "left_out": {}} | given)


def results(folder, rows, samples=None, plan=(), warrant=(), types=()):
    """The arguments of `summary`. `plan`, `warrant` and `types` replace some of the defaults."""
    plan = Plan.model_validate(_PLAN | dict(plan))
    scorers = [Scorer.of(s.name, model_card(s.model), plan.rank) for s in plan.score]
    columns = describe(
        Layout(sources=[s.name for s in plan.annotate], scores=scorers, rank=plan.rank),
        [[Field(key, "A", "String", "") for key in s.columns] for s in plan.annotate],
    )
    columns.write_csv(folder / "dictionary.tsv", separator="\t")
    types = {scorer.column: pl.Float64 for scorer in scorers} | dict(types)
    schema = {name: (_TYPES | types).get(name, pl.String) for name in columns["column"]}
    ranked = [each | {"rank": rank} for rank, each in enumerate(rows, 1)]
    pl.DataFrame(ranked, schema).write_parquet(folder / "variants.parquet")
    samples = samples or [counts()]
    for sample in samples:
        (folder / f"{sample.sample}.json").write_text(sample.model_dump_json())
    covers = {
        "plan": plan.plain(),
        "samples": [
            {"sample": s.sample, "reads": None, "sex": None, "platform": None} for s in samples
        ],
        "policy": {},
        "inputs": {name: {"size": 1, "sha256": "0" * 64} for name in ("fasta", "genes", "kg")},
        "workflow": {},
    }
    signed = {
        "digest": "d" * 64,
        "covers": covers,
        "pins": {},
        "follows": "",
        "request": None,
        "requester": BEN,
        "approver": ADA,
        "yes": False,
        "time": "2026-03-01T12:00:00+02:00",
        "expires": "2026-04-01T10:00:00Z",
    }
    (folder / "warrant.json").write_text(json.dumps(signed | dict(warrant)))
    return {
        "variants": folder / "variants.parquet",
        "dictionary": folder / "dictionary.tsv",
        "counts": [folder / f"{sample.sample}.json" for sample in samples],
        "warrant": folder / "warrant.json",
        "out": folder / "summary.html",
    }
