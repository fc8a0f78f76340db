"""Papers and studies: those that a run saved, and a live search by name."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field

from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing import policies, warrants
from seqwarrant.governance.signing.store import recorded
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.literature import LITERATURE, Literature, Names, Search, Searches, Topic
from seqwarrant.spec.warrant import Warrant
from seqwarrant.steps.literature.search import search
from seqwarrant.views.results import lookup
from seqwarrant.views.results.saved import Saved, vouched
from seqwarrant_agent.actions.cards import Context, action
from seqwarrant_agent.privacy.aliases import as_data


class About(Names):
    sample: str | None = None


class Topics(Frozen):
    total: int
    topics: list[dict[str, Any]] = Field(description="An unavailable search says nothing")


# Which genes and drugs were searched for tells what the samples carry.
@action("variants")
def view_literature(context: Context, about: About) -> Topics:
    """Give the saved papers and studies, for all topics or for a gene, a drug or a sample."""
    found = Literature.read(vouched(context.project, LITERATURE))
    sample = about.sample and Saved(context.project).sample(context.aliases.sample(about.sample))
    topics = found.of(sample) if sample else found.topics
    return _shown(
        topic
        for topic in topics
        if all(
            not asked or asked.lower() == (name or "").lower()
            for asked, name in ((about.gene, topic.gene), (about.drug, topic.drug))
        )
    )


@action("network")
def search_literature(context: Context, names: Names) -> Topics:
    """Search Europe PMC and ClinicalTrials.gov now, for one gene's symbol, one drug, or both."""
    project = context.project
    if not (names.gene or names.drug):
        raise UserError("Give a gene, a drug, or both.")
    with project.recording_refusals("search_literature"):
        sha256, searches = _signed_searches(project)
    topic = Topic(
        gene=names.gene and _listed(names.gene, lookup.genes(project)["gene"].drop_nulls(), "gene"),
        drug=names.drug and _listed(names.drug, lookup.drugs(project), "drug"),
    )
    project.ledger.append(  # First, so that nothing leaves unrecorded.
        "searched",
        conversation=context.conversation,
        warrant=sha256,
        names=str(topic),
        addresses=searches.addresses,
    )
    return _shown(search([topic], searches))


def _signed_searches(project: Project) -> tuple[str, Searches]:
    """The addresses are the warrant's, so an edit to the plan sends nothing elsewhere."""
    for where, policy in policies.in_force(project).items():
        if not policy.network:
            raise Refusal("the policy forbids the network", f"{where} lacks `network: true`.")
    if approval := project.history.approval:
        warrant = recorded(project, Warrant, sha256 := approval["warrant"])
        warrants.require_in_force(project, sha256, warrant)
        if section := warrant.covers.plan.get("literature"):
            return sha256, Searches.model_validate(section)
    raise Refusal(
        "no approved plan has a literature section", f"Add one to the plan. {warrants.APPROVE}"
    )


def _listed(name: str, known: Iterable[str], kind: str) -> str:
    """In the list's own spelling, so that not even a letter's case is the model's."""
    if found := next((each for each in known if each.lower() == name.lower()), None):
        return found
    where = "the plan's gene models" if kind == "gene" else "the plan's CPIC tables"
    raise UserError(f"Nothing was sent: that {kind} is not in {where}. Give its exact name.")


def _shown(topics: Iterable[Topic]) -> Topics:
    shown = [
        topic.model_dump(mode="json", include={"gene", "drug", "samples"})
        | {"searches": [_search(each) for each in topic.searches]}
        for topic in topics
    ]
    return Topics(total=len(shown), topics=shown)


def _search(found: Search[Any]) -> dict[str, Any]:
    facts = found.model_dump(mode="json", exclude={"records", "status"}, exclude_none=True)
    if found.status == "unavailable":
        return facts | {"state": found.status}
    records = [
        {
            key: as_data(value if isinstance(value, str) else ", ".join(value))
            for key, value in record
            if value and key != "authors"
        }
        for record in found.records
    ]
    return facts | {"state": found.status, "records": records}
