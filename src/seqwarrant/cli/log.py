import sys
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from seqwarrant.cli.folder import Folder
from seqwarrant.cli.output import Json, print_json, printable
from seqwarrant.spec.errors import UserError


def log(
    folder: Folder = Path(),
    jobs: Annotated[bool, Option("--jobs", help="Show each job's own entries.")] = False,
    plans: Annotated[bool, Option("--plans", help="Spell out each plan and policy.")] = False,
    event: Annotated[
        list[str] | None, Option(metavar="NAME", help="Such as approved, refused or failed.")
    ] = None,
    sample: Annotated[str | None, Option(metavar="NAME", help="This sample's jobs.")] = None,
    step: Annotated[str | None, Option(metavar="NAME", help="This step's jobs.")] = None,
    person: Annotated[
        str | None, Option("--person", "--user", metavar="NAME", help="A login or a signer.")
    ] = None,
    warrant: Annotated[str | None, Option(metavar="DIGEST", help="Its first digits.")] = None,
    since: Annotated[str | None, Option(metavar="TIME", help="An ISO date or time.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="An ISO date or time.")] = None,
    last: Annotated[int | None, Option(metavar="N", min=1, help="The last N lines.")] = None,
    as_json: Json = False,
) -> None:
    """Show who did what, and when. Times are in UTC."""
    from seqwarrant.governance.project import Project
    from seqwarrant.views.record import log as view

    start, end = _moment("--since", since, time.min), _moment("--until", until, time.max)
    wanted = view.Filter(event or (), sample, step, person, warrant, start, end, last)
    lines, faults = view.log(Project(folder), wanted, jobs, plans)
    if as_json:
        print_json({"ok": not faults, "faults": faults, "lines": [vars(line) for line in lines]})
    else:
        width = max((len(str(line.seq)) for line in lines), default=0)
        for line in lines:
            when = line.time[:19].replace("T", " ")
            print(printable(f"{line.seq:>{width}}  {when}  {line.user}  {line.text}"))
            for label, text in line.details:
                print(printable(f"{'':{width}}    {label}: {text}"))
        if not lines:
            print("No entries.")
    if faults:
        sys.stdout.flush()  # So that in one stream the warning comes last, where it is seen.
        print(*(f"fault: {printable(fault)}" for fault in faults), sep="\n", file=sys.stderr)
        print("The chain is BROKEN, so this history cannot be trusted.", file=sys.stderr)
        raise Exit(1)


def _moment(option: str, text: str | None, of_day: time) -> datetime | None:
    if text is None:
        return None
    try:
        if len(text) <= len("2026-03-01"):
            return datetime.combine(date.fromisoformat(text), of_day, UTC)
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(
            f"{option} {text!r} is not a time. Write it as 2026-03-01 or 2026-03-01T14:30."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
