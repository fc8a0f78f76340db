"""The commands that people type. Only the chosen one is imported."""

from importlib import import_module
from typing import Annotated, Any

import typer

from seqwarrant import __version__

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


def make_app(chosen: str | None) -> typer.Typer:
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
