"""The identity flags that hold a release: a project's own, its children's, and those between."""

from collections.abc import Hashable, Iterator
from pathlib import Path

from seqwarrant.governance.project import Project
from seqwarrant.governance.signing.store import recorded
from seqwarrant.spec.identity import FINGERPRINTS, IDENTITY, Fingerprint, Flag, Identity
from seqwarrant.spec.reading.files import parse_json, read_json
from seqwarrant.spec.warrant import Release, Warrant

_UNCHECKED = "Calls were made, but the run stopped short of the whole cohort's identity check."


def raised(project: Project) -> list[Flag]:
    """For a project that verifies. Files that an export leaves out raise nothing."""
    children = {f" in {name}": Project(project.root / name) for name in project.history.children}
    family = {"": project} | children
    flags = [
        flag.model_copy(update={"samples": tuple(name + where for name in flag.samples)})
        for where, member in family.items()
        for flag in _own(member)
    ]
    return list(dict.fromkeys([*flags, *(_between(family) if children else ())]))


def unsigned(project: Project, release: Release) -> Iterator[str]:
    signed = {(flag.kind, flag.samples) for flag in release.flags}
    for flag in raised(project):
        # A release from before there was a check could not sign for the lack of one.
        excused = flag.kind == "unchecked" and "flags" not in release.model_fields_set
        if (flag.kind, flag.samples) not in signed and not excused:
            yield f"The release does not sign for this flag. {flag}"


def _own(project: Project) -> list[Flag]:
    history, path = project.history, project.root / IDENTITY
    made = IDENTITY in history.made
    flags = Identity.parse(read_json(path), str(path)).flags if made and path.is_file() else []
    if made and not history.pilot:  # A pilot's samples are compared with none of the others.
        return flags
    called = tuple(n for n in _subjects(project) if f"results/calls/{n}.vcf.gz" in history.made)
    return [*flags, Flag(kind="unchecked", samples=called, reason=_UNCHECKED)] if called else flags


def _subjects(project: Project) -> dict[str, str | None]:
    """By sample, as the warrant of the project's own last run has them."""
    if not (run := project.history.run):
        return {}
    rows = recorded(project, Warrant, run["warrant"]).covers.samples
    return {row["sample"]: row.get("subject") for row in rows}


def _between(family: dict[str, Project]) -> list[Flag]:
    from seqwarrant.steps.identity.concordance import compare

    prints: list[Fingerprint] = []
    people: list[Hashable] = []
    for where, member in family.items():
        if FINGERPRINTS not in member.history.made:
            continue
        if not (path := member.root / FINGERPRINTS).is_file():
            return []
        subjects = _subjects(member)
        for each in _fingerprints(path):
            prints.append(each.model_copy(update={"sample": each.sample + where}))
            # With no subject, a name that comes twice still claims to be one person.
            people.append(subjects.get(each.sample) or (each.sample,))
    return [flag for each in compare(prints, people) for flag in each.flags]


def _fingerprints(path: Path) -> Iterator[Fingerprint]:
    with path.open("rb") as lines:
        for line in lines:
            yield Fingerprint.parse(parse_json(line, str(path)), str(path))
