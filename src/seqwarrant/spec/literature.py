"""Retrieved literature: the plan's section, and results/literature/literature.json."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Generic, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.reading.files import read_json

LITERATURE = "results/literature/literature.json"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Neither holds a quote, a colon or a star, so a name can be no query syntax, place or star allele.
GeneName = Annotated[str, Field(pattern=r"^[0-9]{0,2}[A-Za-z][A-Za-z0-9._-]{0,29}$")]
DrugName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9 ,/()-]{0,79}$")]


class Searches(Frozen):
    """The plan's `literature`."""

    genes: int = Field(default=5, ge=0, le=100)  # For each sample, as is the next.
    findings: int = Field(default=20, ge=0, le=500)
    papers: int = Field(default=5, ge=0, le=200)  # For each topic, as is the next.
    studies: int = Field(default=3, ge=0, le=200)
    patience: float = Field(default=60, gt=0, le=600)  # Seconds for one search, with its retries.
    europepmc: str = "https://www.ebi.ac.uk/europepmc/webservices/rest/search"
    clinicaltrials: str = "https://clinicaltrials.gov/api/v2/studies"

    @field_validator("europepmc", "clinicaltrials")
    @classmethod
    def _a_plain_address(cls, address: str) -> str:
        parts = urlsplit(address)
        schemes = ("https", "http") if parts.hostname in LOOPBACK else ("https",)
        plain = address.isascii() and address.isprintable() and not set(address) & set("?#@\\ ")
        if not (plain and parts.scheme in schemes and parts.hostname and parts.port != 0):
            raise ValueError(
                "give an https:// address with no login or query; http:// is for this machine only"
            )
        return address

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not self.addresses:
            raise ValueError("papers and studies are both 0; raise one, or remove the section")
        return self

    @property
    def addresses(self) -> list[str]:
        """Those that are asked."""
        return [self.europepmc] * bool(self.papers) + [self.clinicaltrials] * bool(self.studies)


class Names(Frozen):
    """All that a search sends."""

    gene: GeneName | None = None
    drug: DrugName | None = None

    def __str__(self) -> str:
        return " and ".join(filter(None, (self.gene, self.drug)))


class Paper(Frozen):
    """Its text is its authors', with the markup taken out."""

    source: str = Field(pattern=r"^[A-Z]{3}$")  # With `id`, its identity at Europe PMC.
    id: str = Field(pattern=r"^[A-Za-z0-9._-]{1,40}$")
    pmid: str | None = None
    pmcid: str | None = None
    doi: str | None = None
    title: str
    authors: str | None = None
    journal: str | None = None
    year: str | None = None

    @property
    def url(self) -> str:
        return f"https://europepmc.org/article/{self.source}/{self.id}"


class Study(Frozen):
    id: str = Field(pattern=r"^NCT[0-9]{8}$")
    title: str
    status: str | None = None
    phases: tuple[str, ...] = ()

    @property
    def url(self) -> str:
        return f"https://clinicaltrials.gov/study/{self.id}"


Record = TypeVar("Record", Paper, Study)


class Search(Frozen, Generic[Record]):
    service: str
    address: str
    query: str
    time: datetime
    status: Literal["retrieved", "unavailable"]  # Only when retrieved does no record mean none.
    reason: str | None = None  # Why it was unavailable.
    hits: int | None = None  # As the service counts them.
    records: tuple[Record, ...] = ()


class Topic(Names):
    """A top gene, or with `drug` a drug-gene finding. A search that the plan turns off is None."""

    samples: tuple[str, ...] = ()
    papers: Search[Paper] | None = None
    studies: Search[Study] | None = None

    @property
    def searches(self) -> list[Search[Paper] | Search[Study]]:
        return [search for search in (self.papers, self.studies) if search]


class Literature(Frozen):
    topics: tuple[Topic, ...]
    withheld: tuple[str, ...] = ()  # Not sent, since they lack the form of a gene's or drug's name.

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_json(path), str(path))

    def of(self, sample: str) -> Iterator[Topic]:
        return (topic for topic in self.topics if sample in topic.samples)

    @property
    def unavailable(self) -> int:
        return sum(s.status == "unavailable" for topic in self.topics for s in topic.searches)
