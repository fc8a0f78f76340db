"""The policy: config/policy.yaml, and the site's, which has the same keys."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from seqwarrant.spec.documents import MAX_WHOLE, Count, Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import DATA_CLASSES, DataClass, Text
from seqwarrant.spec.reading.files import read_yaml
from seqwarrant.spec.reading.paths import tidied
from seqwarrant.storage.digests import of_value

SITE_POLICY = Path("/etc/seqwarrant/policy.yaml")
KEY = r"(?P<type>(?:ssh|ecdsa|sk)-[\w@.-]+)\s+(?P<blob>AAAA[A-Za-z0-9+/]+=*)"
_PUBLIC_KEY = re.compile(rf"{KEY}(?:\s.*)?")


class Person(Frozen):
    name: str = Field(min_length=1, max_length=100)
    key: str

    @field_validator("key")
    @classmethod
    def _without_comment(cls, key: str) -> str:
        match = _PUBLIC_KEY.fullmatch(key)
        if not match or len(match[2]) % 4:
            raise ValueError("give the whole line of an SSH public key, such as id_ed25519.pub")
        return f"{match[1]} {match[2]}"

    @property
    def fingerprint(self) -> str:
        """As `ssh-keygen -l` prints it."""
        digest = hashlib.sha256(base64.b64decode(self.key.split()[1])).digest()
        return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")

    def among(self, people: Iterable["Person"]) -> bool:
        return any(person.key == self.key for person in people)

    def is_same(self, other: "Person") -> bool:
        """One person may hold two keys, and one key go under two names."""
        return self.key == other.key or self.name.casefold() == other.name.casefold()

    def __str__(self) -> str:
        return f"{self.name} ({self.fingerprint})"


class Budget(Frozen):
    """The first four bound each job, under Snakemake's names for them. The rest bound a plan."""

    threads: Count = 32
    mem_mb: Count = 128_000
    runtime: Count = 2880  # Minutes.
    gpu: int = Field(default=1, ge=0, le=MAX_WHOLE)
    jobs: Count = 100_000
    cpu_hours: PositiveFloat = 50_000

    def within(self, other: Self) -> Self:
        return self.model_copy(update={k: min(v, getattr(other, k)) for k, v in self})


class Endpoint(Frozen):
    """A language model that the planner may talk to."""

    model: Text  # As litellm names it, such as anthropic/claude-sonnet-4-5.
    api_base: Text | None = None
    local: bool = False  # It runs on the site, so variants of data that is not public may reach it.
    data_classes: tuple[DataClass, ...] = ("public", "research")

    @model_validator(mode="after")
    def _local_has_an_address(self) -> Self:
        # With none, litellm takes the provider's own, or one from a variable that nobody signed.
        if self.local and not self.api_base:
            raise ValueError("a local model needs its api_base, such as http://127.0.0.1:11434/v1")
        return self

    @property
    def normal(self) -> Self:
        address = self.api_base and (self.api_base.rstrip("/") or self.api_base)
        classes = tuple(sorted(set(self.data_classes)))
        return self.model_copy(update={"api_base": address, "data_classes": classes})


class Authority(Frozen):
    """What the ledger keeps of a policy: which it is, and who may sign the next, and how."""

    policy: str
    approvers: tuple[Person, ...]
    allow_yes: bool


class Policy(Frozen):
    """Where a list may be left out, leaving it out permits all, and an empty one permits none."""

    approvers: tuple[Person, ...] = ()
    requesters: tuple[Person, ...] = ()
    releasers: tuple[Person, ...] = ()  # With none, the approvers.
    self_approval: bool = False
    self_release: bool = True  # Whether a plan's requester or approver may release its results.
    allow_yes: bool = True
    warrant_days: float = Field(default=30, gt=0, le=3660)
    data_classes: tuple[DataClass, ...] = ("public", "research")
    input_folders: tuple[Text, ...] | None = None
    folder_classes: dict[Text, DataClass] = Field(default_factory=dict)
    models: tuple[str, ...] | None = None
    licences: tuple[str, ...] | None = None
    network: bool = False
    hosted_data_classes: tuple[DataClass, ...] = ()  # Whose variants may go to a hosted model.
    endpoints: tuple[Endpoint, ...] = ()
    sequence_design: bool = False
    budget: Budget = Field(default_factory=Budget)

    @property
    def authority(self) -> Authority:
        # Without defaults, so that a key added by a later version leaves the digest as it was.
        digest = of_value(self.model_dump(mode="json", exclude_defaults=True))
        return Authority(policy=digest, approvers=self.approvers, allow_yes=self.allow_yes)

    @property
    def normal(self) -> Self:
        """The form that is signed: one for each meaning.

        Parsing must not give it, since ledgers hold the digests of policies signed in other forms.
        """
        folders = self.input_folders
        # Where two name one folder, both apply, so the more guarded class is written last.
        classes = sorted(self.folder_classes.items(), key=lambda pair: DATA_CLASSES.index(pair[1]))
        endpoints = {endpoint.normal for endpoint in self.endpoints}
        return self.model_copy(
            update={
                "releasers": () if self.releasers == self.approvers else self.releasers,
                "input_folders": folders and tuple(sorted(set(map(tidied, folders)))),
                "folder_classes": {tidied(folder): lowest for folder, lowest in classes},
                "endpoints": tuple(sorted(endpoints, key=Endpoint.model_dump_json)),
            }
        )

    @field_validator("data_classes", "hosted_data_classes", "input_folders", "models", "licences")
    @classmethod
    def _as_a_set(cls, values: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return values and tuple(sorted(set(values)))

    @field_validator("approvers", "requesters", "releasers")
    @classmethod
    def _by_name(cls, people: tuple[Person, ...]) -> tuple[Person, ...]:
        return tuple(sorted(set(people), key=lambda person: (person.name, person.key)))


def site_policy() -> dict[str, Policy]:
    """The site's policy by its path, or nothing. A user's variable never displaces the file."""
    path = SITE_POLICY if SITE_POLICY.exists() else os.environ.get("SEQWARRANT_SITE_POLICY")
    if not path:
        return {}
    policy = Policy.parse(read_yaml(Path(path)), str(path))
    if loose := [folder for folder in policy.folder_classes if not Path(folder).is_absolute()]:
        raise UserError(
            f"{path}: folder_classes has {loose[0]}, which would be another folder for each "
            "project or user, and protect none. Write its full path."
        )
    return {str(path): policy}
