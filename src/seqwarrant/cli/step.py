"""`seqwarrant step MODULE.FUNCTION --name VALUE ...`: how a rule calls a step with no command.

The options are the function's keyword arguments. A list takes any number of values, a schema takes
JSON, and an option with no value is None. Every step takes --threads, whether or not it uses it.
"""

import argparse
import inspect
from importlib import import_module
from typing import Any, get_origin, get_type_hints

from pydantic import TypeAdapter

from seqwarrant.cli.threads import limit_threads


def _convert(annotation: Any, given: str | list[str] | None) -> Any:
    adapter = TypeAdapter(annotation)
    if isinstance(given, str) and given.startswith("{") and annotation not in (str, str | None):
        return adapter.validate_json(given)
    return adapter.validate_python(given or ([] if given == [] else None))


def step(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("seqwarrant step", allow_abbrev=False)
    parser.add_argument("step")
    parser.add_argument("--threads", type=int, default=1)
    first, _ = parser.parse_known_args(arguments)
    limit_threads(first.threads)

    module, _, name = first.step.rpartition(".")
    function = getattr(import_module(f"seqwarrant.{module}"), name)
    hints, names = get_type_hints(function), inspect.signature(function).parameters
    for name in names.keys() - {"threads"}:
        count = "*" if get_origin(hints[name]) is list else "?"
        parser.add_argument(f"--{name.replace('_', '-')}", nargs=count, default=argparse.SUPPRESS)
    given = vars(parser.parse_args(arguments))
    function(**{name: _convert(hints[name], given[name]) for name in names if name in given})
