from seqwarrant.governance.project import Project
from tests.builders.entries import again, submit


def events(lab, *options):
    return [line["event"] for line in lab.cli("log", "--json", *options).ok().json["lines"]]


def test_log_folds_jobs_and_filters(finished):
    assert events(finished) == ["founded", "approved", "started", "jobs", "ended"]
    assert events(finished, "--jobs") == [entry["event"] for entry in finished.ledger()]
    assert events(finished, "--sample", "A", "--step", "genotypes") == ["submitted", "finished"]
    assert events(finished, "--person", "ada") == ["approved"]
    assert events(finished, "--last", "2") == ["jobs", "ended"]
    approval, end = finished.ledger("approved")[0], finished.ledger("ended")[0]
    assert events(finished, "--warrant", approval["warrant"][:8]) == events(finished)[1:]
    assert events(finished, "--until", end["time"][:10]) == events(finished)
    assert events(finished, "--until", approval["time"])[-1] == "approved"
    assert events(finished, "--since", "2999-01-01") == []
    assert "Annotate: pop: ID, AF" in finished.cli("log", "--event", "approved", "--plans").text
    assert "Event " not in finished.cli("log", "--jobs").ok().text
    assert "--since 'May' is not a time" in finished.cli("log", "--since", "May").text


def test_log_reads_past_odd_entries_and_a_broken_chain(finished):
    odd = [{"event": "new", "x": 1}, {"event": "approved", "warrant": 3}, {"event": "finished"}]
    refusal = {"event": "refused", "action": "run", "reason": "\x1b[2J"}
    Project(finished.root).ledger.extend([*odd, refusal])
    finished.replace("audit/ledger.jsonl", '"event":"started"', '"event":"stopped"')
    outcome = finished.cli("log")
    assert outcome.code == 1
    for words in ('Event new: {"x": 1}', "Event approved", "Event finished", "\\x1b[2J", "BROKEN"):
        assert words in outcome.text
    assert "entry 3 was altered" in finished.cli("log", "--json").json["faults"][0]


def test_jobs_that_fail_together_share_a_line(finished):
    ledger = again(finished, {"A": 0, "B": 0, "": 3})
    jobs = [submit(finished, ledger, step) for step in ("merge", "identity", "join")]
    for job, reason in zip(jobs, ("no head", "no head", "no memory"), strict=True):
        ledger.append("failed", job=job["seq"], reason=reason)
    text = finished.cli("log").ok().text
    assert "Failed merge, identity: no head. The first's log is logs/merge.log." in text
    assert "Failed join: no memory. Its log" in text
    assert events(finished, "--event", "failed") == ["failed"] * 3
