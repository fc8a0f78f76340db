"""The watcher. All that it knows is on disk, so it may be killed between any two lines."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Lapsed
from seqwarrant.governance.signing.store import opened
from seqwarrant.governance.standing import filling
from seqwarrant.registry.servers import cores
from seqwarrant.runner.projects import children
from seqwarrant.service.drop import child_runs, identity
from seqwarrant.service.drop.news import News
from seqwarrant.service.drop.survey import Memory, survey
from seqwarrant.service.drop.tickets import OVER, Ticket, Tickets
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Standing
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.warrant import Warrant

POLL = 2.0  # Seconds between passes.


class Watcher:
    def __init__(
        self,
        project: Project,
        tell: Callable[[News], None],
        folder: Path | None,
        profile: str | None,
        jobs: int,
        settle: float,
    ) -> None:
        self._project, self._tell, self._asked = project, tell, folder
        self._jobs, self._settle = jobs, settle
        self._tickets = Tickets(project)
        self._heads: list[subprocess.Popen[bytes]] = []
        self._arguments = (
            ["--profile", str(children.profile_path(project, profile))]
            if profile
            else ["--cores", str(max(1, cores() // jobs))]
        )
        self._lapsed: Lapsed | None = None
        self._warrant: str | None = None

    def watch(self, once: bool) -> None:
        """The caller holds the tickets' lock. Lapsed is raised once the last run has ended."""
        patience = time.time() + self._settle
        while True:
            in_time = time.time() <= patience
            running, settling = self.step()
            if not running and self._lapsed:
                raise self._lapsed
            if once and not running and not (settling and in_time):
                return
            time.sleep(POLL)

    def step(self) -> tuple[int, bool]:
        """One pass. It says how many samples run, and whether files are settling."""
        folder = self._signed_folder()
        self._advance()
        settling = self._take_in(folder) if folder and not self._lapsed else False
        return sum(ticket.state == "running" for ticket in self._tickets.all()), settling

    def _signed_folder(self) -> Path | None:
        try:
            signed, _ = filling.in_force(self._project, child_runs.ENTRY_POINT)
            terms = Standing.model_validate(opened(signed, Warrant).covers.plan["standing"])
        except Lapsed as lapsed:
            self._warrant, self._lapsed = None, lapsed
            return None
        self._warrant, self._lapsed = signed.sha256, None
        folder = (self._project.root / typed_path(terms.folder)).resolve()
        if self._asked and self._asked.resolve() != folder:
            raise UserError(
                f"{self._asked} is not the folder that was signed. Watch {terms.folder}, "
                "or change standing.folder and have the plan signed again."
            )
        if not folder.is_dir():
            raise UserError(f"standing.folder: {terms.folder} is not a folder. Make or mount it.")
        if not os.access(folder, os.R_OK | os.X_OK):
            raise UserError(
                f"standing.folder: {terms.folder} cannot be read. Mend its permissions."
            )
        return folder

    def _take_in(self, folder: Path) -> bool:
        memory = self._tickets.memory()
        if not (found := survey(folder, memory, self._settle)):
            return False
        from seqwarrant.service.drop.taking_in import Unfit, take  # An idle pass loads no htslib.

        due = 0.0
        for arrival in found.ready:
            try:
                repeat = " ".join(take(self._project, self._tickets, folder, arrival)) or None
                found.seen[arrival.name] = arrival.seen.model_copy(update={"repeat": repeat})
                if repeat:
                    self._tell(News(arrival.name, "repeat", reason=repeat))
            except Unfit as unfit:
                found.waiting[arrival.name] = str(unfit)
                found.seen[arrival.name] = arrival.seen.model_copy(update={"problem": str(unfit)})
            except FileNotFoundError:
                if (folder / arrival.name).exists():
                    raise
            if time.time() > due or arrival is found.ready[-1]:  # Copying genomes takes a while.
                self._signed_folder()
                self._advance()
                due = time.time() + POLL
        listing = "" if found.settling else found.listing
        if (now := Memory(listing=listing, seen=found.seen, waiting=found.waiting)) != memory:
            self._tickets.remember(now)
        for name, reason in found.waiting.items():
            if memory.waiting.get(name) != reason:
                self._tell(News(name, "not taken", reason=reason))
        return found.settling

    def _advance(self) -> None:
        self._heads = [head for head in self._heads if head.poll() is None]
        tickets = self._reaped(self._tickets.all())
        free = self._jobs - sum(ticket.state == "running" for ticket in tickets)
        for ticket in tickets:
            if free > 0 and self._warrant and self._is_due(ticket):
                try:
                    ticket, head = child_runs.start(
                        self._project, self._tickets, ticket, self._warrant, self._arguments
                    )
                except Lapsed as lapsed:
                    self._lapsed = lapsed
                    continue
                self._tell(News.of(ticket))
                if head:
                    self._heads.append(head)
                    free -= 1

    def _is_due(self, ticket: Ticket) -> bool:
        if self._lapsed and ticket.warrant != self._warrant:
            return False  # A spent budget still covers the runs that it has counted.
        if ticket.state == "held":
            return ticket.warrant != self._warrant
        return ticket.state == "waiting" and ticket.not_before <= time.time()

    def _reaped(self, tickets: list[Ticket]) -> list[Ticket]:
        ends = {}
        for ticket in tickets:
            if ticket.state in OVER:  # A kill came before it was put away.
                self._tickets.put(ticket)
            elif ticket.state == "running" and (
                end := child_runs.ended(self._project, ticket, self._warrant)
            ):
                ends[end.key] = end
        if done := [end for end in ends.values() if end.state == "done"]:
            # Before any is put away, so that a kill cannot leave the page behind.
            ends |= {end.key: end for end in identity.checked(self._project, done)}
        for end in ends.values():
            self._tell(News.of(self._tickets.put(end)))
        return [ends.get(ticket.key, ticket) for ticket in tickets]
