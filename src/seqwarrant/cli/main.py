"""The `seqwarrant` command."""

import gc
import io
import json
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from seqwarrant import __version__
from seqwarrant.spec.errors import UserError, explained
from seqwarrant.storage.locations import in_project
from seqwarrant.storage.sharing import write_for_group

# Each is a module here, with a function or a Typer of the same name.
PANELS = {
    "Start": ["demo", "init", "plan", "check", "doctor", "watch"],
    "Serve": ["serve", "tokens"],
    "Sign": ["approve", "request", "revoke", "release"],
    "Read and audit": [
        "status",
        "log",
        "results",
        "twin",
        "trace",
        "methods",
        "verify",
        "export",
        "whois",
    ],
    "Models and steps": ["models", "resources", "score", "annotate", "pgx"],
}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"seqwarrant {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Genomic analysis that runs only under a signed plan. For research use."""


def _command(name: str) -> Any:
    return getattr(import_module(f"seqwarrant.cli.{name}"), name)


def _app(chosen: str | None) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    panels = {name: panel for panel, names in PANELS.items() for name in names}
    if chosen in panels:
        commands = {chosen: _command(chosen)}
    else:
        from importlib.metadata import entry_points

        added = {point.name: point.load() for point in entry_points(group="seqwarrant.commands")}
        commands = {name: _command(name) for name in panels} | added
    for name, command in commands.items():
        panel = panels.get(name, "Planner")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)
    return app


def main() -> None:
    # Slurm ends a job with SIGTERM; unwinding removes its scratch files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    gc.set_threshold(200_000)  # A long ledger is many small objects, and none is garbage.
    chosen = sys.argv[1] if len(sys.argv) > 1 else None
    if isinstance(sys.stdout, io.TextIOWrapper):  # A locale may lack a letter of someone's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if in_project():
            write_for_group(Path())
        if chosen == "step":
            import_module("seqwarrant.cli.step").step(sys.argv[2:])
        else:
            _app(chosen)(prog_name="seqwarrant")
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
