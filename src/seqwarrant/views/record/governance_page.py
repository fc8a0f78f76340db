"""The governance page: what was signed and by whom, what was refused, and whether it verifies.

It reads only audit/. It goes into every export, so it holds no genotype and no user's file name.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from seqwarrant.governance.auditing.replay import Replay
from seqwarrant.governance.auditing.verify import Verdict
from seqwarrant.governance.project import Project
from seqwarrant.governance.record.ledger import Entry, now
from seqwarrant.governance.signing.store import recorded
from seqwarrant.registry.cards import model_cards
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Covers, Release, Warrant
from seqwarrant.views.pages import write_page
from seqwarrant.views.provenance.software import covered_card
from seqwarrant.views.record import log, policy
from seqwarrant.views.record.plan import describe, signers
from seqwarrant.views.record.verdict import INCOMPLETE, headline, statements

# The others can name a gene, a server or a folder.
_TOLD = ("approved", "adopted", "revoked", "started", "reused", "ended", "released")
_LINES = 100


class _Issued(NamedTuple):
    sha256: str
    warrant: Warrant
    state: str
    jobs: int
    child_runs: int


def write(project: Project, verdict: Verdict, out: Path) -> None:
    """The page is of the last run's warrant or, before any run, of the last that was signed."""
    entries = project.ledger.read()[0]
    replay = Replay(project, entries)
    sha256 = replay.history.run_warrant or next(reversed(replay.warrants), "")
    warrant = replay.warrants.get(sha256)
    models = {entry["model"] for entry in warrant.covers.plan.get("score", [])} if warrant else ()
    cards = [card for card in model_cards() if card.name in models]
    nameless = {str(stray): stray.nameless for stray in verdict.strays}
    write_page(
        out,
        "governance.html",
        made=now(),
        verdict=verdict,
        headline=headline(verdict),
        statements=statements(verdict),
        faults=Counter(nameless.get(fault, fault) for fault in verdict.faults),
        sha256=sha256,
        has_run=bool(replay.history.run_warrant),
        warrant=warrant,
        described=warrant and describe(warrant.covers),
        signers=warrant and signers(warrant),
        policy=warrant and policy.describe(warrant.covers.rules),
        later_policy=warrant and warrant.covers.rules.authority != replay.history.authority,
        warrants=list(_warrants(replay, entries)),
        releases=list(_releases(project, entries)),
        history=[
            (line, ("Note", INCOMPLETE) in line.details)
            for line in log.log(project, log.Filter(_TOLD, last=_LINES))[0]
        ],
        most_lines=_LINES,
        refusals=_refusals(entries),
        models=[{"card": card} for card in cards],
        revised=warrant and sorted(set(models) - _as_signed(cards, warrant.covers)),
    )


def _events(entries: list[Entry], event: str) -> list[Entry]:
    return [entry for entry in entries if entry.get("event") == event]


def _warrants(replay: Replay, entries: list[Entry]) -> Iterator[_Issued]:
    jobs = Counter(str(entry.get("warrant")) for entry in _events(entries, "submitted"))
    runs = Counter(str(entry.get("warrant")) for entry in _events(entries, "filled"))
    revoked = [entry.get("warrant") for entry in _events(entries, "revoked")]
    history = replay.history
    for sha256, warrant in replay.warrants.items():
        if sha256 in revoked:
            state = "revoked"
        elif sha256 != (history.approval or {}).get("warrant"):
            state = "superseded"
        elif history.revoked:
            state = "ended by a new policy"
        else:
            state = "expired" if warrant.expires <= now() else "latest"
        yield _Issued(sha256, warrant, state, jobs[sha256], runs[sha256])


def _releases(project: Project, entries: list[Entry]) -> Iterator[Release]:
    for entry in _events(entries, "released"):
        with suppress(UserError):  # The verdict names one that cannot be read.
            yield recorded(project, Release, str(entry.get("release")))


def _refusals(entries: list[Entry]) -> dict[tuple[str, str], list[Entry]]:
    """By action and reason, so that a script which tried all night takes one row."""
    grouped: dict[tuple[str, str], list[Entry]] = {}
    for entry in _events(entries, "refused"):
        grouped.setdefault((str(entry.get("action")), str(entry.get("reason"))), []).append(entry)
    return grouped


def _as_signed(cards: list[ModelCard], covers: Covers) -> set[str]:
    return {card.name for card in cards if covered_card(card.name, covers)}
