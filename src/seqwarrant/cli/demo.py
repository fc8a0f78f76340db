import os
from contextlib import chdir
from pathlib import Path
from typing import Annotated

from typer import Argument

from seqwarrant.cli.output import print_table
from seqwarrant.spec.errors import UserError


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="A new or empty folder.")] = Path(
        "demo"
    ),
) -> None:
    """Make a small synthetic project, approve it with a throw-away key, run it and verify it."""
    import polars as pl

    from seqwarrant.cli.approve import approve
    from seqwarrant.cli.verify import verify
    from seqwarrant.registry import weights
    from seqwarrant.registry.cards import model_card
    from seqwarrant.runner.projects.demo import KEY, MODEL, demo_project
    from seqwarrant.runner.projects.launcher import snakemake

    cores = ("--cores", str(min(os.cpu_count() or 1, 4)))
    _heading(f"Making {folder}: a synthetic genome, and simulated reads for two samples")
    print("The data is synthetic. The workflow and the CI-SpliceAI weights are real.", flush=True)
    weights.fetch(model_card(MODEL))
    with chdir(demo_project(folder).root):
        _heading("snakemake, before anyone has approved the plan")
        _, refused, said = snakemake(Path(), *cores).stdout.partition("seqwarrant refused")
        if not refused:
            raise UserError(f"The gate did not refuse. Run snakemake in {folder} to see why.")
        print(refused + said.partition("\n\n")[0])

        _heading(f"seqwarrant approve --key {KEY} --yes")
        approve(KEY, yes=True)

        _heading(f"snakemake {' '.join(cores)}")
        print("Calling, annotating and scoring. This takes under a minute.", flush=True)
        if (run := snakemake(Path(), *cores)).returncode:
            raise UserError(f"The run failed:\n{run.stdout}")
        columns = ["chrom", "pos", "ref", "alt", "gene", "consequence", "protein_change"]
        columns += ["carriers", f"{MODEL}_score"]
        top = pl.read_parquet("results/variants.parquet", columns=columns).head(6)
        print_table(columns, top.cast(pl.String).fill_null("").rows())

        _heading("seqwarrant verify")
        verify()
    print(f"\nOpen {folder / 'results/summary.html'}. All variants are in results/variants.tsv.")


def _heading(text: str) -> None:
    print(f"\n== {text}", flush=True)
