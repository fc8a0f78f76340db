"""A study's inputs at one size, and a stopwatch for the commands that are typed in it."""

import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import synthetic
from benchmarks.measure import ROOT, SEQWARRANT, run
from seqwarrant.genome.vcf_writing import write_vcf
from seqwarrant.registry import weights
from seqwarrant.registry.cards import model_card
from seqwarrant.steps.calling.imported import import_vcf
from seqwarrant.steps.cohort.genotypes import genotypes
from seqwarrant.storage.locations import home
from tests.builders.project import Lab

GENE = "G1"  # The one that CI-SpliceAI scores.
SITES = "clinvar_20250907.vcf.gz"  # The name under which `resources fetch` takes a copy.
_PANEL, _POOL = 100, 3000  # Variants.
# A panel's two jobs move their outputs from ready/: starting 2,000 would take ten minutes.
_READY_JOBS = f"""
shell.prefix('''set -eo pipefail; seqwarrant() {{{{ made=; for word; do
    if [ -f "ready/$word" ]; then mv "ready/$word"* "${{{{word%/*}}}}"; made=1; fi
done; [ $made ] || {sys.executable} -m seqwarrant "$@"; }}}}; ''')
"""


@dataclass
class Study:
    """One genome and some panels. `lab.home` has the data, the keys and a SEQWARRANT_HOME."""

    lab: Lab
    samples: int
    variants: int  # The genome's, and as many sites.
    seconds: dict[str, float] = field(default_factory=dict)  # By label.
    typed: list[str] = field(default_factory=list)

    @property
    def fasta(self) -> Path:
        return self.lab.home.parent / "ref.fa"

    @property
    def genes(self) -> Path:
        return self.lab.home.parent / "genes.gtf"

    @property
    def genome(self) -> Path:
        return self.lab.home / "samples/genome.vcf.gz"

    @property
    def env(self) -> dict[str, str]:
        return {"SEQWARRANT_HOME": str(self.lab.home / "home")}

    def do(self, *arguments: object, cwd: Path | None = None) -> float:
        return run([*SEQWARRANT, *arguments], self.env, cwd or self.lab.root).wall

    def time(self, shown: str, *more: object, note: str = "", cwd: Path | None = None) -> None:
        """`more` are the arguments that the label leaves out."""
        self.seconds[f"`{shown}`{note and f', {note}'}"] = self.do(*shown.split(), *more, cwd=cwd)
        self.typed.append(shown)


def write_reference(scratch: Path) -> None:
    synthetic.write_genome(scratch / "ref.fa")
    synthetic.write_genes(scratch / "genes.gtf", 1)


def write_inputs(study: Study) -> None:
    folder = study.lab.home
    study.genome.parent.mkdir(parents=True)
    synthetic.write_sites(folder / SITES, study.fasta, study.variants)
    synthetic.write_calls(study.genome, study.fasta, study.variants, study.variants)
    pool, random = next(synthetic.variants(study.fasta, 10**6)), np.random.default_rng(5)
    for number in range(1, study.samples):
        rows = pool[np.sort(random.choice(_POOL, _PANEL, replace=False))]
        fixed = {"qual": "50", "filter": "PASS", "info": ".", "format": "GT"}
        rows = rows.select("chrom", "pos", pl.lit(".").alias("id"), "ref", "alt").with_columns(
            **{name: pl.lit(text) for name, text in fixed.items()},
            sample=random.choice(["0/1", "1/1"], _PANEL),
        )
        write_vcf(study.genome.with_name(f"S{number}.vcf.gz"), [], [f"S{number}"], [rows])
    for name in ("ada", "bob"):
        run(["ssh-keygen", "-t", "ed25519", "-N", "", "-f", folder / name])
    installed = weights.fetch(model_card("ci-spliceai"))
    shutil.copytree(installed, folder / "home" / installed.relative_to(home()))
    shutil.copytree(ROOT / "benchmarks/site_model", folder / "home/models/dice")
    (folder / "weights.bin").write_bytes(random.bytes(200 * study.variants))


def plan(study: Study) -> dict[str, object]:
    return {
        "purpose": "Time the commands",
        "data_class": "research",
        "samples": "config/samples.tsv",
        "reference": {"fasta": str(study.fasta), "genes": str(study.genes)},
        "annotate": [{"name": "kg", "vcf": str(study.lab.home / SITES), "fields": ["ID", "AF"]}],
        "score": [{"model": "dice"}, {"model": "ci-spliceai", "only": {"genes": [GENE]}}],
        "compare": ["dice", "ci-spliceai"],
    }


def ready_panels(study: Study) -> None:
    """The real steps make each panel's files, in this process."""
    calls, tables = study.lab / "ready/results/calls", study.lab / "ready/work/genotypes"
    calls.mkdir(parents=True)
    tables.mkdir(parents=True)
    for vcf in study.genome.parent.glob("S*.vcf.gz"):
        name = vcf.name.partition(".")[0]
        both = {"reference": study.fasta, "sample": name}
        import_vcf(vcf=vcf, out=calls / vcf.name, **both)
        counts = calls / f"{name}.counts.json"
        genotypes(calls=calls / vcf.name, out=tables / f"{name}.parquet", counts=counts, **both)
    study.lab.append("Snakefile", _READY_JOBS)
