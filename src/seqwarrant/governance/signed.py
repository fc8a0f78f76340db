"""Signed documents in audit/: each lies beside its signature, as `ssh-keygen` wants them."""

from pathlib import Path
from typing import TypeVar

from seqwarrant.governance.project import AUDIT, Project
from seqwarrant.spec.documents import Frozen, parse_json
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.warrant import Signed
from seqwarrant.storage.atomic import write_bytes

_Document = TypeVar("_Document", bound=Frozen)


def path_of(kind: type[Frozen], sha256: str) -> Path:
    return AUDIT / f"{kind.__name__.lower()}s" / f"{sha256[:16]}.json"


def _signature_path(document: Path) -> Path:
    return document.with_name(f"{document.name}.sig")


def store(project: Project, kind: type[Frozen], signed: Signed) -> Path:
    path = project.root / path_of(kind, signed.sha256)
    write_bytes(path, signed.text.encode())
    write_bytes(_signature_path(path), signed.signature.encode())
    return path


def stored(project: Project, kind: type[Frozen], sha256: str) -> Signed:
    """The document that the ledger recorded under this digest."""
    path = project.root / path_of(kind, sha256)
    try:
        signed = Signed(text=path.read_text(), signature=_signature_path(path).read_text())
    except (OSError, UnicodeError):
        raise UserError(f"{path} or its signature is missing or unreadable.") from None
    if signed.sha256 != sha256:
        raise UserError(f"{path} was edited after it was signed.")
    return signed


def opened(signed: Signed, kind: type[_Document]) -> _Document:
    where = f"the {kind.__name__.lower()}"
    return kind.parse(parse_json(signed.text, where), where)
