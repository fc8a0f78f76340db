"""Changing the plan to meet a wish. A draft is written only if it passes every check."""

import difflib
import shutil
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import PLAN, Project
from seqwarrant.governance.signing.policies import as_written
from seqwarrant.registry.routing import Chosen, Need, NoMatch, Question, route
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Only, Plan, Saturate, Source
from seqwarrant.spec.reading.editing import edited, put
from seqwarrant.spec.reading.files import decode, read_bytes
from seqwarrant.spec.reading.yaml_text import MAX_YAML_BYTES, parse_yaml
from seqwarrant.spec.regions import is_path
from seqwarrant.storage.atomic import replacing

_SCOPE = ("subset", "regions")
_ANALYSES = ("saturate", "gwas", "compare", "pgx")
LIMITS = (*_SCOPE, *Only.model_fields)


class Wish(Frozen):
    """What a wish leaves out stays as it is.

    The genes, consequences and frequency narrow the model of its `need`, or else every model.
    """

    need: Need | None = None
    samples: tuple[str, ...] = ()
    genes: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    max_frequency: float | None = Field(default=None, ge=0, le=1)
    purpose: str | None = None
    drop: tuple[str, ...] = ()  # A score's name, or a limit to lift: one of LIMITS.

    @property
    def only(self) -> dict[str, Any]:
        given = self.model_dump(mode="json", include=set(Only.model_fields))
        return {key: value for key, value in given.items() if value not in (None, [])}


class Setup(Frozen):
    """Files, programs and analyses. A person chooses these, so they are no part of a wish."""

    fasta: str | None = None
    genes: str | None = None
    bed: str | None = None
    caller: str | None = None  # `none` for a plan that calls nothing.
    sources: tuple[Source, ...] = ()
    saturate: tuple[Saturate, ...] = ()
    gwas: dict[str, Any] = Field(default_factory=dict)  # Keys of that section, to set.
    compare: tuple[str, ...] = ()
    pgx: dict[str, Any] = Field(default_factory=dict)  # Likewise.


class Drafted(Frozen):
    diff: str  # Empty where the plan already was what is wished.
    chosen: Chosen | None
    digest: str
    notes: list[str]


def draft(project: Project, wish: Wish, setup: Setup | None = None) -> Drafted | Question | NoMatch:
    chosen = None
    if wish.need:
        outcome = route(wish.need, as_written(project))
        if not isinstance(outcome, Chosen):
            return outcome
        chosen = outcome
    for region in wish.regions:
        if is_path(region):
            raise UserError(f"The region {region!r} is a path. Write it as chr20:1000-2000.")

    path = (project.root / PLAN).resolve()
    saved = read_bytes(path, MAX_YAML_BYTES)
    before = decode(saved)

    def change(document: dict[str, Any]) -> None:
        _set_up(document, setup or Setup())
        _scope(document, wish)
        _score(document, wish, chosen)

    after = edited(before, str(PLAN), change)
    plan = Plan.parse(parse_yaml(after, str(PLAN)), str(PLAN))
    proposal = examine(project, plan)
    if after != before:
        if path.read_bytes() != saved:
            raise UserError(f"{PLAN} was edited while the draft was checked. Draft it again.")
        with replacing(path) as file:
            file.write_bytes(after.encode())
            shutil.copymode(path, file)
    lines = difflib.unified_diff(
        before.splitlines(), after.splitlines(), str(PLAN), str(PLAN), n=1, lineterm=""
    )
    return Drafted(
        diff="\n".join(lines),
        chosen=chosen,
        digest=proposal.covers.digest,
        notes=[*_kept(plan, wish, setup or Setup(), chosen), *proposal.findings.notes],
    )


