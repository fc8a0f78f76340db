import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Argument, Exit, Option

from seqwarrant.cli.output import Json, print_json, print_table, printable
from seqwarrant.spec.errors import UserError

if TYPE_CHECKING:
    from seqwarrant.service.drop.news import News

_TROUBLE, _TROUBLE_CODE = ("failed", "held", "set aside"), 4


def watch(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="The signed folder, which is the default.")
    ] = None,
    once: Annotated[
        bool, Option("--once", help="Run what is there to its end, and return. For cron.")
    ] = False,
    profile: Annotated[str | None, Option(help="A Snakemake profile, such as slurm.")] = None,
    jobs: Annotated[int, Option(min=1, help="How many samples run at once.")] = 4,
    settle: Annotated[
        float, Option(min=0, help="Seconds for which a file must lie unchanged.")
    ] = 30,
    listing: Annotated[
        bool, Option("--list", help="Only show each file and sample, and why it waits.")
    ] = False,
    retry: Annotated[
        str | None, Option(metavar="SAMPLE", help="Put this one back in line, or `all`.")
    ] = None,
    dismiss: Annotated[
        str | None, Option(metavar="SAMPLE", help="Give up one that failed or is held, or `all`.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run each sample that is dropped in a folder, under a standing warrant.

    Exit codes: 3, the warrant has lapsed; 4, with --once, a sample failed or was held.
    """
    from filelock import Timeout

    from seqwarrant.governance.project import Project
    from seqwarrant.governance.refusal import Lapsed
    from seqwarrant.service.drop.news import overview
    from seqwarrant.service.drop.tickets import Tickets
    from seqwarrant.service.drop.watcher import Watcher

    project = Project(Path.cwd())
    if project.parent:
        raise UserError(f"This is a child run. Watch from its parent, {project.parent.root}.")
    tickets = Tickets(project)
    if retry:
        tickets.retry(retry)
    if dismiss:
        tickets.dismiss(dismiss)
    if listing or ((retry or dismiss) and not once):
        rows = overview(project, ended=listing)
        _show(rows if listing else [_fit_for(sys.stdout, row) for row in rows], as_json)
        return
    latest: dict[tuple[str | None, str | None], News] = {}

    def tell(news: "News") -> None:
        if once:
            latest[news.file, news.sample] = news
        stream = sys.stderr if as_json and once else sys.stdout
        news = _fit_for(stream, news)
        text = json.dumps(asdict(news)) if as_json and not once else _line(news)
        print(text, file=stream, flush=True)

    watcher, lapsed = Watcher(project, tell, folder, profile, jobs, settle), None
    try:
        with tickets.lock().acquire(timeout=0):
            watcher.watch(once)
    except Timeout:
        note = "Another watcher is at work in this project, and takes these files."
        if not once:
            raise UserError(f"{note} Stop it first.") from None
        print(note, file=sys.stderr)
    except Lapsed as error:
        if not (as_json and once):
            raise
        lapsed = error
    trouble = any(news.state in _TROUBLE for news in latest.values())
    if as_json:
        over = [news for news in latest.values() if news.state in ("done", "repeat")]
        ended, left = (
            [asdict(_fit_for(sys.stdout, news)) for news in part]
            for part in (over, overview(project, ended=False))
        )
        problems = lapsed.problems if lapsed else []
        print_json(
            {"ok": not (lapsed or trouble), "problems": problems, "ended": ended, "left": left}
        )
    raise Exit(lapsed.exit_code if lapsed else _TROUBLE_CODE * trouble)


def _fit_for(stream: TextIO, news: "News") -> "News":
    """Only a terminal gets names: a log that held them would be a copy of the pseudonym map."""
    if stream.isatty():
        return news
    quotes_input = news.state in ("repeat", "held")
    reason = "`seqwarrant watch --list` says more." if quotes_input else news.reason
    return replace(news, file=None, reason=reason)


def _line(news: "News") -> str:
    from seqwarrant.governance.record.ledger import now

    who = " ".join(filter(None, (news.sample, news.file))) or "A file"
    detail = " ".join(news.detail.splitlines())
    return printable(f"{now():%Y-%m-%d %H:%M:%S} {who}: {news.state}. {detail}".rstrip())


def _show(rows: list["News"], as_json: bool) -> None:
    if as_json:
        print_json([asdict(row) for row in rows])
    else:
        cells = [(r.file or "", r.sample or "", r.state, r.detail) for r in rows]
        print_table(["file", "sample", "state", "twin, or why"], cells)
