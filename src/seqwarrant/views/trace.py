"""From a result back to the jobs, inputs, plan and people behind it."""

import os
from pathlib import Path
from typing import Any

from seqwarrant.governance.history import History
from seqwarrant.governance.inputs import LINKS
from seqwarrant.governance.ledger import Entry
from seqwarrant.governance.project import Project
from seqwarrant.governance.signed import opened, stored
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Warrant


class TracedJob(Frozen):
    entry: int
    step: str
    wildcards: dict[str, str]
    command: str
    environment: dict[str, str]
    version: str  # seqwarrant's.
    scheduler_id: str | None
    finished: str
    warrant: str
    log: str


class TracedWarrant(Frozen):
    sha256: str
    plan: str
    purpose: str
    requester: str
    approver: str
    time: str
    request: str | None  # The keyed digest of the words from which the planner drafted it.


class Trace(Frozen):
    file: str
    sha256: str
    intact: bool  # The file is still what the ledger recorded.
    written_by: str | None  # The language model, for a hypothesis.
    jobs: list[TracedJob]  # From the one that made the file back to the first.
    inputs: dict[str, str]  # SHA-256 by logical name.
    warrants: list[TracedWarrant]


def trace(project: Project, path: str) -> Trace:
    file = os.path.relpath((project.root / path).resolve(), project.root.resolve())
    entries, history = project.ledger.entries(), History()
    sources: dict[int, list[Entry]] = {}  # What vouched for each job's inputs when it ended.
    about: dict[int, dict[str, Any]] = {}
    version = ""
    for entry in entries:
        match entry["event"]:
            case "started":
                version = entry["version"]
            case "submitted":
                about[entry["seq"]] = entry | {"version": version, "scheduler_id": None}
            case "queued":
                for job in entry["jobs"]:
                    about[job]["scheduler_id"] = entry["id"]
            case "finished" | "hypothesised":
                sources[entry["seq"]] = [
                    history.made[p] for p in entry["inputs"] if p in history.made
                ]
        history.take(entry)
    if file not in history.made:
        raise UserError(f"{path} has no warrant: no recorded job made it. Name a file in results/.")

    made = history.made[file]
    behind, pending = {}, [made]
    while pending:
        if (entry := pending.pop())["seq"] not in behind:
            behind[entry["seq"]] = entry
            pending += sources[entry["seq"]]
    ends = [behind[seq] for seq in sorted(behind, reverse=True) if "job" in behind[seq]]
    taken = TracedJob.model_fields.keys()
    return Trace(
        file=file,
        sha256=made["outputs"][file],
        intact=(project.root / file).is_file()
        and project.digests(project.root / file) == made["outputs"][file],
        written_by=made.get("model"),
        jobs=[
            TracedJob(
                **{key: value for key, value in about[end["job"]].items() if key in taken},
                entry=end["seq"],
                finished=end["time"],
            )
            for end in ends
        ],
        inputs={
            Path(link).name: digest
            for end in reversed(ends)
            for link, digest in end["inputs"].items()
            if Path(link).is_relative_to(LINKS)
        },
        warrants=[
            _warrant(project, sha256) for sha256 in dict.fromkeys(end["warrant"] for end in ends)
        ],
    )


def _warrant(project: Project, sha256: str) -> TracedWarrant:
    warrant = opened(stored(project, Warrant, sha256), Warrant)
    proposals = (
        entry for entry in reversed(project.ledger.entries()) if entry["event"] == "proposed"
    )
    return TracedWarrant(
        sha256=sha256,
        plan=warrant.digest,
        purpose=warrant.covers.plan["purpose"],
        requester=str(warrant.requester),
        approver=str(warrant.approver),
        time=warrant.time.isoformat(timespec="seconds"),
        request=next(
            (entry["request"] for entry in proposals if entry["plan"] == warrant.digest), None
        ),
    )
