"""Examining a project: every problem at once, or the exact thing that a warrant would cover."""

import glob
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from seqwarrant.governance.plans import readiness, stretches
from seqwarrant.governance.plans.code import workflow_digests
from seqwarrant.governance.plans.estimate import Estimate, estimate
from seqwarrant.governance.plans.inputs import bind
from seqwarrant.governance.plans.names import FASTA, OPEN, PANEL
from seqwarrant.governance.plans.normal import Normal
from seqwarrant.governance.plans.tools import open_fields
from seqwarrant.governance.plans.tools.offer import Offer
from seqwarrant.governance.privacy.concealment import conceal
from seqwarrant.governance.privacy.pseudonyms import Pseudonyms
from seqwarrant.governance.project import PLAN, POLICY, SHEET, WORK, Project
from seqwarrant.governance.refusal import Faulty, Refusal
from seqwarrant.governance.signing import decisions
from seqwarrant.governance.signing.policies import NO_APPROVERS
from seqwarrant.registry.resources import release_at
from seqwarrant.spec.errors import collecting
from seqwarrant.spec.findings import Findings
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.policy import Policy, site_policy
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.tool_plan import Asked, ToolPlan, read_plan
from seqwarrant.spec.warrant import Bound, Covers
from seqwarrant.steps.preflight.memory import Memory
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes

_FAULTY = "the plan, its policy or its inputs have problems"


@dataclass(frozen=True)
class Proposal:
    covers: Covers
    files: dict[str, Path]  # The private map from logical names to real paths.
    policies: decisions.Policies
    findings: Findings
    estimate: Estimate


def examine(project: Project, draft: Plan | None = None, *, to_run: bool = False) -> Proposal:
    """The project with its saved plan, or with `draft` in that plan's place.

    With `to_run`, what the models need of this machine or cluster counts too.
    """
    digest, sheet = project.digests, project.root.resolve() / SHEET if project.parent else None
    pseudonyms = Pseudonyms(project)
    with chdir((project.parent or project).root):
        try:
            return _examine(digest, pseudonyms, draft, to_run, sheet)
        finally:
            digest.save()


def _examine(
    digest: digests.Digests,
    pseudonyms: Pseudonyms,
    plan: Plan | ToolPlan | None,
    to_run: bool,
    sheet: Path | None,
) -> Proposal:
    problems: list[str] = []
    policies = _policies(problems)
    with collecting(problems):
        plan = plan or read_plan(PLAN)
    if plan is None:
        raise Faulty(_FAULTY, *problems)
    if isinstance(plan, ToolPlan):
        if problems:
            raise Faulty(_FAULTY, *problems)
        return examine_tools(Offer(Path.cwd(), plan, policies), digest, sheet and sheet.parents[1])
    if sheet:
        plan = plan.model_copy(update={"samples": str(sheet), "subset": None})
    normal = Normal(problems)
    normal.fill(plan, with_samples=bool(sheet) or not plan.standing)
    cards = normal.cards if to_run else []
    problems += [problem for card in cards for problem in readiness.problems(card)]
    denied = [
        _denial(where, key, message)
        for where, policy in policies.items()
        for key, message in decisions.denials(policy, plan, normal.data, normal.cards)
    ]
    names = {} if problems or denied else conceal(normal, pseudonyms, in_child=bool(sheet))
    if problems or denied:
        # Data that the policy keeps from this plan is not opened, even to look for problems.
        closed = any(key in ("input_folders", "folder_classes") for key, _ in denied)
        raise _refusal(denied, problems + ([] if closed else _preflight(plan, normal).problems))

    covers = _covers(normal, policies, digest, Path())
    findings = _findings(plan, normal, covers, names)
    notes = [note for card in cards for note in readiness.lacking_libraries(card)]
    findings = findings.model_copy(update={"notes": [*findings.notes, *dict.fromkeys(notes)]})
    cost = estimate(covers, findings)
    return _proposal(plan, normal, policies, covers, findings, cost)


def examine_tools(offer: Offer, digest: digests.Digests, child: Path | None = None) -> Proposal:
    """The template, or with `child` the run in that folder."""
    problems: list[str] = []
    normal, hours = offer.normal(problems), 0.0
    denied = [
        _denial(where, key, message)
        for where in offer.policies
        for key, message in (() if problems else offer.denials(where, normal.data))
    ]
    if problems or denied:
        raise _refusal(denied, problems)
    if child:
        asked = Asked.parse(read_json(child / open_fields.ASKED), str(open_fields.ASKED))
        if wrong := open_fields.problems(offer, asked.run, asked.uploads):
            raise Refusal("the run is outside the standing warrant", *(p.message for p in wrong))
        hours = open_fields.fill(normal, offer, asked, child).resources.cpu_hours
    covers = _covers(normal, offer.policies, digest, offer.root)
    findings = Findings(
        problems=[],
        notes=[],
        renamed={},
        reference_bases=0,
        bases=0,
        records={},
        scoring={},
        extra={},
    )
    cost = Estimate(alleles=0, call_shards=0, score_shards={}, cpu_hours=hours, disk_gb=0)
    return _proposal(offer.plan, normal, offer.policies, covers, findings, cost)


