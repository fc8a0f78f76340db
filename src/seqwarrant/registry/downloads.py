"""Downloading one file: resumed after a cut, checked, and put in place whole or not at all."""

import shutil
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from filelock import FileLock

from seqwarrant import __version__
from seqwarrant.spec.errors import UserError
from seqwarrant.storage import digests

_TRIES = 3  # In a row that bring no new byte.
_TIMEOUT_S = 60


def download(url: str, path: Path, sha256: str | None = None) -> str:
    """Make `path` the file at `url`, unless it is there, and return its SHA-256.

    What has arrived is kept beside `path`, so that a later call goes on from there.
    """
    if not url.startswith(("https://", "http://")):
        raise UserError(f"{url} cannot be downloaded. Give an address that starts with https://.")
    part = path.with_name(f".{path.name}.{digests.of_value(url)[:12]}.part")
    version = part.with_suffix(".version")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(part.with_suffix(".lock")):
            if path.is_file() and sha256 in (None, digest := digests.of_file(path)):
                return digest
            _complete(url, part, version, checked=sha256 is not None)
            version.unlink()
            if sha256 not in (None, digest := digests.of_file(part)):
                part.unlink()
                raise UserError(
                    f"{url} has SHA-256 {digest}, but {sha256} was expected. Nothing was kept. "
                    "Try again: if it differs again, the file was changed at its source."
                )
            part.replace(path)
            return digest
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Choose a folder that can take it.") from None


def _complete(url: str, part: Path, version: Path, checked: bool) -> None:
    part.touch()
    version.touch()
    most, failures = part.stat().st_size, 0
    while True:
        try:
            return _receive(url, part, version, checked)
        except HTTPError as error:
            reason = f"HTTP {error.code} {error.reason}"
            if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                part.write_bytes(b"")
            elif error.code < HTTPStatus.INTERNAL_SERVER_ERROR:
                raise UserError(f"{url} answered {reason}. Check the address.") from None
        except (OSError, HTTPException) as error:
            reason = str(getattr(error, "reason", error))
        size = part.stat().st_size
        most, failures = max(most, size), 0 if size > most else failures + 1
        if failures == _TRIES:
            raise UserError(
                f"{url} could not be downloaded ({reason}). Check the network and the disk, and "
                f"try again: {size:,} bytes are kept."
            )


def _receive(url: str, part: Path, version: Path, checked: bool) -> None:
    headers, have = {"User-Agent": f"seqwarrant/{__version__}"}, part.stat().st_size
    # With neither a version nor a digest, halves of two different files would go unnoticed.
    if have and ((known := version.read_text()) or checked):
        headers |= {"Range": f"bytes={have}-"} | ({"If-Range": known} if known else {})
    with urlopen(Request(url, headers=headers), timeout=_TIMEOUT_S) as response:
        if response.headers.get_content_type() == "text/html" and not checked:
            raise UserError(f"{url} gave a web page, and no file. Download it with a browser.")
        resumed = response.status == HTTPStatus.PARTIAL_CONTENT
        with part.open("ab" if resumed else "wb") as file:
            if not resumed:
                tag = response.headers.get("ETag", "W/")  # A weak one says nothing of the bytes.
                dated = response.headers.get("Last-Modified", "")
                version.write_text(dated if tag.startswith("W/") else tag)
            shutil.copyfileobj(response, file)
        if response.length:
            raise IncompleteRead(b"", response.length)
