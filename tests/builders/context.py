"""What an action is given: a project, as one audience knows it."""

from seqwarrant_agent.actions import Context, perform
from seqwarrant_agent.privacy.aliases import Aliases
from seqwarrant_agent.privacy.audience import Audience

from seqwarrant.governance.project import Project


class Agent:
    def __init__(self, lab, local=False):
        project = Project(lab.root)
        self.aliases = Aliases(project)
        self.context = Context(project, Audience(model="m", local=local), self.aliases, "c1", "r1")

    def __call__(self, action, **arguments):
        return perform(self.context, action, arguments)

    def result(self, action, **arguments):
        answer = self(action, **arguments)
        assert answer["ok"], self.aliases.reveal(str(answer))
        return answer["result"]

    def error(self, action, **arguments):
        return self(action, **arguments)["error"]
