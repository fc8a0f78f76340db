"""What people sign."""

from functools import cached_property
from typing import Any, Literal

from pydantic import AwareDatetime, ConfigDict, Field

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.identity import Flag
from seqwarrant.spec.plan import Text
from seqwarrant.spec.policy import Person, Policy
from seqwarrant.storage import digests

MEANING = "I approve running this exact plan, for research use."
RELEASE_MEANING = "I have reviewed these results and their record, and release them for research."


class Bound(Frozen):
    """An input's identity: the SHA-256 of all of it or, for a large file, of sampled blocks."""

    size: int
    sha256: str
    sampled: bool = False


class Covers(Frozen):
    """All that the plan digest covers. It names inputs by logical name, never by path.

    Its parts are plain JSON, so that a later schema cannot change the digest of a stored one.
    """

    plan: dict[str, Any]
    samples: list[dict[str, Any]]
    policy: dict[str, Any]
    inputs: dict[str, Bound]
    workflow: dict[str, str]
    # The release of each input that is a resource. Left out when empty, as the digest has it.
    releases: dict[str, str] = Field(default_factory=dict, exclude_if=lambda given: not given)

    @cached_property
    def digest(self) -> str:
        return digests.of_value(self.plain())

    @cached_property
    def rules(self) -> Policy:
        return Policy.parse(self.policy, "the signed policy")


class Signed(Frozen):
    """A document's exact text, with an SSH signature over it."""

    model_config = ConfigDict(str_strip_whitespace=False)

    text: str
    signature: str

    @property
    def sha256(self) -> str:
        return digests.of_bytes(self.text.encode())


class Request(Frozen):
    format: Literal[1] = 1
    digest: str
    previous: str | None  # The digest of the plan that was approved last.
    pins: dict[str, str]  # Whole digests of large inputs, where a job has hashed them before.
    follows: str  # The ledger's head, which ties a signature to one project and its history.
    requester: Person
    time: AwareDatetime


class RequestFile(Frozen):
    """What an approver needs on a machine without the data."""

    request: Signed
    covers: Covers
    previous: Covers | None


class Warrant(Frozen):
    format: Literal[1] = 1
    digest: str
    covers: Covers
    pins: dict[str, str]
    follows: str
    request: Signed | None
    requester: Person
    approver: Person
    time: AwareDatetime
    expires: AwareDatetime
    meaning: str = MEANING
    yes: bool  # Signed with --yes, and so perhaps unread.
    standing: Signed | None = None  # The warrant that this one is derived from.

    @property
    def self_approved(self) -> bool:
        return self.requester.is_same(self.approver)


class Adoption(Frozen):
    """A changed policy, signed with no plan."""

    format: Literal[1] = 1
    policy: dict[str, Any]
    follows: str
    approver: Person
    time: AwareDatetime
    yes: bool

    @property
    def rules(self) -> Policy:
        return Policy.parse(self.policy, "the signed policy")


class Release(Frozen):
    format: Literal[1] = 1
    follows: str  # The ledger's head, which stands for every entry so far.
    warrant: str  # Of the last run.
    results: dict[str, str]  # SHA-256 by path.
    releaser: Person
    time: AwareDatetime
    meaning: Text
    yes: bool
    flags: tuple[Flag, ...] = ()  # The doubts about identity that the releaser signs for.
    complete: bool | None = None  # The whole plan had run. A standing one has no end.


class Revocation(Frozen):
    warrant: str
    by: Person
