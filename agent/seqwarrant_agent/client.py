"""One way to every provider: a reply in a JSON schema, through litellm, within a budget."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from time import sleep
from typing import Any, TypeVar
from urllib.parse import urlsplit

from seqwarrant.governance.record import telemetry
from seqwarrant.spec.errors import UserError
from seqwarrant_agent.budget import OverBudget, Spending

T = TypeVar("T")
Message = dict[str, str]
REPLY_TOKENS = 2048  # Replies are short, but a reasoning model's thoughts count too.
PAUSES = (1, 2, 4, 8, 16)  # Seconds, after each answer of a busy server.
LONGEST_PAUSE = 60
TIMEOUT = 600  # A small model on a CPU takes minutes over a long prompt.
ATTEMPTS = 2  # At a reply that fits its schema.


@cache
def _litellm() -> Any:
    # By default it downloads price lists, headers and tokenizers, and reads ./.env.
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    try:
        import litellm
    except ImportError:
        raise UserError(
            "The planner needs litellm. In seqwarrant's clone: pip install '.[agent]'."
        ) from None
    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    return litellm


def bypass_proxy(api_base: str | None) -> None:
    """What only a local endpoint may see must not travel by the site's web proxy."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if listed != "*":
        hosts = filter(None, [listed, urlsplit(api_base or "//localhost").hostname])
        os.environ["no_proxy"] = ",".join(hosts)


def compact(value: object) -> str:
    """Fewer tokens, and ones that a local server's tokenizer splits as the model learnt them."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def message(role: str, content: object) -> Message:
    return {"role": role, "content": content if isinstance(content, str) else compact(content)}


@dataclass
class Client:
    model: str
    api_base: str | None
    budget: Spending
    spent: Spending = field(default_factory=Spending)

    def step(self) -> None:
        if self.spent.steps >= self.budget.steps:
            raise OverBudget("steps", self.budget.steps)
        self.spent.steps += 1

    def reply(
        self, messages: list[Message], schema: dict[str, Any], parse: Callable[[Any], T]
    ) -> T:
        """`parse` raises UserError at a reply that will not do, and the model is told why."""
        for _ in range(ATTEMPTS):
            about = {"gen_ai.operation.name": "chat", "gen_ai.request.model": self.model}
            with telemetry.span(f"chat {self.model}", about, remote=True):
                choice = self._complete(messages, schema).choices[0]
            text = choice.message.content or ""
            if choice.finish_reason != "stop":
                fault = f"it ended early ({choice.finish_reason})"
            else:
                try:
                    # A provider that cannot enforce a schema may wrap the object in prose.
                    return parse(json.loads(text[text.find("{") : text.rfind("}") + 1]))
                except (ValueError, RecursionError):
                    fault = "it is not a JSON object"
                except UserError as error:
                    fault = error.problems[0].rstrip(".")
            again = f"That reply cannot be used: {fault}. Reply with one short JSON object."
            messages = [*messages, message("assistant", text[:500] or "?"), message("user", again)]
        raise UserError(
            f"{self.model} gave no usable reply: {fault}. "
            "Reword the request, choose another model, or use `seqwarrant plan`."
        )

    def _complete(self, messages: list[Message], schema: dict[str, Any]) -> Any:
        # Only the provider can count a prompt's tokens, so the last call may pass a budget.
        for kind in ("tokens", "cost"):
            if getattr(self.spent, kind) >= (limit := getattr(self.budget, kind)):
                raise OverBudget(kind, limit)
        response = self._call(
            messages=messages,
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": schema},
            },
            max_tokens=min(REPLY_TOKENS, self.budget.tokens - self.spent.tokens),
        )
        telemetry.note(
            {
                "gen_ai.provider.name": response._hidden_params.get("custom_llm_provider") or "",
                "gen_ai.usage.input_tokens": response.usage.prompt_tokens,
                "gen_ai.usage.output_tokens": response.usage.completion_tokens,
            }
        )
        # A server that reports no usage is not thereby free of the budget.
        self.spent.tokens += response.usage.total_tokens or len(json.dumps(messages)) // 4
        self.spent.cost += response._hidden_params.get("response_cost") or 0
        return response

    def _call(self, **request: Any) -> Any:
        litellm, pauses = _litellm(), list(PAUSES)
        from openai import OpenAIError  # What every provider's errors are turned into.

        # A local server wants no key, but OpenAI's client will not start without one.
        keyless = self.model.startswith("openai/") and not os.environ.get("OPENAI_API_KEY")
        while True:
            try:
                return litellm.completion(
                    model=self.model,
                    api_base=self.api_base,
                    api_key="none" if keyless and self.api_base else None,
                    temperature=0,
                    drop_params=True,
                    timeout=TIMEOUT,
                    max_retries=0,
                    **request,
                )
            except OpenAIError as error:
                if getattr(error, "status_code", None) not in (429, 503, 529) or not pauses:
                    raise UserError(
                        f"{self.model} did not answer: {str(error).partition(chr(10))[0]:.300} "
                        "Check the model's name, its address and its provider's key."
                    ) from None
                headers = getattr(error, "litellm_response_headers", None) or {}
                asked = headers.get("retry-after", "")
                sleep(
                    min(max(pauses.pop(0), int(asked) if asked.isdecimal() else 0), LONGEST_PAUSE)
                )
