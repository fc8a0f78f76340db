"""Fetching a resource: from its maker's files, one at a time, to what a plan names."""

import os
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from seqwarrant.genome import large_text, reference
from seqwarrant.registry import resources, slimming
from seqwarrant.registry.downloads import download
from seqwarrant.registry.installs import Receipt
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.resources import ResourceCard
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes


def fetch(
    card: ResourceCard,
    accept_licence: bool = False,
    source: Path | None = None,
    tell: Callable[[str], object] = lambda _: None,
) -> Path:
    """Install it, from `source` if given, unless it is there."""

    def make(downloads: Path, draft: Path) -> Receipt:
        work, found = _Fetch(card, source, downloads, draft), {}
        names = work.names()
        for number, name in enumerate(names, 1):
            tell(f"{number} of {len(names)}: {name}")
            found[name] = work.slimmed(name) if card.form == "sites" else work.placed(name)
        if card.form == "sites":
            slimming.join([downloads / f"{name}.slim" for name in names], draft)
        how = "copied" if source else "retrieved"
        return Receipt(files=found, revision=card.release or f"as {how} on {datetime.now(UTC):%F}")

    install = resources.install(card)
    install.fetch(make, accept_licence)
    return install.place


@dataclass
class _Fetch:
    card: ResourceCard
    source: Path | None
    downloads: Path
    draft: Path

    def _copy(self, name: str) -> Path | None:
        """Under the maker's name only: with no digest, nothing else tells releases apart."""
        if not self.source:
            return None
        path = self.source if self.source.name == name else self.source / name
        return path if path.is_file() else None

    def names(self) -> list[str]:
        names = list(self.card.source.files)
        absent = [name for name in names if self.source and not self._copy(name)]
        if needed := [name for name in absent if name not in self.card.optional]:
            more = f" and {len(needed) - 3} more" * (len(needed) > 3)
            raise UserError(
                f"{self.source} lacks {', '.join(needed[:3])}{more}. Give --from the maker's file, "
                f"or a folder of them, named as in `seqwarrant resources show {self.card.name}`."
            )
        return [name for name in names if name not in absent]

    def _obtain(self, name: str, use: Callable[[Path], object]) -> str:
        """Hand one checked file to `use`, and return its digest."""
        path, pinned = self._copy(name) or self.downloads / name, self.card.source.files[name]
        try:
            digest = digests.of_file(path) if self.source else self._download(name, path)
        except UserError as error:
            command = resources.install(self.card).command
            raise UserError(f"{error} Or get it another way: {command} --from PATH") from None
        try:
            resources.install(self.card).check(name, pinned, path, digest)
            use(path)
        except UserError:
            (self.downloads / name).unlink(missing_ok=True)
            raise
        return digest

    def _download(self, name: str, path: Path) -> str:
        address = self.card.source.address(name)
        if self.card.form != "image":
            return download(address, path, self.card.source.files[name])
        if not (runtime := shutil.which("apptainer") or shutil.which("singularity")):
            raise UserError("Neither apptainer nor singularity is on PATH. Load or install one.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Its layers would otherwise fill the user's home. Here they last until the pull succeeds.
        cache = dict.fromkeys(
            ("APPTAINER_CACHEDIR", "SINGULARITY_CACHEDIR"), str(self.downloads / "layers")
        )
        pull = [runtime, "pull", "--force", str(path), address]
        if subprocess.run(pull, env=cache | os.environ, stdout=sys.__stderr__).returncode:
            raise UserError(f"{address} could not be pulled; the reason is above. Try again.")
        return digests.of_file(path)

    def placed(self, name: str) -> str:
        out = self.draft / name if self.card.form == "folder" else self.draft
        out.parent.mkdir(parents=True, exist_ok=True)

        def place(path: Path) -> None:
            if self.card.form == "genome":
                reference.unpack(path, out)
                reference.write_index(out, out.with_name(f"{out.name}.fai"))
            else:
                _check_whole(path)
                shutil.copyfile(path, out)

        return self._obtain(name, place)

    def slimmed(self, name: str) -> str:
        """Each download goes once it is slimmed, and a later fetch goes on from the next."""
        part, done = (self.downloads / f"{name}.{suffix}" for suffix in ("slim", "sha256"))
        if self.source or not done.exists():
            done.unlink(missing_ok=True)
            digest = self._obtain(name, lambda path: slimming.slim(path, self.card.fields, part))
            write_bytes(done, digest.encode())
        (self.downloads / name).unlink(missing_ok=True)
        return done.read_text()


def _check_whole(path: Path) -> None:
    """A first fetch has no digest to go by, and must not pin a damaged file."""
    if not path.stat().st_size or (path.suffix == ".gz" and not large_text.compression(path)):
        raise large_text.truncated(path)
    if path.suffix == ".json":
        read_json(path)
    elif path.suffix == ".gz":
        deque(large_text.blocks(path), maxlen=0)
