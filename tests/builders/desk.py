"""`seqwarrant ask`, through real litellm, against a server that plays a model, good or bad."""

import pytest
import yaml

ONE_WORKER = pytest.mark.xdist_group("ask")  # Importing litellm takes seconds.
MODEL = "openai/scripted"
SPLICING = {"goal": "plan_analysis", "task": "splicing"}
VAGUE = {"goal": "plan_analysis", "task": "unspecified"}
READ, START = {"goal": "show_saved"}, {"goal": "go_ahead"}
QUERY = [{"action": "query_scores"}, {"gene": "DEMO1"}]


def answer(text="It looks interesting."):
    return [{"action": "answer"}, {"answer": text}]


class Desk:
    """A project whose policy lists the scripted server."""

    def __init__(self, lab, server):
        self.lab, self.server = lab, server
        self.permit()

    def permit(self, *others, policy=(), **endpoint):
        listed = {"model": MODEL, "api_base": self.server.url} | endpoint
        self.lab.policy(endpoints=[listed, *others], **dict(policy))
        self.lab.cli("approve", "--policy", "--key", self.lab.home / "ada", "--yes").ok()

    def say(self, request, *script, options=()):
        self.server.script[:] = script
        outcome = self.lab.cli("ask", request, *options)
        assert "Traceback" not in outcome.text
        return outcome

    def ask(self, request, *script, options=()):
        return self.say(request, *script, options=[*options, "--json"]).json

    def changes_nothing(self, request, *script, options=()):
        before, runs = self.config(), len(self.lab.ledger("started"))
        reply = self.ask(request, *script, options=options)
        assert (self.config(), len(self.lab.ledger("started"))) == (before, runs)
        return reply

    def fails(self, request, *script, options=()):
        return self.changes_nothing(request, *script, options=options)["problems"][0]

    def config(self):
        return {path.name: path.read_bytes() for path in (self.lab / "config").glob("*.*")}

    @property
    def plan(self):
        return yaml.safe_load((self.lab / "config/config.yaml").read_text())

    @property
    def last_message(self):
        return self.server.received[-1]["messages"][-1]["content"]
