"""What the gate and the ledger add to a run."""

import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SEQWARRANT, SNAKEMAKE, Row, Usage, run
from seqwarrant.governance.project import PLAN, SHEET, Project
from seqwarrant.runner.projects.demo import KEY, demo_project

# Each job only creates its outputs, so that nothing hides what the head process costs.
EMPTY_JOBS = """
shell.prefix('''seqwarrant() {{ for word; do case $word in work/*|results/*)
    [ -e $word ] || : >$word; case $word in *.vcf.gz) : >>$word.tbi;; *.fa) : >>$word.fai;;
    results/twins/*.json) : >>${{word%json}}html;; esac
esac; done; }}; ''')
"""
# It keeps the speed-ups that come with the gate, which would otherwise hide its cost.
NO_GATE = """
from pathlib import Path
from seqwarrant.runner.frozen import samples
from seqwarrant.runner.wiring import cohorts, hooks
from seqwarrant.storage.garbage import collect_seldom
collect_seldom()
onstart: cohorts.shorten_records(workflow.persistence)
hooks.install = lambda _: samples.FrozenPlan.model_validate_json(Path("frozen.json").read_text())
"""


def cohort(folder: Path, samples: int, snakefile: str = "") -> Path:
    """The demo's project, with each sample a copy of its sites VCF, and no model."""
    demo_project(folder)
    rows = ["sample\tvcf\n"]
    for number in range(samples):
        shutil.copy(folder / "data/population.vcf.gz", folder / f"data/{number}.vcf.gz")
        rows.append(f"S{number}\tdata/{number}.vcf.gz\n")
    (folder / SHEET).write_text("".join(rows))
    (folder / PLAN).write_text((folder / PLAN).read_text().partition("score:")[0])
    with (folder / "Snakefile").open("a") as file:
        file.write(snakefile)
    return folder


def without_gate(project: Path) -> Usage:
    copy = project.with_name(f"{project.name}-ungated")
    shutil.copytree(project, copy, symlinks=True)
    shutil.copy(next((copy / "work/plans").iterdir()), copy / "frozen.json")
    made = [path for path in (copy / "work").iterdir() if path.name not in ("inputs", "cache")]
    for path in [*made, copy / "results", copy / "logs", copy / ".snakemake"]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    (copy / "Snakefile").write_text(NO_GATE + (copy / "Snakefile").read_text())
    return run(SNAKEMAKE, cwd=copy)


def sample_jobs(project: Path) -> Iterator[list[str]]:
    """The arguments of one sample's jobs."""
    for entry in Project(project).ledger.entries():
        if entry["event"] == "submitted" and entry["wildcards"].get("sample") == "S0":
            yield shlex.split(entry["command"].partition(" 2>&1")[0])[1:]


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    projects = [cohort(scratch / "small", 10), cohort(scratch / "large", 1000, EMPTY_JOBS)]
    for project in projects:
        run([*SEQWARRANT, "approve", "--key", KEY, "--yes"], cwd=project)
    gated = [run(SNAKEMAKE, cwd=project).cpu for project in projects]
    plain = [without_gate(project).cpu for project in projects]
    labels = ["10 samples", "1,000 samples, jobs that do nothing", "1,000 samples, derived"]
    # Real jobs would take 20 minutes, and their noise would hide the difference.
    jobs = sum(run([*SEQWARRANT, *step], cwd=projects[0]).cpu for step in sample_jobs(projects[0]))
    gated.append(gated[1] + 1000 * jobs)
    plain.append(plain[1] + 1000 * jobs)
    for label, ours, theirs in zip(labels, gated, plain, strict=True):
        cells = {"DAG": label, "CPU s without": f"{theirs:.1f}", "CPU s with": f"{ours:.1f}"}
        yield Row("gate", cells | {"More": f"{ours / theirs - 1:.1%}"})
