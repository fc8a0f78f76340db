"""The public keys that an auditor was given by another route than the project."""

import base64
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import KEY
from seqwarrant.spec.reading.files import decode, read_bytes

_MAX_BYTES = 2**22
_SUFFIXES = (".pub", ".pub.txt")  # Notepad adds the second.
_LINE = re.compile(rf"(?:(?P<before>.*?)[\s,]+)?{KEY}(?P<after>\s.*)?")
_LIMIT = re.compile(r"(?:^|[\s,])(@revoked|@?cert-authority|valid-after|valid-before)\b", re.I)
_RFC_4716 = re.compile(r"-+ BEGIN SSH2 PUBLIC KEY -+(.*?)-+ END SSH2 PUBLIC KEY -+", re.DOTALL)


def read_trusted(paths: Iterable[Path]) -> dict[str, str]:
    """Whose each key is. A folder stands for the .pub files in it."""
    return {key: owner for path in paths for file in _files(path) for key, owner in _keys(file)}


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("[!.]*") if file.name.lower().endswith(_SUFFIXES))
    if not files:
        raise UserError(f"{path} holds no .pub file. Give --trusted-keys for each key's file.")
    return files


def _keys(path: Path) -> Iterator[tuple[str, str]]:
    """From .pub files, joined or not, RFC 4716 blocks, and OpenSSH's allowed signers."""
    # Joining files leaves their byte order marks inside.
    text = decode(read_bytes(path, _MAX_BYTES)).replace("\ufeff", "")
    if "PRIVATE KEY" in text or text.startswith("PuTTY-User-Key-File"):
        raise UserError(
            f"{path} is a private key. Give the public one, which ends in .pub. If it is someone "
            "else's, tell them: whoever holds it can sign in their name."
        )
    numbered = enumerate(map(str.strip, _RFC_4716.sub(_as_line, text).splitlines()), 1)
    lines = {number: line for number, line in numbered if line and not line.startswith("#")}
    if not lines:
        raise UserError(f"{path} holds no key. Give the signers' SSH public keys, one a line.")
    for number, line in lines.items():
        where = f"{path} line {number}"
        if not (match := _LINE.fullmatch(line)):
            raise UserError(
                f"{where} holds no SSH public key. Give one key a line, unbroken, as in a "
                ".pub file: ssh-ed25519 AAAA... ada"
            )
        if len(re.findall(KEY, line)) > 1:
            raise UserError(f"{where} holds several keys. Give one key a line.")
        if limit := _LIMIT.search(match["before"] or ""):
            raise UserError(
                f"{where} limits its key with {limit[1]}, which is not applied "
                "here. Remove the line or, if you trust the key outright, the limit."
            )
        owner = (match["before"] or match["after"] or "").strip()
        yield f"{match['type']} {match['blob']}", f"{owner or f'line {number}'} ({path.name})"


def _as_line(block: re.Match[str]) -> str:
    """What PuTTY and `ssh-keygen -e` write. The lines below it keep their numbers."""
    lines = re.sub(r"\\\r?\n", "", block[1]).splitlines()
    blob = "".join(line.strip() for line in lines if ":" not in line)
    headers = {tag.lower(): value for tag, _, value in (line.partition(":") for line in lines)}
    try:
        key = base64.b64decode(blob)  # It starts with its type's length and name.
        kind = key[4 : 4 + int.from_bytes(key[:4])].decode()
    except ValueError:
        return block[0]
    return f"{kind} {blob} " + headers.get("comment", "").strip(' "') + "\n" * block[0].count("\n")
