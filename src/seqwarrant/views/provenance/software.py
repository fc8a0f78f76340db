"""The tools and models that jobs used, with the versions that the record supports."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

import yaml

from seqwarrant.governance.plans.names import DEEPVARIANT, site_model_name, weights_name
from seqwarrant.registry.cards import card_files, model_card
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Covers
from seqwarrant.storage import digests
from seqwarrant.storage.locations import BUNDLED
from seqwarrant.views.provenance.lineage import Done, Lineage
from seqwarrant.views.record.plan import short_digest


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


def covered_card(model: str, covers: Covers) -> ModelCard | None:
    """The installed card, if it is the very one that the warrant covers."""
    try:
        card = model_card(model)
    except UserError:
        return None
    shipped, digest = card_files(card), digests.Digests()
    if card.folder:
        bound, shipped = covers.inputs.get(site_model_name(model)), shipped[1:]
        if not bound or bound.sha256 != digest(card.folder):
            return None
    same = (covers.workflow.get(p.relative_to(BUNDLED).as_posix()) == digest(p) for p in shipped)
    return card if all(same) else None


def _model(name: str, covers: Covers) -> Software:
    parts = {"weights": weights_name(name), "the site's card and adapter": site_model_name(name)}
    detail = ", ".join(
        f"{part} SHA-256 {covers.inputs[bound].sha256[:12]}"
        for part, bound in parts.items()
        if bound in covers.inputs
    )
    if not (card := covered_card(name, covers)):
        caveat = (
            f"The card of {name} that the warrant covers is not the one installed here, so its "
            "version and citation are left out. Install the seqwarrant that made the results."
        )
        return Software(name=name, detail=detail or None, caveat=caveat)
    return Software(
        name=card.title, version=card.version, detail=detail or None, citation=card.citation
    )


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
            return _model(model, covers)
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
