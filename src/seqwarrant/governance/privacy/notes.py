"""Free text could name a person, and the ledger cannot be erased. So it is kept beside the ledger.

The ledger holds a keyed digest: deleting the note erases the text, and nobody can test a guess.
"""

import hmac
import secrets
from pathlib import Path

from seqwarrant.governance.project import Project
from seqwarrant.storage.atomic import write_bytes

PRIVATE = Path("private")  # Outside results/ and audit/, and so outside every export.


def private_folder(project: Project) -> Path:
    folder = project.root / PRIVATE
    # The group may share the project, as far as the umask lets it. Others never may.
    folder.mkdir(mode=0o770, exist_ok=True)
    return folder


def keyed(project: Project, text: str) -> str:
    key = private_folder(project) / "key"
    with project.ledger.locked():
        if not key.exists():
            write_bytes(key, secrets.token_bytes(32))
    return hmac.new(key.read_bytes(), text.encode(errors="replace"), "sha256").hexdigest()


def keep(project: Project, text: str) -> str:
    digest = keyed(project, text)
    write_bytes(
        private_folder(project) / "notes" / f"{digest[:16]}.txt", text.encode(errors="replace")
    )
    return digest


def recall(project: Project, digest: str) -> str | None:
    """None where the note is erased, private, or not what the ledger recorded."""
    try:
        key = (project.root / PRIVATE / "key").read_bytes()
        text = (project.root / PRIVATE / "notes" / f"{digest[:16]}.txt").read_bytes()
    except OSError:
        return None
    return text.decode() if hmac.new(key, text, "sha256").hexdigest() == digest else None
