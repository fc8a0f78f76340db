"""Getting the maker's files: from a wheel, the Hugging Face hub, an address or a local copy."""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from seqwarrant.spec.cards import Weights
from seqwarrant.spec.errors import UserError


class Obtained(NamedTuple):
    files: dict[str, Path]  # By the card's name for each.
    revision: str | None = None  # The hub's commit.


def copied(weights: Weights, source: Path) -> Obtained:
    if source.is_file() and len(weights.files) == 1:
        return Obtained(dict.fromkeys(weights.files, source))
    if missing := [name for name in weights.files if not (source / name).is_file()]:
        raise UserError(f"{source} lacks {', '.join(missing)}. Give --from a folder with them.")
    return Obtained({name: source / name for name in weights.files})


def downloaded(model: str, weights: Weights, folder: Path, revision: str | None) -> Obtained:
    by_hand = f"seqwarrant models fetch {model} --from"
    if weights.requirement:
        return _from_index(weights.requirement, weights, folder, by_hand)
    advice = f"put {', '.join(weights.files)} in a folder, and run: {by_hand} FOLDER"
    try:
        if weights.hub:
            return _from_hub(weights.hub, weights, folder, revision)
        if weights.url:
            return _from_address(weights, folder)
    except UserError as error:
        raise UserError(f"{error} Or {advice}") from None
    raise UserError(f"The card of {model} has no address. Get the maker's files, {advice}")


def _from_address(weights: Weights, folder: Path) -> Obtained:
    from seqwarrant.registry.downloads import download

    for name, sha256 in weights.files.items():
        download(weights.address(name), folder / name, sha256)
    return copied(weights, folder)


def _from_hub(repository: str, weights: Weights, folder: Path, revision: str | None) -> Obtained:
    code = [name for name in weights.files if name.endswith(".py")]
    if (code or revision) and not re.fullmatch(r"[0-9a-f]{40}", revision or ""):
        why = f"holds code that will be run ({', '.join(code)}), so it " if code else ""
        raise UserError(
            f"{repository} {why}is pinned only by a commit. Choose one that you trust, "
            "and give its 40 digits with --revision."
        )
    from huggingface_hub import hf_hub_download

    from seqwarrant.registry.downloads import download

    files = {}
    for name, sha256 in weights.files.items():
        if name in weights.elsewhere:
            files[name] = folder / name
            download(weights.elsewhere[name], files[name], sha256)
            continue
        try:
            files[name] = Path(
                hf_hub_download(repository, name, revision=revision, cache_dir=folder)
            )
        except Exception as error:  # The library passes on those of several transports.
            reason = str(error).strip().partition("\n")[0]
            raise UserError(
                f"{name} of {repository} could not be downloaded ({reason}). "
                "Check the network, and set HF_TOKEN if the repository asks for a login."
            ) from None
        # It lies in snapshots/COMMIT/, and the other files must come from the same one.
        revision = files[name].parents[name.count("/")].name
    return Obtained(files, revision)


def _from_index(requirement: str, weights: Weights, folder: Path, by_hand: str) -> Obtained:
    # Wheels only: pip would run a source package's build script before its digest was checked.
    options = ["--no-deps", "--only-binary=:all:", requirement]
    quiet = ["--quiet", "--no-input", "--disable-pip-version-check"]
    done = subprocess.run(
        [sys.executable, "-I", "-m", "pip", "download", *quiet, "--dest", str(folder), *options],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise UserError(
            f"pip could not download {requirement} ({reason}). On a machine with network access "
            f"run `pip download {' '.join(options)}`, then here: {by_hand} WHEEL"
        )
    return copied(weights, folder)
