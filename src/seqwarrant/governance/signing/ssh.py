"""SSH signatures, made and checked by stock `ssh-keygen`."""

import os
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path

from seqwarrant.governance.refusal import Refusal
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Person
from seqwarrant.spec.warrant import Signed
from seqwarrant.storage.digests import canonical


def _keygen(*arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[bytes]:
    try:
        done = subprocess.run(["ssh-keygen", *arguments], input=text.encode(), capture_output=True)
    except FileNotFoundError:
        raise UserError("ssh-keygen is not on PATH. Install OpenSSH 8.1 or newer.") from None
    if done.stderr.startswith(b"No user exists"):  # Else every signature would look forged.
        raise UserError(
            f"ssh-keygen does not run for user {os.getuid()}, who has no account here. "
            "In a container, mount /etc/passwd, or add the user to it."
        )
    return done


def _namespace(kind: type[Frozen]) -> str:
    """Keeps a signature over one kind of document from passing as another."""
    return f"seqwarrant-{kind.__name__.lower()}"


def new_key(path: Path) -> Path:
    """Make a key with no passphrase, and return its public half."""
    _keygen("-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path).check_returncode()
    return path.with_name(f"{path.name}.pub")


def signer(key: Path, people: Collection[Person], role: str) -> Person:
    """Whose key this is. It asks for no passphrase."""
    listed = _keygen("-l", "-f", key)
    if listed.returncode:
        raise UserError(f"{key} is not an SSH key. Give your own, such as ~/.ssh/id_ed25519.")
    fingerprint = listed.stdout.split()[1].decode()
    for person in people:
        if person.fingerprint == fingerprint:
            return person
    names = ", ".join(dict.fromkeys(person.name for person in people))
    raise Refusal(
        "the policy does not list the key",
        f"{key} is not the key of {role} in the policy, which lists {names}. "
        "Use a listed key, or have an approver add this one.",
    )


def sign(document: Frozen, key: Path) -> Signed:
    text = canonical(document.plain()).decode()
    done = _keygen("-Y", "sign", "-f", key, "-n", _namespace(type(document)), text=text)
    if done.returncode:
        reason = " ".join(done.stderr.decode(errors="replace").split())
        raise UserError(
            f"{key} did not sign ({reason}). Give a private key that only you can read."
        )
    return Signed(text=text, signature=done.stdout.decode())


def is_signed_by(signed: Signed, kind: type[Frozen], person: Person) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        signers, signature = Path(folder, "signers"), Path(folder, "signature")
        signers.write_text(f"signer {person.key}\n")
        signature.write_text(signed.signature)
        options = ("-f", signers, "-I", "signer", "-n", _namespace(kind), "-s", signature)
        return _keygen("-Y", "verify", *options, text=signed.text).returncode == 0
