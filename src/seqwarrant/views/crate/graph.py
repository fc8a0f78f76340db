"""A record in the words of the Workflow Run RO-Crate profile, as flattened JSON-LD."""

import json
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from seqwarrant.governance.plans.names import weights_name
from seqwarrant.governance.record.history import History
from seqwarrant.governance.record.ledger import Entry, now
from seqwarrant.spec.policy import Person
from seqwarrant.spec.warrant import Release, Warrant
from seqwarrant.storage import digests
from seqwarrant.views.crate.contents import METADATA, PAGE, Known, Record
from seqwarrant.views.provenance.software import covered_card
from seqwarrant.views.record.events import job_name
from seqwarrant.views.record.releases import releases
from seqwarrant.views.record.verdict import INCOMPLETE

Ref = dict[str, str]
_RO_CRATE = "https://w3id.org/ro/crate/1.1"
_WORKFLOW_CRATE = "https://w3id.org/workflowhub/workflow-ro-crate/1.0"
_PROFILES = {
    "https://w3id.org/ro/wfrun/process/0.5": "Process Run Crate",
    "https://w3id.org/ro/wfrun/workflow/0.5": "Workflow Run Crate",
    _WORKFLOW_CRATE: "Workflow RO-Crate",
}
# RO-Crate 1.1 lacks this term, which is all that is needed of the profile's own context.
_TERMS = {"sha256": "https://w3id.org/ro/terms/workflow-run#sha256"}
_STATUS = {"completed": "Completed", "failed": "Failed", "refused": "Failed"}


def describe(top: Record, crate: Path, altered: Iterable[str]) -> dict[str, Any]:
    """`crate` already holds the embedded files. `altered` names workflow files that it cannot."""
    assert top.warrant
    graph, records = _Graph(crate), list(top.family())
    for record in records:
        graph.files(record)
    graph.file(
        PAGE, Known(digests.of_file(crate / PAGE)), "A view of the record. It is not signed."
    )
    for name in altered:
        graph.entities[graph.refs[name]["@id"]]["description"] = (
            "Left out: the exporter no longer had the version that the warrant covers."
        )
    workflow = graph.workflow(top)
    actions = [action for record in records for action in graph.actions(record, workflow)]
    root = graph.add(
        "./",
        "Dataset",
        name=top.warrant.covers.plan["purpose"],
        description="The signed record of a seqwarrant run, for research use. "
        "`seqwarrant verify` checks it. Files that are left out are given by their digests.",
        datePublished=now().isoformat(timespec="seconds"),
        license="No licence is granted by this export. Ask the plan's approver.",
        conformsTo=[graph.add(uri, "CreativeWork", name=name) for uri, name in _PROFILES.items()],
        mainEntity=workflow,
        mentions=actions,
        hasPart=[*graph.refs.values()],
    )
    graph.add(
        METADATA,
        "CreativeWork",
        about=root,
        conformsTo=[{"@id": _RO_CRATE}, {"@id": _WORKFLOW_CRATE}],
    )
    return {
        "@context": [f"{_RO_CRATE}/context", _TERMS],
        "@graph": [*graph.entities.values()][::-1],
    }


def _local(name: str) -> str:
    return f"#{quote(name)}"


