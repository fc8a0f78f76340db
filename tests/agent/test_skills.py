import re

from seqwarrant_agent.actions import ACTIONS
from seqwarrant_agent.skills import skills

from tests.builders.context import Agent


def test_a_skill_is_listed_by_when_to_use_it_and_loaded_on_demand(lab):
    agent = Agent(lab)
    listed = agent.result("list_skills")["skills"]
    assert len(listed) == 10
    assert all(skill["use_when"] and skill["not_when"] and "text" not in skill for skill in listed)
    assert "`propose_plan`" in agent.result("load_skill", name="variant-effects")["text"]
    assert "no such skill" in agent.error("load_skill", name="../__init__")["message"]


def test_skills_are_short_and_name_only_what_exists():
    words = set(ACTIONS) | {p for a in ACTIONS.values() for p in a.arguments.model_fields}
    for skill in skills().values():
        assert len(skill.text.split()) < 200
        assert set(re.findall(r"`(\w+_\w+)`", skill.text)) <= words
        assert set(re.findall(r"\(see ([\w-]+)\)", skill.not_when)) <= set(skills())
