"""A standing warrant signs a template. Each run under it gets a warrant derived from that one.

A derived warrant bears no signature of its own. It holds the signed one, and is good only if it
differs from that in nothing but the open fields.
"""

from collections.abc import Iterator

from seqwarrant.governance.plans.names import OPEN
from seqwarrant.governance.record.history import History
from seqwarrant.governance.signing.store import opened
from seqwarrant.spec.plan import Terms
from seqwarrant.spec.warrant import Covers, Signed, Warrant
from seqwarrant.storage.digests import canonical


def terms(covers: Covers) -> Terms | None:
    given = covers.plan.get("standing")
    shared = {key: given.get(key) for key in Terms.model_fields} if given else None
    return Terms.parse(shared, "the signed plan") if shared else None


def is_template(covers: Covers) -> bool:
    return bool(covers.plan.get("standing")) and not covers.samples


def filler(covers: Covers) -> str:
    """The command that fills a template."""
    return f"seqwarrant {covers.plan['standing']['entry_points'][0]}"


def template_of(covers: Covers) -> Covers:
    """With its open fields emptied."""
    fixed = {name: bound for name, bound in covers.inputs.items() if not name.startswith(OPEN)}
    return Covers(**(covers.plain() | {"samples": [], "inputs": fixed}))


def derived(standing: Signed, covers: Covers) -> Signed:
    """The same bytes for the same run, so that a run which is filled twice is counted once."""
    filled = {"digest": covers.digest, "covers": covers, "standing": standing}
    warrant = opened(standing, Warrant).model_copy(update=filled)
    return Signed(text=canonical(warrant.plain()).decode(), signature="")


def derivation_faults(signed: Signed, warrant: Warrant, standing: Signed) -> Iterator[str]:
    template = opened(standing, Warrant)
    if not is_template(template.covers) or template.standing:
        yield "The warrant is derived from one that is no standing warrant."
    elif template_of(warrant.covers).digest != template.digest or len(warrant.covers.samples) != 1:
        yield "The run is not the standing warrant's template with one sample filled in."
    elif derived(standing, warrant.covers).text != signed.text:
        yield "The warrant says more than the standing warrant that it is derived from."


def overdrafts(
    standing: Terms, history: History, entry_point: str, cpu_hours: float
) -> Iterator[str]:
    """Why the warrant in force does not stretch to one more run."""
    if entry_point not in standing.entry_points:
        yield f"The standing warrant does not let `{entry_point}` fill it."
    if history.runs_filled >= standing.runs:
        yield f"The standing warrant's {standing.runs:,} runs are used up."
    if history.hours_filled + cpu_hours > standing.cpu_hours:
        yield (
            f"The standing warrant has {standing.cpu_hours - history.hours_filled:.3g} of its "
            f"{standing.cpu_hours:g} CPU hours left, and this run needs about {cpu_hours:.3g}."
        )
