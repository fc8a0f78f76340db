"""What someone who can write to a project could do to its ledger."""

from seqwarrant.governance.record.ledger import Ledger


def lines(lab):
    return (lab / "audit/ledger.jsonl").read_bytes().splitlines(keepends=True)


def keep(lab, kept):
    (lab / "audit/ledger.jsonl").write_bytes(b"".join(kept))


def rechain(lab, entries):
    """Write these entries with a chain that is unbroken."""
    keep(lab, [])
    facts = [{k: v for k, v in e.items() if k not in ("seq", "prev", "hash")} for e in entries]
    Ledger(lab / "audit/ledger.jsonl").extend(facts)
