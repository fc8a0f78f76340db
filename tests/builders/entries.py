"""Ledger entries of runs that never happened, modelled on a finished project's own."""

from seqwarrant.governance.project import Project


def again(lab, pending):
    """Records the start of another run, and gives the ledger."""
    ledger = Project(lab.root).ledger
    ledger.append(**facts(lab.ledger("started")[-1]) | {"pending": pending})
    return ledger


def facts(entry):
    return {k: v for k, v in entry.items() if k not in ("seq", "prev", "hash", "time")}


def submit(lab, ledger, like, **changes):
    job = next(job for job in lab.ledger("submitted") if job["step"] == like)
    return ledger.append(**facts(job) | changes)


def finish(ledger, job, inputs=None):
    outputs = dict.fromkeys(job["outputs"], "f" * 64)
    ledger.append(
        "finished", job=job["seq"], warrant=job["warrant"], inputs=inputs or {}, outputs=outputs
    )
