"""Every command and every route, in a small study and a large one. It stops if one is left out."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import typer.main
import yaml

from benchmarks import routes, watching
from benchmarks.measure import SNAKEMAKE, Row, require_timed, run
from benchmarks.study import GENE, SITES, Study, plan, ready_panels, write_inputs, write_reference
from seqwarrant.cli.app import make_app
from tests.builders.language_model import Scripted
from tests.builders.project import Lab

SIZES = {"small": (2, 2000), "large": (1000, 1_000_000)}  # Samples, and the genome's variants.


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    write_reference(scratch)
    small, large = (Study(Lab(scratch / name), *size) for name, size in SIZES.items())
    served = []
    for study in (small, large):
        with closing(Scripted()) as model:
            write_inputs(study)
            _prepare(study, model)
            _run(study)
            _read(study, model)
            served.append(routes.seconds(study, model))
            watching.watch(study)
        if study is small:
            _small_only(small, data)
            require_timed(_commands(typer.main.get_command(make_app(None))), _typed(small))
    for label, seconds in small.seconds.items():
        more = f"{large.seconds[label]:.2f}" if label in large.seconds else ""
        yield Row("commands", {"Command": label, "Small, s": f"{seconds:.2f}", "Large, s": more})
    for route in served[0]:
        few, many = (f"{seconds[route] * 1000:,.0f}" for seconds in served)
        yield Row("routes", {"Route": f"`{route}`", "Small, ms": few, "Large, ms": many})


def _commands(group: object, prefix: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        is_group = hasattr(command, "commands")
        yield from _commands(command, f"{name} ") if is_group else [prefix + name]


def _typed(study: Study) -> list[str]:
    return [" ".join(shown.split()[:words]) for shown in study.typed for words in (1, 2)]


def _prepare(study: Study, model: Scripted) -> None:
    lab, time = study.lab, study.time
    people = ["--approver", "ada=ada.pub", "--requester", "bob=bob.pub"]
    planner = ["--planner", f"openai/scripted={model.url}", "--planner-is-local"]
    time("init --samples", "samples", "project", *people, *planner, cwd=lab.home)
    time("models fetch --from", lab.home / "weights.bin", "dice")
    time("resources fetch --from", lab.home / SITES, "clinvar-20250907")
    for kind, name in (("models", "dice"), ("resources", "clinvar-20250907")):
        time(f"{kind} list")
        time(f"{kind} show", name)
    (lab / "config/config.yaml").write_text(yaml.safe_dump(plan(study)))
    ready_panels(study)
    time("check", note="the first time")
    time("check", note="again")
    time("plan --purpose", "Time every command")
    time("doctor")
    time("request", "--key", lab.home / "bob")
    signed = ["--key", lab.home / "ada", "--yes"]
    time("approve", *signed)
    time("revoke", *signed)
    study.do("approve", *signed)


def _run(study: Study) -> None:
    run(SNAKEMAKE, study.env, study.lab.root)
    for label, options in {
        "`snakemake`, with nothing to do": [],
        "`snakemake -n`": ["-n"],
        "`snakemake --report`": ["--report", study.lab.home / "report.html"],
    }.items():
        study.seconds[label] = run([*SNAKEMAKE, *options], study.env, study.lab.root).wall


def _read(study: Study, model: Scripted) -> None:
    lab, time = study.lab, study.time
    for command in ("status", "log", "methods", "results"):
        time(command)
    time("results --gene", GENE)
    time("results --region", "chr1:1-5000000")
    time("results --sample", "genome")
    time("results --variant", variant := routes.scored_variant(study))
    time("results --model dice --min-score 0.1")
    time("results --max-frequency 0.01")
    time("results --consequence", "missense_variant")
    time("results --tsv", note="every row")
    time("results --draw", lab.home / "a.svg", "--variant", variant, note="a variant's tracks")
    time("results --draw", lab.home / "b.svg", "--figure", "comparison", note="a comparison")
    time("twin", "genome")
    time("trace", "results/variants.tsv")
    time("verify")
    time("release", "--key", lab.home / "ada", "--yes", "--accept-flags")
    time("export", lab.home / "record.zip")
    time("export --with-results", lab.home / "results.zip")
    model.script[:] = routes.SCRIPT
    time("ask", routes.QUESTION, note="a query")
    time("mcp", note="from start to end")


def _small_only(study: Study, data: Path) -> None:
    """Other suites time these at scale, or they take no input."""
    folder, time = study.lab.home, study.time
    files = ["-I", folder / "samples/S1.vcf.gz", "-O", folder / "out.vcf"]
    time("score -D 50", *files, "-R", study.fasta, "-A", study.genes, "--model", "ci-spliceai")
    time("annotate", *files, "--source", f"kg={folder / SITES}:AF")
    case = min((data / "pgx/cases").rglob("*.vcf*"))
    time("pgx", "-I", case, "-O", folder / "pgx.tsv", "--definitions", data / "pgx/definitions")
    time("demo", cwd=folder)
    time("--help")