class _Graph:
    def __init__(self, crate: Path) -> None:
        self._crate = crate
        self.entities: dict[str, dict[str, Any]] = {}
        self.refs: dict[str, Ref] = {}  # Of files, by their path in the export.

    def add(self, identifier: str, kind: str, /, **facts: Any) -> Ref:
        said = {key: value for key, value in facts.items() if value not in (None, [])}
        self.entities[identifier] = {"@id": identifier, "@type": kind, **said}
        return {"@id": identifier}

    def file(self, path: str, known: Known, description: str | None = None) -> None:
        """One that is left out has a local identifier, so no reader looks for it."""
        embedded = (self._crate / path).is_file()
        size = (self._crate / path).stat().st_size if embedded else known.size
        self.refs[path] = self.add(
            quote(path) if embedded else _local(path),
            "File",
            name=path,
            description=description,
            sha256=known.sha256,
            contentSize=None if size is None else str(size),
        )

    def files(self, record: Record) -> None:
        for path, known in record.files.items():
            here = record.project.root / path
            sized = path.startswith("results/") and here.is_file()
            self.file(
                record.prefix + path, Known(known.sha256, here.stat().st_size) if sized else known
            )
        for path in record.signed_files():
            copy = self._crate / record.prefix / path
            self.file(record.prefix + path, Known(digests.of_file(copy)))

    def workflow(self, record: Record) -> Ref:
        names = ["workflow/Snakefile", *(n for n in record.workflow if n.startswith("project/"))]
        main = self.refs[next((n for n in names if (self._crate / n).is_file()), names[0])]
        self.entities[main["@id"]] |= {
            "@type": ["File", "SoftwareSourceCode", "ComputationalWorkflow"],
            "programmingLanguage": self.add(
                "https://w3id.org/workflowhub/workflow-ro-crate#snakemake",
                "ComputerLanguage",
                name="Snakemake",
                url={"@id": "https://snakemake.readthedocs.io"},
            ),
            "input": [self._parameter(path, PurePosixPath(path).name) for path in record.inputs],
            "output": [self._parameter(path, path) for path in record.project.history.results],
        }
        return main

    def _parameter(self, path: str, name: str) -> Ref:
        file = self.refs[path]
        parameter = self.add(
            _local(f"parameter/{name}"), "FormalParameter", name=name, additionalType="File"
        )
        self.entities[file["@id"]]["exampleOfWork"] = parameter
        return parameter

    def _person(self, person: Person) -> Ref:
        key = person.fingerprint
        return self.add(_local(f"person/{key}"), "Person", name=person.name, identifier=key)

    def _model(self, record: Record, warrant: Warrant, score: dict[str, Any]) -> Ref:
        """Only a card that the warrant covers speaks for the model."""
        name = score["model"]
        facts: dict[str, Any] = {}
        if card := covered_card(name, warrant.covers):
            facts = {"version": card.version, "license": card.licence.url}
            if copy := self.refs.get(f"registry/models/{name}.yaml"):
                facts["subjectOf"] = copy
        weights = [path for path in record.inputs if path.endswith(f"/{weights_name(name)}")]
        return self.add(
            _local(f"{record.prefix}model/{score['name']}"),
            "SoftwareApplication",
            name=name,
            description=json.dumps(score),
            softwareRequirements=[self.refs[record.prefix + path] for path in weights],
            **facts,
        )

    def actions(self, record: Record, workflow: Ref) -> list[Ref]:
        """The last run, its approval, the releases, and the jobs behind the present files."""
        if not (warrant := record.warrant):
            return []
        history, entries = record.project.history, record.project.ledger.entries()
        ends = [entry["time"] for entry in entries if entry["event"] == "ended"]
        status = _STATUS.get(history.outcome or "")
        models = [self._model(record, warrant, s) for s in warrant.covers.plan.get("score", ())]
        run = self.add(
            _local(f"{record.prefix}run"),
            "CreateAction",
            name=warrant.covers.plan["purpose"],
            description=INCOMPLETE if history.complete is False else None,
            instrument=workflow,
            agent=self._person(warrant.requester),
            startTime=history.run and history.run["time"],
            endTime=ends[-1] if history.outcome else None,
            actionStatus=status and f"http://schema.org/{status}ActionStatus",
            object=[self.refs[record.prefix + path] for path in record.inputs],
            result=[self.refs[record.prefix + path] for path in history.results],
        )
        signed = [self._signing(record, "AuthorizeAction", warrant.approver, warrant, run)]
        for release in releases(record.project):
            signed.append(self._signing(record, "EndorseAction", release.releaser, release, None))
        return [run, *signed, *models, *self._jobs(record, history, entries)]

    def _signing(
        self, record: Record, kind: str, who: Person, document: Warrant | Release, run: Ref | None
    ) -> Ref:
        return self.add(
            _local(f"{record.prefix}{kind}/{document.follows}"),
            kind,
            name=type(document).__name__,
            description=document.meaning,
            agent=self._person(who),
            endTime=document.time.isoformat(timespec="seconds"),
            object=run,
        )

    def _jobs(self, record: Record, history: History, entries: list[Entry]) -> Iterable[Ref]:
        vouching, version = {entry["seq"] for entry in history.made.values()}, ""
        submitted: dict[int, tuple[Entry, str]] = {}
        for end in entries:
            if end["event"] == "started":
                version = end["version"]
            elif end["event"] == "submitted":
                submitted[end["seq"]] = end, version
            elif end["event"] == "finished" and end["seq"] in vouching:
                yield self._job(record, end, *submitted[end["job"]])

    def _job(self, record: Record, end: Entry, job: Entry, version: str) -> Ref:
        packages = [
            self.add(_local(f"package/{n}/{v}"), "SoftwareApplication", name=n, version=v)
            for n, v in job["environment"].items()
        ]
        step = self.add(
            _local(f"step/{job['step']}/{digests.of_value([version, packages])[:12]}"),
            "SoftwareApplication",
            name=f"seqwarrant {job['step']}",
            version=version,
            softwareRequirements=packages,
        )
        return self.add(
            _local(f"{record.prefix}job/{job['seq']}"),
            "CreateAction",
            name=job_name(job["step"], job["wildcards"]),
            description=job["command"],
            instrument=step,
            startTime=job["time"],
            endTime=end["time"],
            object=[self._used(record, *file) for file in end["inputs"].items()],
            result=[self._used(record, *file) for file in end["outputs"].items()],
        )

    def _used(self, record: Record, path: str, sha256: str) -> Ref:
        if path in record.inputs or record.files.get(path) == Known(sha256):
            return self.refs[record.prefix + path]
        return self.add(
            _local(f"earlier/{sha256}"),
            "CreativeWork",
            name=record.prefix + path,
            description="A version that has since been replaced.",
            identifier=sha256,
        )
