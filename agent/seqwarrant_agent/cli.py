"""The commands that the planner adds to `seqwarrant`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from seqwarrant.cli.output import Json, print_json, print_table, printable
from seqwarrant.spec.errors import UserError
from seqwarrant_agent.budget import BUDGET, Spending

if TYPE_CHECKING:
    from seqwarrant_agent.planner.reply import Reply

_SHOWN = ("chrom", "pos", "ref", "alt", "gene", "consequence", "carriers")


def _budget(text: str, least: int) -> Any:
    return Option(help=text, min=least, rich_help_panel="Budget of one request")


def ask(
    request: Annotated[list[str], Argument(metavar="REQUEST", help="In your own words.")],
    model: Annotated[
        str | None,
        Option(envvar="SEQWARRANT_MODEL", help="As litellm names it. Default: the policy's."),
    ] = None,
    api_base: Annotated[
        str | None, Option(envvar="SEQWARRANT_API_BASE", help="Its server. Default: the policy's.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the last conversation.")] = False,
    conversation: Annotated[str | None, Option(metavar="ID", help="Continue this one.")] = None,
    profile: Annotated[str, Option(help="Where an approved plan is started.")] = "local",
    max_steps: Annotated[int, _budget("Decisions of the model.", 1)] = BUDGET.steps,
    max_tokens: Annotated[int, _budget("Sent and received.", 1)] = BUDGET.tokens,
    max_cost: Annotated[
        float, _budget("In US dollars, where the price is known.", 0)
    ] = BUDGET.cost,
    as_json: Json = False,
) -> None:
    """Turn a request into a draft plan, or answer it from saved results. It approves nothing."""
    from seqwarrant.governance.project import Project
    from seqwarrant_agent.client import Client
    from seqwarrant_agent.planner.conversation import Conversation
    from seqwarrant_agent.planner.turn import turn
    from seqwarrant_agent.privacy.audience import endpoint

    project = Project()
    client = Client(*endpoint(project, model, api_base), Spending(max_steps, max_tokens, max_cost))
    resumed = resume or conversation
    talk = Conversation.resumed(project, conversation) if resumed else Conversation.new()
    reply = turn(project, client, talk, " ".join(request), profile)
    ok = reply.outcome not in ("question", "refusal")
    if as_json:
        about = {"conversation": talk.id, "planner": client.model, "spent": vars(client.spent)}
        print_json({"ok": ok, **vars(reply), **about})
    else:
        for action in reply.actions:
            _show(action)
        _print(*_lines(reply, client.model, talk.id))
    raise Exit(0 if ok else 1)


def _print(*texts: str) -> None:
    print(*map(printable, "\n".join(texts).split("\n")), sep="\n")


def _show(action: dict[str, Any]) -> None:
    """The evidence, as the runtime returned it."""
    _print(f"> {action['action']} {json.dumps(action['arguments'], ensure_ascii=False)}")
    if not action["ok"]:
        _print(action["error"]["message"])
    elif action["action"] == "query_scores" and (rows := action["result"]["rows"][:10]):
        scores = dict.fromkeys(key for row in rows for key in row if key.endswith("_score"))
        columns = [*_SHOWN, *scores]
        print_table(columns, ([row.get(key, "") for key in columns] for row in rows))
        print(f"{len(rows)} of {action['result']['total']:,} rows")
    else:
        plain = {k: v for k, v in action["result"].items() if isinstance(v, str | int | float)}
        if shown := [(key, value) for key, value in plain.items() if len(str(value)) < 200]:
            print_table(None, shown)
    print()


def _lines(reply: "Reply", planner: str, conversation: str) -> Iterator[str]:
    if reply.outcome == "plan":
        yield f"Model: {reply.model}. {reply.why}\n"
        yield f"{reply.diff or 'The plan already says this.'}\n"
    if reply.hypothesis:
        yield f"Hypothesis, in the words of {planner}. Unchecked, and for research use only:"
        # Marked line by line, so that it cannot pass for the runtime's words.
        yield "".join(f"  | {line}\n" for line in reply.hypothesis.splitlines())
    yield from (f"Note: {note}" for note in reply.notes)
    yield reply.text
    if reply.outcome == "question":
        if reply.choices:
            yield f"Choose from: {', '.join(reply.choices)}."
        yield f'Nothing was drafted. Answer: seqwarrant ask --conversation {conversation} "..."'


def mcp() -> None:
    """Serve the planner's actions over the Model Context Protocol, on stdio."""
    from importlib.util import find_spec

    from seqwarrant.governance.project import Project

    if not find_spec("mcp"):
        raise UserError(
            "The server needs the MCP SDK. In seqwarrant's clone: pip install '.[agent]'."
        )
    from seqwarrant_agent.mcp_server import serve

    serve(Project())
