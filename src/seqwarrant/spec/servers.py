"""A server card: a place where the service's runs may go."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from seqwarrant.spec.documents import Frozen, Name
from seqwarrant.spec.literature import LOOPBACK
from seqwarrant.spec.plan import DataClass, Text

EVERY_TOOL = "*"


class Offer(Frozen):
    tool_id: Name | Literal["*"]
    features: tuple[Text, ...] = ()  # What a tool's card may require.


class Capabilities(Frozen):
    tools: tuple[Offer, ...] = (Offer(tool_id=EVERY_TOOL),)


class Capacity(Frozen):
    """The most that one run may ask for. What is left out has no bound but the policy's."""

    cpu: PositiveInt | None = None
    ram_gb: PositiveFloat | None = None
    gpu: NonNegativeInt = 0
    minutes: PositiveInt | None = None


class Storage(Frozen):
    max_input_gb: PositiveFloat | None = None  # A run's uploads, together.


class ServerPolicies(Frozen):
    max_concurrent_runs: PositiveInt = 4
    data_classes: tuple[DataClass, ...] | None = None  # Left out, all that the policy permits.


class ServerCard(Frozen):
    server_id: Name
    display_name: Text | None = None
    adapter_type: Literal["local", "slurm", "profile", "http"]
    profile: Text | None = None
    url: Text | None = None
    token_variable: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    capabilities: Capabilities = Field(default_factory=Capabilities)
    resources: Capacity = Field(default_factory=Capacity)
    storage: Storage = Field(default_factory=Storage)
    policies: ServerPolicies = Field(default_factory=ServerPolicies)

    @field_validator("url")
    @classmethod
    def _is_safe_for_a_token(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        schemes = ("https", "http") if parts.hostname in LOOPBACK else ("https",)
        if parts.scheme not in schemes or not parts.hostname:
            raise ValueError("give an address that starts with https://, or http:// on loopback")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("give the address alone, and name the token in token_variable")
        return url.rstrip("/")

    @model_validator(mode="after")
    def _has_its_adapters_keys(self) -> Self:
        kind = self.adapter_type
        needed = {"profile": ["profile"], "http": ["url", "token_variable"]}.get(kind, [])
        for key in ("profile", "url", "token_variable"):
            if key in needed and not getattr(self, key):
                raise ValueError(f"a server of the type {kind} needs {key}")
            if getattr(self, key) and key not in needed and (kind, key) != ("slurm", "profile"):
                raise ValueError(f"a server of the type {kind} has no use for {key}: remove it")
        return self

    def features(self, tool_id: str) -> set[str] | None:
        """None where it does not offer the tool."""
        offers = [o for o in self.capabilities.tools if o.tool_id in (tool_id, EVERY_TOOL)]
        return {feature for offer in offers for feature in offer.features} if offers else None


class Servers(Frozen):
    servers: tuple[ServerCard, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [server.server_id for server in self.servers]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two servers have the server_id {twice[0]}: rename one")
        return self
