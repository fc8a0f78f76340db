"""Small files, read whole within a limit: as bytes, text, YAML or JSON."""

import json
import stat
from pathlib import Path
from typing import Any

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.yaml_text import MAX_YAML_BYTES, parse_yaml

MAX_JSON_BYTES = 64 * 2**20
MAX_JSON_DEPTH = 100
_SHELL_PIPES = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        # A pipe could keep us waiting for ever. One that a shell made, with <(...), is meant.
        piped, found = str(path).startswith(_SHELL_PIPES), path.stat()
        if not (piped or stat.S_ISREG(found.st_mode)):
            raise UserError(f"{path} is a folder, a pipe or a device. Give the path of a file.")
        with path.open("rb") as file:
            content = file.read(limit + 1) if found.st_size <= limit else b""
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path and its permissions.") from None
    if max(found.st_size, len(content)) > limit:
        raise UserError(f"{path} is over the limit of {limit >> 20} MiB. Is it the right file?")
    return content


def decode(content: bytes) -> str:
    """By its byte order mark, else as UTF-8, else as Windows saves it. Nothing is guessed."""
    from bs4.dammit import UnicodeDammit

    # Latin-1 takes any byte, so the text never depends on which detectors are installed.
    encodings = ["utf-8", "cp1252", "latin-1"]
    return (content and UnicodeDammit(content, user_encodings=encodings).unicode_markup) or ""


def read_yaml(path: Path) -> Any:
    return parse_yaml(decode(read_bytes(path, MAX_YAML_BYTES)), str(path))


def parse_json(text: str | bytes, where: str) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where} is not JSON ({error}). Ask for a fresh copy.") from None
    level: list[Any] = [[value]]
    for _ in range(MAX_JSON_DEPTH + 1):
        inner = (part.values() if isinstance(part, dict) else part for part in level)
        level = [item for items in inner for item in items if type(item) in (dict, list)]
        if not level:
            return value
    raise UserError(f"{where} is over the limit of {MAX_JSON_DEPTH} levels. Simplify it.")


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path, MAX_JSON_BYTES), str(path))
