"""A pilot: the approved plan's steps on some of its samples, under the same warrant."""

import re

from seqwarrant.governance.record.history import History
from seqwarrant.governance.refusal import Refusal
from seqwarrant.spec.warrant import Covers


def chosen(typed: str, covers: Covers, history: History) -> tuple[str, ...]:
    """In the plan's order. A pilot of every sample is the plan itself, and so names none."""
    names = set(re.findall(r"[^\s,'\"[\]]+", typed))  # It may be written as a YAML list.
    known = [row["sample"] for row in covers.samples]
    if not names or names - set(known):
        raise Refusal(
            "the pilot is not of the plan's samples",
            f"pilot={typed!r} must name samples of the plan, joined by commas. {_offer(covers)}",
        )
    if len(names) == len(known):
        return ()
    if history.complete and history.run and history.run["plan"] == covers.digest:
        raise Refusal(
            "a pilot would replace the whole plan's results",
            "The plan has run to its end. For one sample, use `seqwarrant results --sample NAME`.",
        )
    return tuple(name for name in known if name in names)


def _offer(covers: Covers) -> str:
    if covers.plan.get("standing"):
        return "A standing plan has none of its own."
    some = f"Choose from: {', '.join(row['sample'] for row in covers.samples[:20])}."
    if covers.plan["data_class"] == "patient":
        return f"{some} `seqwarrant whois NAME` gives a sample's pseudonym."
    return some
