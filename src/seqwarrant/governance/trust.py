"""The public keys that an auditor was given by another route than the project."""

import re
from pathlib import Path

from seqwarrant.spec.documents import decode, read_bytes
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import KEY

_MAX_BYTES = 2**22
_LINE = re.compile(rf"(?:(?P<before>.*?)[\s,]+)?{KEY}(?P<after>\s.*)?")
_LIMIT = re.compile(r"(?:^|[\s,])(@revoked|@?cert-authority|valid-after|valid-before)\b", re.I)


def read_trusted(path: Path) -> dict[str, str]:
    """Whose each key is. It reads .pub files, joined or not, and OpenSSH's allowed signers."""
    text, keys = decode(read_bytes(path, _MAX_BYTES)), {}
    if "PRIVATE KEY" in text:
        raise UserError(f"{path} is a private key. Give the public one, which ends in .pub.")
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if match := not line.startswith("#") and _LINE.fullmatch(line):
            if len(re.findall(KEY, line)) > 1:
                raise UserError(f"{path} line {number} holds several keys. Give one key a line.")
            if limit := _LIMIT.search(match["before"] or ""):
                raise UserError(
                    f"{path} line {number} limits its key with {limit[1]}, which is not applied "
                    "here. Remove the line or, if you trust the key outright, the limit."
                )
            owner = (match["before"] or match["after"] or "").strip()
            keys[f"{match['type']} {match['blob']}"] = owner or f"line {number}"
        elif line and not line.startswith("#"):
            raise UserError(
                f"{path} line {number} holds no SSH public key. Give one key a line, as in a "
                ".pub file: ssh-ed25519 AAAA... ada"
            )
    if not keys:
        raise UserError(f"{path} holds no key. Give the signers' SSH public keys, one a line.")
    return keys
