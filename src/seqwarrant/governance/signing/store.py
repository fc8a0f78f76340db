"""Signed documents in audit/: each lies beside its signature, as `ssh-keygen` wants them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from seqwarrant.governance.project import AUDIT, Project
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import parse_json
from seqwarrant.spec.warrant import Signed
from seqwarrant.storage.atomic import write_bytes

_Document = TypeVar("_Document", bound=Frozen)


def path_of(kind: type[Frozen], sha256: str) -> Path:
    return AUDIT / f"{kind.__name__.lower()}s" / f"{sha256[:16]}.json"


def _signature_path(document: Path) -> Path:
    return document.with_name(f"{document.name}.sig")


@contextmanager
def recording(project: Project, kind: type[Frozen], signed: Signed) -> Iterator[Path]:
    """Stores a document, for the block to enter in the ledger. If it cannot, nothing is left."""
    path = project.root / path_of(kind, signed.sha256)
    try:
        write_bytes(_signature_path(path), signed.signature.encode())
        write_bytes(path, signed.text.encode())
        yield path
    except (OSError, UserError):
        path.unlink(missing_ok=True)
        _signature_path(path).unlink(missing_ok=True)
        raise


def stored(project: Project, kind: type[Frozen], sha256: str) -> Signed:
    """The document that the ledger recorded under this digest."""
    path = project.root / path_of(kind, sha256)
    try:
        signed = Signed(
            text=path.read_bytes().decode(), signature=_signature_path(path).read_text()
        )
    except (OSError, UnicodeError):
        raise UserError(f"{path} or its signature is missing or unreadable.") from None
    if signed.sha256 != sha256:
        raise UserError(f"{path} was edited after it was signed.")
    return signed


def opened(signed: Signed, kind: type[_Document]) -> _Document:
    where = f"the {kind.__name__.lower()}"
    return kind.parse(parse_json(signed.text, where), where)


def recorded(project: Project, kind: type[_Document], sha256: str) -> _Document:
    """What a stored document says. Its signature is not checked: `verify` does that."""
    return opened(stored(project, kind, sha256), kind)
