"""The one way from a model to an action, and from its result back."""

import json
import re
import traceback
from typing import Any

from seqwarrant.governance.privacy import notes
from seqwarrant.governance.record import telemetry
from seqwarrant.governance.refusal import Refusal
from seqwarrant.spec.errors import UserError
from seqwarrant_agent.actions.cards import ACTIONS, Action, Context
from seqwarrant_agent.privacy.aliases import as_data
from seqwarrant_agent.privacy.mentions import VARIANT

MAX_CHARACTERS, MAX_ITEMS = 16_000, 100
_MAX_TEXT = 10_000
_SAMPLES = {"sample", "samples", "carriers"}
# Not searched for names, since a sample may be called A, 1 or TP53: the product's own words,
_WORDS = {"outcome", "state", "run", "sex", "platform", "kind", "model", "data_class", "choices"}
# and what a reference or a record spells, as long as it looks like no more than that.
_SPELLED = {"chrom", "ref", "alt", "sequence", "gene", "gene_id", "transcript", "biotype"}
_PLAIN = re.compile(r"[A-Z*]+|<[A-Z:]+>|[\w.-]{1,30}")

Answer = dict[str, Any]


def perform(context: Context, name: str, arguments: object) -> Answer:
    """Never raises. What it returns is fit for the audience."""
    known = name if name in ACTIONS else "(unknown)"  # A model's own words may be anything.
    about = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": known}
    with telemetry.span(f"execute_tool {known}", about):
        try:
            context.listener("action", {"action": known, "arguments": arguments})
            answer = _attempt(context, name, arguments)
            context.project.ledger.append(
                "acted",
                conversation=context.conversation,
                action=known,
                ok=answer["ok"],
                arguments=notes.keyed(context.project, json.dumps(arguments, default=str)),
            )
            context.listener("result", {"action": known, **answer})
        except Exception as error:
            answer = _unforeseen(context, error)
        if not answer["ok"]:
            telemetry.note({}, error=answer["error"]["code"])
    return answer


def _attempt(context: Context, name: str, arguments: object) -> Answer:
    if name not in ACTIONS:
        offered = ", ".join(ACTIONS)
        return _failure("unknown_action", f"That action is not on offer. Use: {offered}.")
    action = ACTIONS[name]
    try:
        given = action.arguments.parse(arguments, name)
    except UserError as error:  # It quotes only what the model sent.
        return _failure("invalid_arguments", str(error))
    try:
        if action.permission != "catalogue":
            context.aliases.refresh()
        if not action.open_to(context):
            return _failure(
                "denied",
                "The data is not public, so its variants reach only a model that the policy marks "
                "local. The person can see them with `seqwarrant results`.",
            )
        return _outcome(context, action, given)
    except Exception as error:
        return _unforeseen(context, error)


def _outcome(context: Context, action: Action, given: object) -> Answer:
    shipped = action.permission == "catalogue"
    masked = not shipped and not context.sees_variants
    try:
        result = action.function(context, given).plain()
    except Refusal as refusal:
        # Its problems may quote any record or header of the inputs. Its reason quotes nothing.
        details = context.aliases.withhold(str(refusal))
        return _failure(
            "refused",
            f"Refused: {refusal.reason}. Only a person can change that; `seqwarrant check` and "
            f"`seqwarrant verify` say how.\n{details}",
        )
    except UserError as error:
        text = str(error) if shipped else _fit(context, masked, as_data(str(error)))
        return _failure("failed", text)
    for most in (MAX_ITEMS, 50, 25, 12, 6, 3, 1):
        cut = _shortened(result, most)
        fitted = _shortened(cut if shipped else _fit(context, masked, cut), most, _MAX_TEXT)
        if len(json.dumps(fitted)) <= MAX_CHARACTERS:
            return {"ok": True, "result": fitted} | ({"truncated": True} if cut != result else {})
    return _failure("too_large", "The result is too large. Ask for less.")


def _fit(context: Context, masked: bool, value: Any, key: str = "") -> Any:
    """Aliased by structure where a field's meaning is known, and else as free text."""
    if isinstance(value, dict):
        return {name: _fit(context, masked, item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_fit(context, masked, item, key) for item in value]
    if not isinstance(value, str) or not value or key in _WORDS:
        return value
    if key in _SPELLED:
        return value if _PLAIN.fullmatch(value) else _fit(context, masked, as_data(value))
    if key in _SAMPLES:
        return ",".join(map(context.aliases.of, value.split(",")))
    text = context.aliases.hide(value)
    return VARIANT.sub(lambda found: context.aliases.withhold(found[0]), text) if masked else text


def _shortened(value: Any, items: int, characters: int | None = None) -> Any:
    """Text is cut only once it is aliased, since half a name would not be known for one."""
    if isinstance(value, dict):
        return {key: _shortened(item, items, characters) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item, items, characters) for item in value[:items]]
    if isinstance(value, str) and characters and len(value) > characters:
        return f"{value[: characters - 100]} [cut] {value[-90:]}"  # The end closes a mark.
    return value


def _unforeseen(context: Context, error: Exception) -> Answer:
    """Nobody knows what this error quotes, so only the person reads it."""
    if isinstance(error, UserError):
        details = context.aliases.withhold(str(error))
        return _failure("failed", f"The project cannot be read: see `seqwarrant check`.\n{details}")
    details = context.aliases.withhold("".join(traceback.format_exception_only(error)))
    return _failure("internal", f"The action failed with {type(error).__name__}.\n{details}")


def _failure(code: str, message: str) -> Answer:
    return {"ok": False, "error": {"code": code, "message": _shortened(message, 1, _MAX_TEXT)}}
