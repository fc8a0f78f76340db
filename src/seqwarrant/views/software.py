"""The tools and models that jobs used, with the versions that the record supports."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

import yaml

from seqwarrant.governance.names import DEEPVARIANT, weights_name
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.warrant import Covers
from seqwarrant.storage import digests
from seqwarrant.storage.locations import BUNDLED
from seqwarrant.views.lineage import Done, Lineage
from seqwarrant.views.plan import short_digest


class Software(Frozen):
    name: str
    version: str | None = None
    detail: str | None = None  # What else identifies it.
    citation: str | None = None
    caveat: str | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, [self.name, self.version, self.detail and f"({self.detail})"]))


@cache
def _citations() -> dict[str, str]:
    return dict(yaml.safe_load((BUNDLED / "registry" / "citations.yaml").read_bytes()))


@cache
def _tool(name: str, version: str | None, detail: str | None = None) -> Software:
    return Software(name=name, version=version, detail=detail, citation=_citations().get(name))


def _in_pysam(name: str, recorded: str) -> Software:
    version = import_module("pysam.version")
    # Only that very pysam knows which version it holds.
    own = getattr(version, f"__{name.lower()}_version__")
    return _tool(name, own if version.__version__ == recorded else None, f"in pysam {recorded}")


@cache
def _model(name: str, weights: str, card_sha256: str | None) -> Software:
    detail, installed = f"weights SHA-256 {weights[:12]}", BUNDLED / _card_path(name)
    if not installed.is_file() or digests.of_file(installed) != card_sha256:
        caveat = (
            f"The card of {name} that the warrant covers is not the one installed here, so its "
            "version and citation are left out. Install the seqwarrant that made the results."
        )
        return Software(name=name, detail=detail, caveat=caveat)
    card = model_card(name)
    return Software(name=card.title, version=card.version, detail=detail, citation=card.citation)


def _card_path(model: str) -> str:
    return f"registry/models/{model}.yaml"


def tool_of(job: Done, covers: Covers) -> Software | None:
    """The outside program or model that does this job's work, if one does."""
    match job.step:
        case "bcftools":
            return _in_pysam("bcftools", job.submitted["environment"]["pysam"])
        case "deepvariant":
            return _tool("DeepVariant", None, short_digest(covers, DEEPVARIANT))
        case "score":
            name = job.submitted["wildcards"]["score"]
            model = next(entry["model"] for entry in covers.plan["score"] if entry["name"] == name)
            weights = covers.inputs[weights_name(model)].sha256
            return _model(model, weights, covers.workflow.get(_card_path(model)))
    return None


def _used(lineage: Lineage, job: Done) -> Iterator[Software]:
    yield _tool("seqwarrant", job.run["version"])
    yield _tool("Snakemake", job.run.get("snakemake"))
    if pysam := job.submitted["environment"].get("pysam"):
        yield _in_pysam("HTSlib", pysam)
    if tool := tool_of(job, lineage.warrant(job.submitted["warrant"]).covers):
        yield tool


def software(lineage: Lineage, jobs: Iterable[Done]) -> list[Software]:
    return list(dict.fromkeys(each for job in jobs for each in _used(lineage, job)))
