"""`snakemake --lint`, in a project: the rules are written from a plan."""

import sys
import tempfile
from pathlib import Path

from seqwarrant.registry.cards import model_card
from seqwarrant.registry.weights import fetch
from seqwarrant.runner.projects.demo import MODEL, demo_project
from seqwarrant.runner.projects.launcher import jobs_to_run, snakemake

fetch(model_card(MODEL))
with tempfile.TemporaryDirectory() as folder:
    assert "score" in jobs_to_run(demo_project(Path(folder)).root)
    done = snakemake(Path(folder), "--lint")
print(done.stdout)
sys.exit(done.returncode)
