"""A resource's card: registry/resources/NAME.yaml."""

from typing import Literal

from seqwarrant.spec.cards import FileName, Files, Licence
from seqwarrant.spec.documents import Frozen, Name
from seqwarrant.spec.plan import InfoKey


class ResourceCard(Frozen):
    name: Name  # It holds the release, so that an upgrade never moves a plan to another.
    title: str
    release: str | None = None  # None where the maker serves only the latest.
    use: str  # Where a plan names it.
    # What the maker's files become: an indexed FASTA, one slimmed VCF, an image, or themselves.
    form: Literal["genome", "sites", "image", "file", "folder"]
    source: Files
    optional: tuple[FileName, ...] = ()  # Files that a local copy may lack.
    fields: tuple[InfoKey, ...] = ()  # The INFO keys that `sites` keeps.
    size: str  # Roughly.
    confirmed: bool  # Whether a fetch from its addresses has been seen to work.
    licence: Licence
    citation: str
    limits: tuple[str, ...] = ()
