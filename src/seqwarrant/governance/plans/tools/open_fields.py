"""The open fields of a plan of tools: whether a run fits them, and its normal form."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from seqwarrant.governance.plans.names import (
    fixed_name,
    given_name,
    program_name,
    site_model_name,
    weights_name,
)
from seqwarrant.governance.plans.normal import Normal
from seqwarrant.governance.plans.tools.offer import UPLOADS, Offer
from seqwarrant.governance.privacy.notes import PRIVATE
from seqwarrant.governance.project import AUDIT, RUNS, WORK
from seqwarrant.governance.signing import decisions
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.tool_plan import Asked, Filled
from seqwarrant.spec.tools import MAX_ITEMS, MAX_TEXT, WORD, Problem, ToolCard, ToolRun, arguments
from seqwarrant.steps.tools.queries import read_queries
from seqwarrant.storage.atomic import write_bytes

ASKED = Path("config/run.json")
_PRIVATE = (AUDIT, RUNS, WORK, PRIVATE)


def schema_faults(schema: dict[str, Any], value: Any, where: str) -> list[str]:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # With a registry of its own, it fetches no $ref from the network.
    errors = Draft202012Validator(schema, registry=Registry()).iter_errors(value)
    return [
        f"{'.'.join(map(str, [where, *error.path]))}: "
        + error.message.replace(repr(error.instance), f"{error.instance!r:.60}")
        for error, _ in zip(errors, range(20), strict=False)
    ]


def _inputs(card: ToolCard, run: ToolRun) -> dict[str, Any]:
    defaults = {name: s["default"] for name, s in card.properties.items() if "default" in s}
    return defaults | run.inputs


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _unbounded(card: ToolCard, name: str, value: Any) -> str | None:
    """What holds for every card, whatever its schema allows."""
    if name not in card.properties:
        return f"there is no such input. Choose from: {', '.join(card.properties)}"
    schema, kind = card.properties[name], card.kind(name)
    if len(_items(value)) > (most := schema.get("maxItems", MAX_ITEMS)):
        return f"give at most {most:,} values"
    leads = any(argument.startswith(f"{{{name}}}") for argument in arguments(card.command))
    for item in _items(value):
        if isinstance(item, str):
            if len(item) > (most := schema.get("maxLength", MAX_TEXT)):
                return f"give at most {most:,} characters"
            if re.search("[\0\ud800-\udfff]", item):
                return "give plain text"
            if kind == "word" and not re.fullmatch(WORD, item):
                return "use up to 100 letters, digits and ._:+-, starting with a letter or a digit"
        elif isinstance(item, int | float):
            if abs(item) >= 2**63 or not math.isfinite(item):
                return "give a finite number, of at most 18 digits"
            if leads and str(item).startswith("-"):
                return "a negative number would be read as an option. Give another"
    return None


def _place(offer: Offer, text: str, kind: str, uploads: Mapping[str, Path]) -> Path | None:
    """Where it really is, if a caller may name it. One answer for absent and for forbidden."""
    # The service's own folder holds other people's uploads and runs.
    closed = [offer.root.resolve(), *((offer.above / name).resolve() for name in _PRIVATE)]

    def permitted(real: Path) -> bool:
        apart = not any(real.is_relative_to(c) or c.is_relative_to(real) for c in closed)
        return apart and any(real.is_relative_to(folder) for folder in offer.folders)

    try:
        if text in uploads:
            real = uploads[text].resolve()
            allowed = real.is_relative_to((offer.root / UPLOADS).resolve())
        else:
            allowed = permitted(real := (offer.above / typed_path(text)).resolve())
        if not allowed or not os.access(real, os.R_OK):
            return None
        if kind == "file":
            return real if real.is_file() else None
        # A digest does not follow a link to a folder, so it would not bind what lies there.
        links = (path for path in real.rglob("*") if path.is_symlink())
        sound = real.is_dir() and all(p.is_file() and permitted(p.resolve()) for p in links)
        return real if sound else None
    except (OSError, RuntimeError, ValueError):  # Too long, or a loop of links.
        return None


def problems(offer: Offer, run: ToolRun, uploads: Mapping[str, Path]) -> list[Problem]:
    if not (card := offer.cards.get(run.tool_id)):
        message = f"There is no tool {run.tool_id!r}. Choose from: {', '.join(offer.cards)}."
        return [Problem(code="unknown_tool", message=message)]
    inputs = _inputs(card, run)
    wrong = [f"inputs.{n:.60}: {why}" for n, v in inputs.items() if (why := _unbounded(card, n, v))]
    wrong = wrong[:20] or schema_faults(card.inputs_schema, inputs, "inputs")
    found = [("invalid_input", f"{text}.") for text in wrong]
    found = found or list(_out_of_reach(offer, card, inputs, uploads))
    found += _over_budget(offer, card, run)
    return [Problem(code=code, message=message) for code, message in found]


def _out_of_reach(
    offer: Offer, card: ToolCard, inputs: dict[str, Any], uploads: Mapping[str, Path]
) -> Iterator[tuple[str, str]]:
    for name, value in inputs.items():
        kind, shown = card.kind(name), f"inputs.{name} is {value!r:.200}"
        if kind in ("fixed", "model"):
            choices = offer.fixed[name] if kind == "fixed" else offer.plan.models
            if value not in choices:
                yield "invalid_input", f"{shown}. Choose from: {', '.join(choices) or 'none'}."
        elif card.properties[name].get("format") == "nucleotides":
            try:
                read_queries(value, f"inputs.{name}")
            except UserError as error:
                yield "invalid_input", str(error)
        elif kind in ("file", "folder"):
            if not (real := _place(offer, str(value), kind, uploads)):
                folders = ", ".join(map(str, offer.folders)) or "none"
                fix = f"Give an upload's id, or a {kind} in a permitted folder ({folders})."
                yield "path_not_permitted", f"{shown}, which is no {kind} that you may use. {fix}"
                continue
            for where in offer.policies:
                for _, message in offer.denials(where, _with_contents(real)):
                    yield "policy_denied", f"{where} {message}."


def _with_contents(place: Path) -> list[Path]:
    return [place, *place.rglob("*")] if place.is_dir() else [place]


def _over_budget(offer: Offer, card: ToolCard, run: ToolRun) -> Iterator[tuple[str, str]]:
    budget = decisions.budget(offer.policies)
    policy = {"cpu": budget.threads, "ram_gb": budget.mem_mb / 1000}
    policy |= {"gpu": budget.gpu, "minutes": budget.runtime}
    for name, asked in card.granted(run.resources):
        limits = {"the tool's card": getattr(card.max_resources, name), "the policy": policy[name]}
        for whose, most in limits.items():
            if asked > most:
                message = f"resources.{name} is {asked:g}, and {whose} allows {most:g}."
                yield "over_budget", f"{message} Ask for less."


def _spelled(value: Any, schema: dict[str, Any]) -> str:
    whole = schema.get("items", schema).get("type") == "integer"  # Which 1.0 is.
    return value if isinstance(value, str) else json.dumps(int(value) if whole else value)


def fill(normal: Normal, offer: Offer, asked: Asked, child: Path) -> Filled:
    """Add a run that has no problems to the normal plan. Its free text goes into files."""
    card = offer.cards[asked.run.tool_id]
    inputs = _inputs(card, asked.run)
    parts: dict[str, dict[str, Any]] = {"values": {}, "files": {}, "words": {}, "builds": {}}
    also: list[str] = []
    for key, fixed in card.fixed.items():
        first = None if key in card.properties else next(iter(offer.fixed[key]), None)
        if chosen := inputs.pop(key, first):
            parts["builds" if fixed.build else "files"][key] = fixed_name(key, chosen)
            parts["values"][f"{key}.name"] = [chosen]
    for key, value in inputs.items():
        kind, name = card.kind(key), given_name(key)
        parts["values"][f"{key}?"] = [] if value in (False, []) else [""]
        if kind in ("value", "model"):
            parts["values"][key] = [_spelled(item, card.properties[key]) for item in _items(value)]
            also += [weights_name(value), site_model_name(value)] if kind == "model" else []
            continue
        parts["words" if kind == "word" else "files"][key] = name
        if kind in ("file", "folder"):
            place = _place(offer, value, kind, asked.uploads)
            assert place
        else:
            content, place = "\n".join(_items(value)).encode(), child / WORK / "given" / key
            if not place.exists() or place.read_bytes() != content:
                write_bytes(place, content)
        normal.files[name] = place
    filled = Filled(
        **parts,
        tool_id=card.tool_id,
        programs={n: program_name(card.tool_id, i, n) for i, n in enumerate(card.bound_programs)},
        also=[name for name in also if name in normal.files],
        resources=card.granted(asked.run.resources),
    )
    normal.samples = [filled.plain()]
    return filled
