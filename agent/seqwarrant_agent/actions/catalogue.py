"""What ships with the product: models and skills."""

from seqwarrant.registry.cards import model_card, model_cards
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant_agent.actions.cards import Context, Nothing, action
from seqwarrant_agent.skills import Skill, skills


class Named(Frozen):
    name: str


class ListedModel(Frozen):
    name: str
    tasks: tuple[str, ...]
    description: str


class Models(Frozen):
    models: list[ListedModel]


class ListedSkill(Frozen):
    name: str
    use_when: str
    not_when: str


class Skills(Frozen):
    skills: list[ListedSkill]


@action("catalogue")
def list_models(context: Context, _: Nothing) -> Models:
    """List the sequence models that a plan can score with, and their tasks."""
    return Models(
        models=[
            ListedModel(name=card.name, tasks=card.tasks, description=card.description)
            for card in model_cards()
        ]
    )


@action("catalogue")
def describe_model(context: Context, model: Named) -> ModelCard:
    """Give a model's card: its score, threshold, tissues, parameters, licence and limits."""
    return model_card(model.name)


@action("catalogue")
def list_skills(context: Context, _: Nothing) -> Skills:
    """List the skills, each with when to use it and when not to."""
    return Skills(skills=[ListedSkill(**s.model_dump(exclude={"text"})) for s in skills().values()])


@action("catalogue")
def load_skill(context: Context, skill: Named) -> Skill:
    """Read a skill: how to do one kind of work with these actions."""
    if skill.name not in (known := skills()):
        raise UserError(f"There is no such skill. Choose one of: {', '.join(known)}.")
    return known[skill.name]
