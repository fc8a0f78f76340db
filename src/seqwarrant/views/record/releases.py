"""The releases that a ledger records. `verify` judges them."""

from collections.abc import Iterator

from seqwarrant.governance.project import Project
from seqwarrant.governance.signing.store import recorded
from seqwarrant.spec.warrant import Release


def releases(project: Project) -> Iterator[Release]:
    """The latest first."""
    for entry in reversed(project.ledger.entries()):
        if entry["event"] == "released":
            yield recorded(project, Release, entry["release"])


def signed_off(release: Release) -> str:
    return f"by {release.releaser} on {release.time:%Y-%m-%d}"
