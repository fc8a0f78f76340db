"""Each kind of ledger entry, as a sentence."""

import json
from collections import Counter
from collections.abc import Sequence

from seqwarrant.governance.record.ledger import Entry
from seqwarrant.spec.policy import Person
from seqwarrant.views.words import counted, some

MALFORMED = (AttributeError, LookupError, TypeError, ValueError)  # From reading an odd entry.
_ENVELOPE = ("format", "seq", "time", "user", "event", "prev", "hash")


def sentence(entry: Entry, jobs: Sequence[Entry]) -> str:
    """`jobs` are the submissions that it tells of. An entry of any other shape is shown raw."""
    try:
        text = _job(entry, jobs) if jobs else _signing(entry) or _run(entry) or _planner(entry)
    except MALFORMED:
        text = None
    facts = {key: value for key, value in entry.items() if key not in _ENVELOPE}
    return text or f"Event {entry.get('event', '(unnamed)')}: {json.dumps(facts)}"


def job_name(step: str, wildcards: dict[str, str]) -> str:
    return " ".join([step, *wildcards.values()])


def _names(authority: Entry) -> str:
    return some(str(Person(**person)) for person in authority["approvers"]) or "nobody"


def _signing(entry: Entry) -> str | None:
    match entry:
        case {"event": "founded", "authority": authority}:
            return f"The project was founded. Approvers: {_names(authority)}."
        case {"event": "requested", "requester": who, "plan": plan}:
            return f"{Person(**who)} requested approval of plan {plan[:12]}."
        case {"event": "approved", "approver": who, "requester": asker, "warrant": warrant}:
            approver, requester = Person(**who), Person(**asker)
            how = "as self-approval" if approver.is_same(requester) else f"for {requester}"
            return (
                f"{approver} approved plan {entry['plan'][:12]} {how}: "
                f"warrant {warrant[:16]}, valid until {entry['expires'][:10]}."
            )
        case {"event": "adopted", "approver": who, "authority": authority}:
            return f"{Person(**who)} signed a changed policy. Approvers: {_names(authority)}."
        case {"event": "revoked", "warrant": warrant}:
            by = f"by {Person(**entry['by'])}" if "by" in entry else "with no signature"
            return f"Warrant {warrant[:16]} was revoked {by}."
        case {"event": "released", "releaser": who, "release": release}:
            return f"{Person(**who)} released the results: release {release[:16]}."
        case {"event": "refused", "action": action, "reason": reason}:
            return f"Refused ({action}): {reason}."
    return None


def _run(entry: Entry) -> str | None:
    match entry:
        case {"event": "started", "warrant": warrant, "jobs": jobs, "executor": executor}:
            pilot = f", a pilot of {some(entry['pilot'])}," if entry.get("pilot") else ""
            return (
                f"A run of {counted(jobs, 'job')}{pilot} started under warrant {warrant[:16]} "
                f"({executor}, seqwarrant {entry['version']})."
            )
        case {"event": "ended", "outcome": outcome, "unfinished": left}:
            unfinished = f", with {counted(len(left), 'job')} unfinished" * bool(left)
            return f"The run ended: {outcome}{unfinished}."
        case {"event": "reused", "entries": entries}:
            return f"The outputs of {counted(len(entries), 'earlier job')} were reused."
        case {"event": "set_aside", "files": files, "to": folder}:
            why = ", ".join(f"{n:,} {reason}" for reason, n in Counter(files.values()).items())
            return f"Set aside {counted(len(files), 'result')} in {folder}: {why}."
        case {"event": "filled", "path": path, "entry_point": entry_point}:
            return f"{entry_point} filled in the standing warrant, for the child run {path}."
        case {"event": "child", "path": path, "outputs": outputs} if outputs:
            return f"The child run {path} gave {some(outputs)}, at head {entry['head'][:12]}."
        case {"event": "child", "path": path, "head": head}:
            return f"The child run {path} stood at head {head[:12]}."
        case {"event": "forwarded", "path": path, "server": server, "url": url}:
            return f"The inputs of {path} left the site for the server {server}, at {url}."
        case {"event": "returned", "path": path, "remote": remote, "results": results}:
            return f"The results of {path} came back from the remote run {remote}: {results[:12]}."
        case {"event": "torn", "size": size}:
            return f"A torn last line of {counted(size, 'byte')} was moved to audit/torn/."
    return None


def _job(entry: Entry, jobs: Sequence[Entry]) -> str | None:
    name = some(job_name(job["step"], job["wildcards"]) for job in jobs)
    match entry:
        case {"event": "submitted", "attempt": attempt, "command": command}:
            return f"Submitted {name}{f' (attempt {attempt})' * (attempt > 1)}: {command}"
        case {"event": "queued", "id": scheduler_id}:
            return f"Queued {name} as scheduler job {scheduler_id}."
        case {"event": "finished", "outputs": outputs}:
            return f"Finished {name}, which made {some(outputs)}."
        case {"event": "failed", "reason": reason}:
            whose = "The first's" if jobs[1:] else "Its"
            return f"Failed {name}: {reason}. {whose} log is {jobs[0]['log']}."
    return None


def _planner(entry: Entry) -> str | None:
    match entry:
        case {"event": "asked", "model": model, "request": request}:
            return f"The planner ({model}) was given request {request[:16]}."
        case {"event": "acted", "action": action, "ok": ok}:
            return f"The agent called {action}{'' if ok else ', which did not succeed'}."
        case {"event": "searched", "names": names, "addresses": addresses}:
            return f"The agent sent {names} to {some(addresses)}."
        case {"event": "proposed", "plan": plan}:
            return f"The agent drafted plan {plan[:12]}."
        case {"event": "hypothesised", "model": model, "outputs": outputs}:
            return f"The agent ({model}) wrote {some(outputs)}."
    return None
