"""An action is a typed function. Its card is read from its name, its docstring and its types."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_type_hints

from seqwarrant.governance.project import Project
from seqwarrant.spec.documents import Frozen
from seqwarrant_agent.privacy.aliases import Aliases
from seqwarrant_agent.privacy.audience import Audience, may_see_variants

# catalogue: what ships with the product. project: what is known of this one, under aliases.
# variants: its genotypes and variants. write: its draft plan and notes. execute: its jobs.
# network: what outside services say of a name.
Permission = Literal["catalogue", "project", "variants", "network", "write", "execute"]
Risk = Literal["low", "medium", "high"]
Listener = Callable[[str, dict[str, Any]], None]  # Is told a kind of event, and its facts.
_Function = TypeVar("_Function", bound=Callable[..., Frozen])


@dataclass(frozen=True)
class Context:
    project: Project
    audience: Audience
    aliases: Aliases
    conversation: str
    request: str | None = None  # The keyed digest of the person's words.
    listener: Listener = lambda *_: None

    @property
    def sees_variants(self) -> bool:
        return may_see_variants(self.project, self.audience)


class Nothing(Frozen):
    """No arguments."""


@dataclass(frozen=True)
class Action:
    name: str
    description: str
    permission: Permission
    risk: Risk
    arguments: type[Frozen]
    result: type[Frozen]
    function: Callable[[Context, Any], Frozen]

    @property
    def needs_warrant(self) -> bool:
        return self.permission == "execute"

    @property
    def views_only(self) -> bool:
        return self.permission not in ("write", "execute")

    @property
    def input_schema(self) -> dict[str, Any]:
        return self.arguments.model_json_schema()

    @property
    def output_schema(self) -> dict[str, Any]:
        return self.result.model_json_schema(mode="serialization")

    def open_to(self, context: Context) -> bool:
        return self.permission != "variants" or context.sees_variants


ACTIONS: dict[str, Action] = {}


def action(permission: Permission, risk: Risk = "low") -> Callable[[_Function], _Function]:
    """Declares `name(context, arguments) -> result`, where both types are frozen models."""

    def declare(function: _Function) -> _Function:
        _, arguments, result = get_type_hints(function).values()
        description = " ".join((inspect.getdoc(function) or "").split())
        name = function.__name__
        ACTIONS[name] = Action(name, description, permission, risk, arguments, result, function)
        return function

    return declare
