"""What a plan of tools offers, and the normal form of that. Nothing here changes folder."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from seqwarrant.governance.plans.names import (
    fixed_name,
    program_name,
    site_model_name,
    weights_name,
)
from seqwarrant.governance.plans.normal import Normal
from seqwarrant.governance.project import PLAN, POLICY
from seqwarrant.governance.signing import decisions
from seqwarrant.registry import resources, weights
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.tools import program, tool_cards, tools_file
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.policy import Policy
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.tool_plan import ToolPlan
from seqwarrant.spec.tools import ToolCard

UPLOADS = "uploads"


@dataclass(frozen=True)
class Offer:
    root: Path  # Of the plan's project. It is absolute.
    plan: ToolPlan
    policies: decisions.Policies

    @property
    def above(self) -> Path:
        """The project that the service runs in. The policy is that one's, and so are its paths."""
        return self.root.parent if (self.root / POLICY).is_symlink() else self.root

    def path(self, text: str) -> Path:
        return self.root / typed_path(text)

    @cached_property
    def cards(self) -> dict[str, ToolCard]:
        shipped = tool_cards()
        if unknown := [name for name in self.plan.tools if name not in shipped]:
            choices = ", ".join(shipped)
            raise UserError(f"{PLAN}: there is no tool {unknown[0]}. Choose from: {choices}.")
        own = tools_file(self.path(self.plan.cards)).tools if self.plan.cards else ()
        return {name: shipped[name] for name in self.plan.tools} | {c.tool_id: c for c in own}

    @cached_property
    def fixed(self) -> dict[str, dict[str, str]]:
        """Of those that some tool takes."""
        own = tools_file(self.path(self.plan.cards)).fixed if self.plan.cards else {}
        keys = sorted({key for card in self.cards.values() for key in card.fixed})
        return {key: self.plan.fixed.get(key, {}) | own.get(key, {}) for key in keys}

    @cached_property
    def folders(self) -> list[Path]:
        return [self.path(text).resolve() for text in self.plan.standing.folders]

    def lacks(self, card: ToolCard) -> list[str]:
        """Why the tool cannot be offered here."""
        found = [
            f"The tool {card.tool_id} needs {name}, which was not found. Install it, or take the "
            f"tool out of {PLAN}."
            for name in card.bound_programs
            if not program(card, name)
        ]
        return found + [
            f"The tool {card.tool_id} needs a {key}. Add `{key}: {{NAME: PATH}}` under `fixed`."
            for key, fixed in card.fixed.items()
            if not fixed.optional and not self.fixed[key]
        ]

    def denials(self, where: str, data: list[Path]) -> list[tuple[str, str]]:
        """Of the plan and these files, by one policy."""
        policy, data_class = self.policies[where], self.plan.data_class
        models = [model_card(name) for name in self.plan.models]
        found = list(decisions.denials(self._anchored(policy), self.plan, data, models))
        for card in self.cards.values():
            found += decisions.tool_denials(policy, card, data_class)
        return found

    def _anchored(self, policy: Policy) -> Policy:
        folders = policy.input_folders
        if folders is not None:
            folders = (
                *(str(self.above / typed_path(f)) for f in folders),
                str(self.root / UPLOADS),
            )
        classes = {str(self.above / typed_path(f)): c for f, c in policy.folder_classes.items()}
        return policy.model_copy(update={"input_folders": folders, "folder_classes": classes})

    def _portable(self, folder: Path) -> str:
        """One in the project moves with it."""
        inside = folder.is_relative_to(self.above)
        return os.path.relpath(folder, self.root) if inside else str(folder)

    def _choices(self, key: str) -> list[str]:
        """A set, but for the first where a tool gives its caller no choice, and so takes that."""
        names, cards = list(self.fixed[key]), self.cards.values()
        first = any(key in card.fixed and key not in card.properties for card in cards)
        return names[:first] + sorted(names[first:])

    def normal(self, problems: list[str]) -> Normal:
        normal = Normal(problems, self.plan.plain(), data=list(self.folders))
        del normal.plan["cards"]  # The cards themselves are covered, wherever they lie.
        normal.plan["tools"] = {name: card.plain() for name, card in self.cards.items()}
        normal.plan["standing"] |= {
            "entry_points": sorted(set(self.plan.standing.entry_points)),
            "folders": sorted(set(map(self._portable, self.folders))),
        }
        normal.plan["fixed"] = {key: self._choices(key) for key in self.fixed}
        for key, named in self.fixed.items():
            for name, text in named.items():
                if problem := resources.unusable(text):
                    problems.append(f"{PLAN}: fixed.{key}.{name}: {problem}")
                elif os.access(path := self.path(text), os.R_OK):
                    normal.files[fixed_name(key, name)] = path
                    normal.data.append(path)
                else:
                    problems.append(f"fixed.{key}.{name}: {path} cannot be read. Correct its path.")
        for card in self.cards.values():
            problems += self.lacks(card)
            for index, name in enumerate(card.bound_programs):
                if found := program(card, name):
                    normal.files[program_name(card.tool_id, index, name)] = found
        normal.plan["models"] = {}
        for name in self.plan.models:
            with collecting(problems):
                normal.cards.append(model := model_card(name))
                normal.plan["models"][name] = model.address
                places = {weights_name: weights.installed(model), site_model_name: model.folder}
                normal.files |= {named(name): place for named, place in places.items() if place}
        return normal
