"""The `seqwarrant` command."""

import io
import json
import os
import signal
import sys
from pathlib import Path

from seqwarrant.spec.errors import UserError, explained
from seqwarrant.storage.garbage import collect_seldom
from seqwarrant.storage.locations import in_project
from seqwarrant.storage.sharing import write_for_group

# These write wherever the user points, and a project's group has no claim on that.
_WRITE_ELSEWHERE = {"annotate", "demo", "export", "models", "pgx", "resources", "results", "score"}


def main() -> None:
    # Slurm ends a job with SIGTERM; unwinding removes its scratch files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    collect_seldom()
    chosen = sys.argv[1] if len(sys.argv) > 1 else None
    if isinstance(sys.stdout, io.TextIOWrapper):  # A locale may lack a letter of someone's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if in_project() and chosen not in _WRITE_ELSEWHERE:
            write_for_group(Path())
        if chosen == "step":
            from seqwarrant.cli.step import step

            step(sys.argv[2:])
        else:
            from seqwarrant.cli.app import make_app

            make_app(chosen)(prog_name="seqwarrant")
    except UserError as error:
        _fail(error)
    except OSError as error:
        _fail(explained(error))
    except SystemExit as stop:
        if misuse := getattr(stop.__context__, "format_message", None):  # Typer has shown it.
            _tell_program(misuse())
        raise
    except Exception as error:
        _tell_program(f"A fault in seqwarrant itself: {error!r}")
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(os.EX_SOFTWARE)


def _tell_program(*problems: str) -> None:
    """On one line, since `watch --json` prints a line for each event."""
    if "--json" in sys.argv:
        print(json.dumps({"ok": False, "problems": problems}))


def _fail(error: UserError) -> None:
    _tell_program(*error.problems)
    print(*(f"error: {problem}" for problem in error.problems), sep=os.linesep, file=sys.stderr)
    sys.exit(error.exit_code)
