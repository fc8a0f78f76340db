"""Puts requests to a real model through `seqwarrant ask`, and counts what comes out right.

python -m benchmarks.planner MODEL [--api-base URL] [--set tuning|held-out]
"""

import argparse
import io
import json
import re
import statistics
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import yaml

from seqwarrant.cli.main import main as seqwarrant
from seqwarrant.genome.synthetic import simulate
from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import PLAN, SHEET, Project
from seqwarrant.governance.signing.policies import as_written
from seqwarrant.governance.signing.ssh import new_key
from seqwarrant.registry import weights
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.routing import Chosen, Need, Question, route
from seqwarrant.runner.projects.demo import MODEL
from seqwarrant.runner.projects.scaffold import create
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.policy import Endpoint, Person

SETS = ("tuning", "held-out")
OUTCOMES = ("plan", "question", "refusal")
# The demo's synthetic data, under names that people would type.
GENES = {"DEMO1": "CFTR", "DEMO2": "SCN1A", "DEMO3": "MYBPC3", "DEMO4": "ATM"}
SAMPLES = {"P01": "A", "P02": "B", "proband": "A"}
START = """\
purpose: Evaluate the planner
data_class: research
samples: config/samples.tsv
reference: {fasta: data/genome.fa, genes: data/genes.gtf}
annotate:
  - {name: population, vcf: data/population.vcf.gz, fields: [ID, AF]}
"""


def new_project(folder: Path, endpoint: Endpoint) -> Project:
    approver = Person(name="ada", key=new_key(folder / "key").read_text())
    project = create(folder, [approver], [], endpoint=endpoint)
    planted, genes = simulate(folder), folder / "data/genes.gtf"
    for old, new in GENES.items():
        genes.write_text(genes.read_text().replace(old, new))
    for name, source in SAMPLES.items():
        sites = (site for site in planted if source in site.carriers)
        (folder / f"data/{name}.vcf").write_text(
            '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="GT">\n'
            f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{name}\n"
            + "".join(f"{s.chrom}\t{s.pos}\t.\t{s.ref}\t{s.alt}\t.\t.\t.\tGT\t0/1\n" for s in sites)
        )
    (folder / SHEET).write_text("sample\tvcf\n" + "".join(f"{s}\tdata/{s}.vcf\n" for s in SAMPLES))
    (folder / PLAN).write_text(START)
    return project


def command(*arguments: str) -> dict:
    """In this process, so that litellm is imported once."""
    printed, argv = io.StringIO(), patch("sys.argv", ["seqwarrant", *arguments, "--json"])
    with argv, redirect_stdout(printed), redirect_stderr(io.StringIO()), suppress(SystemExit):
        seqwarrant()
    return json.loads(printed.getvalue())


def expected(project: Project, case: dict) -> tuple[str, dict]:
    """The outcome, and what else must hold. It follows the registry as cards are added."""
    if "refuse" in case:
        return "refusal", {"reason": case["refuse"]}
    need = Need(**{key: case.get(key) for key in ("task", "tissue", "model")})
    routed = route(need, as_written(project))
    if isinstance(routed, Question):
        return "question", {"choices": routed.choices}
    if not isinstance(routed, Chosen):
        return "refusal", {"reason": "no_model", "text": routed.reason}
    if "unknown" in case:
        return "question", {"unknown": True}
    if not weights.is_installed(routed.card):  # Some are gigabytes. The choice is still judged.
        return "refusal", {"missing": routed.card.name}
    only = {"genes": sorted(case.get("genes", [])), "max_frequency": case.get("max_frequency")}
    score = {"model": routed.card.name, **routed.parameters, "consequences": None, **only}
    return "plan", {"scores": [score], "samples": sorted(case.get("samples", [])), "regions": None}


def observed(case: dict, reply: dict) -> dict:
    plan = Plan.read(PLAN)
    scores = [
        {"model": entry.model, **entry.parameters, **entry.only.plain()}
        | {"genes": sorted(gene.upper() for gene in entry.only.genes or ())}
        for entry in plan.score
    ]
    return reply | {
        "scores": scores,
        "missing": next(iter(re.findall(r"models fetch ([\w-]+)", reply.get("text", ""))), None),
        "samples": sorted(plan.subset or ()),
        "regions": plan.regions,
        "unknown": "unknown" in case and case["unknown"] in reply.get("text", ""),
    }


def evaluate(name: str) -> int:
    """Prints each request's verdict and the shares. Returns the number of invalid plans."""
    verdicts: dict[str, list[bool]] = {outcome: [] for outcome in OUTCOMES}
    seconds, invalid = [], 0
    for case in yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text()):
        PLAN.write_text(START)
        outcome, facts = expected(Project(), case)
        started = time.perf_counter()
        reply = command("ask", case["request"])
        seconds.append(time.perf_counter() - started)
        got, written = observed(case, reply), PLAN.read_text() != START
        invalid += written and not (reply.get("outcome") == "plan" and is_valid())
        wrong = {k: got.get(k) for k, v in {"outcome": outcome, **facts}.items() if got.get(k) != v}
        verdicts[outcome].append(not wrong)
        detail = f"  -> {wrong | {'text': reply.get('text') or reply['problems']}}" if wrong else ""
        print("wrong" if wrong else "right", case["request"] + detail, flush=True)
    verdicts["all"] = [verdict for outcome in OUTCOMES for verdict in verdicts[outcome]]
    shares = (f"{k} {sum(v)}/{len(v)} ({sum(v) / len(v):.0%})" for k, v in verdicts.items() if v)
    print(f"\n{name}: {', '.join(shares)}")
    print(f"invalid plans written: {invalid}; median {statistics.median(seconds):.1f} s\n")
    return invalid


def is_valid() -> bool:
    try:
        examine(Project())
    except UserError:
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.planner", description=__doc__)
    parser.add_argument("model", help="as litellm names it")
    parser.add_argument("--api-base")
    parser.add_argument("--set", choices=SETS, help="default: both")
    arguments = parser.parse_args()
    weights.fetch(model_card(MODEL))
    endpoint = Endpoint(model=arguments.model, api_base=arguments.api_base or None)
    with TemporaryDirectory() as scratch, chdir(new_project(Path(scratch), endpoint).root):
        invalid = sum(map(evaluate, [arguments.set] if arguments.set else SETS))
    sys.exit(bool(invalid))


if __name__ == "__main__":
    main()