def _set_up(document: dict[str, Any], setup: Setup) -> None:
    for key, path in (("fasta", setup.fasta), ("genes", setup.genes)):
        if path:
            put(_section(document, "reference", {}), key, path)
    if setup.bed:
        put(document, "regions", setup.bed)
    if setup.caller == "none":
        put(document, "call", None)
    elif setup.caller:
        call = _section(document, "call", {})
        put(call, "caller", setup.caller)
        for key in ("image", "module", "conda") * (setup.caller != "deepvariant"):
            put(call, key, None)
    for section, entries in (("annotate", setup.sources), ("saturate", setup.saturate)):
        for given in entries:
            entry = _entry(_section(document, section, []), name=given.name)
            for key, value in given.plain().items():
                put(entry, key, value)
    for section, values in (("gwas", setup.gwas), ("pgx", setup.pgx)):
        for key, value in values.items():
            put(_section(document, section, {}), key, value)
    if setup.compare:
        put(document, "compare", list(setup.compare))


def _scope(document: dict[str, Any], wish: Wish) -> None:
    scores = document.get("score") or []
    for name in wish.drop:
        if name in (*_SCOPE, *_ANALYSES):
            put(document, name, None)
        elif name in (names := list(map(_name, scores))):
            del scores[names.index(name)]
        elif name not in LIMITS:
            choices = ", ".join([*LIMITS, *names, *filter(document.get, _ANALYSES)])
            raise UserError(f"{PLAN} has no {name!r} to drop. Name {choices}.")
    for key, value in (
        ("purpose", wish.purpose),
        ("subset", sorted(set(wish.samples))),
        ("regions", list(wish.regions)),
    ):
        if value:
            put(document, key, value)


def _score(document: dict[str, Any], wish: Wish, chosen: Chosen | None) -> None:
    entries = document.get("score") or []
    if chosen:
        scores = _section(document, "score", [])
        taken = list(map(_name, scores))
        entry = _entry(scores, model=chosen.card.name, tissue=chosen.parameters.get("tissue"))
        if len(scores) > len(taken) and chosen.card.name in taken:
            tissue = "".join(filter(str.isalnum, chosen.parameters.get("tissue", "all")))
            put(entry, "name", f"{chosen.card.name}-{tissue}")
        for key, value in chosen.parameters.items():
            put(entry, key, value)
        entries = [entry]
    elif wish.only and not entries:
        raise UserError(f"{PLAN} has no model to narrow. Say which task to score.")
    for entry in entries:
        kept = {k: v for k, v in (entry.get("only") or {}).items() if k not in wish.drop}
        put(entry, "only", kept | wish.only or None)


def _kept(plan: Plan, wish: Wish, setup: Setup, chosen: Chosen | None) -> Iterator[str]:
    """What the plan still holds that the wish did not ask for."""
    if plan.subset and not wish.samples:
        yield f"The plan still takes only {_shown(plan.subset)}. Drop `subset` for every sample."
    if plan.regions and not (wish.regions or setup.bed):
        yield f"The plan still covers only {_shown(plan.regions)}. Drop `regions` for everything."
    for entry in plan.score:
        if chosen and (entry.model, entry.parameters.get("tissue")) != (
            chosen.card.name,
            chosen.parameters.get("tissue"),
        ):
            yield f"The plan still scores with {entry.name} too. Drop `{entry.name}` to stop that."
        for key, value in entry.only:
            if value is not None and key not in wish.only:
                yield f"{entry.name} still has `{key}` ({_shown(value)}). Drop it to score more."
    if chosen and not wish.purpose:
        yield f"The approver will read this purpose: {plan.purpose}"


def _section(document: dict[str, Any], key: str, empty: Any) -> Any:
    if document.get(key) is None:
        document[key] = empty
    return document[key]


def _entry(entries: list[dict[str, Any]], **identity: str | None) -> dict[str, Any]:
    """The first entry with these values, added if there is none."""
    for entry in entries:
        if all(entry.get(key) == value for key, value in identity.items()):
            return entry
    entries.append({key: value for key, value in identity.items() if value})
    return entries[-1]


def _name(entry: dict[str, Any]) -> str:
    return str(entry.get("name") or entry.get("model"))


def _shown(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