def _denial(where: str, key: str, message: str) -> tuple[str, str]:
    return key, f"{where} {message}. Change the plan, or have {key} changed by those who set it."


def _genome(workflow: dict[str, str], inputs: dict[str, Bound]) -> str:
    """Stands for the reference, as this code reads it."""
    return digests.of_value([workflow, inputs[FASTA].plain()])


def _covers(
    normal: Normal, policies: decisions.Policies, digest: digests.Digests, root: Path
) -> Covers:
    def bound(names: list[str]) -> dict[str, Bound]:
        with ThreadPoolExecutor() as pool:
            each = pool.map(lambda name: bind(name, normal.files[name], digest), names)
            return dict(zip(names, each, strict=True))

    inputs, workflow = bound(list(normal.files)), workflow_digests(root, digest)
    if FASTA in inputs:
        stretches.place(normal, _genome(workflow, inputs))
        inputs |= bound([name for name in normal.files if name not in inputs])
    return Covers(
        plan=normal.plan,
        samples=normal.samples,
        policy=policies[str(POLICY)].normal.plain(),
        inputs=inputs,
        workflow=workflow,
        releases={
            name: release
            for name, path in normal.files.items()
            if not name.startswith(OPEN) and (release := release_at(path))
        },
    )


def _proposal(
    plan: Plan | ToolPlan,
    normal: Normal,
    policies: decisions.Policies,
    covers: Covers,
    findings: Findings,
    cost: Estimate,
) -> Proposal:
    hours = max(cost.cpu_hours, plan.standing.cpu_hours if plan.standing else 0)
    denied = [
        (
            "budget",
            f"{where} allows {policy.budget.cpu_hours:g} CPU hours, and the plan needs about "
            f"{hours:.3g}. Narrow the plan, or have budget.cpu_hours raised.",
        )
        for where, policy in policies.items()
        if hours > policy.budget.cpu_hours
    ]
    if denied:
        raise _refusal(denied, [])
    # Data is read where the policy found it. A program keeps its place in its environment.
    data = set(normal.data)
    files = {n: p.resolve() if p in data else p.absolute() for n, p in normal.files.items()}
    return Proposal(covers, files, policies, findings, cost)


def _policies(problems: list[str]) -> dict[str, Policy]:
    policies = {}
    with collecting(problems):
        policies[str(POLICY)] = policy = Policy.read(POLICY)
        if not policy.approvers:
            problems.append(NO_APPROVERS)
    with collecting(problems):
        policies |= site_policy()
    return policies


def _refusal(denied: list[tuple[str, str]], problems: list[str]) -> Refusal:
    keys = ", ".join(sorted({key for key, _ in denied}))
    reason = f"the policy denies the plan ({keys})" if denied else _FAULTY
    kind = Faulty if problems else Refusal
    return kind(reason, *dict.fromkeys([*(message for _, message in denied), *problems]))


def _preflight(plan: Plan, normal: Normal, memory: Memory | None = None) -> Findings:
    from seqwarrant.steps.preflight.plan import preflight

    return preflight(plan, normal.readable, normal.regions, memory)


def _memory(normal: Normal, covers: Covers) -> Memory:
    bound = {path: covers.inputs[name].plain() for name, path in normal.files.items()}
    shared = digests.of_value([_genome(covers.workflow, covers.inputs), normal.regions])
    keys = {
        each.sample: digests.of_value([shared, each.plain(), str(path), bound[path]])
        for each in normal.readable
        for path in [typed_path(each.path)]
    }
    return Memory(WORK / "cache" / "inspections.json", keys)


def _as_written(plan: Plan, normal: Normal) -> list[object]:
    """What pre-flight's notes tell of, and the plan's digest leaves out."""
    rows = [(each.row, each.sample, each.vcf_sample) for each in normal.readable]
    written: list[object] = [plan.plain(), rows, *map(str, normal.data)]
    if plan.gwas:  # One note says that the panel's index is absent or old.
        panel = normal.files[PANEL].resolve()
        beside = panel.parent.glob(f"{glob.escape(panel.name)}*")
        written += sorted(digests.stamp(file) for file in beside if file.exists())
    return written


def _findings(plan: Plan, normal: Normal, covers: Covers, names: dict[str, str]) -> Findings:
    """Pre-flight, once: the same plan and bytes, written the same way, have the same findings."""
    key = digests.of_value([covers.digest, _as_written(plan, normal)])
    kept = WORK / "cache" / f"{key}.preflight.json"
    if kept.exists():
        return Findings.model_validate_json(kept.read_bytes())
    findings = _preflight(plan, normal, memory := _memory(normal, covers))
    memory.save()
    if findings.problems:
        raise Faulty("pre-flight found problems in the inputs", *findings.problems)
    renamed = {names.get(name, name): contigs for name, contigs in findings.renamed.items()}
    findings = findings.model_copy(update={"renamed": renamed})  # It enters the ledger.
    write_bytes(kept, findings.model_dump_json().encode())
    return findings
