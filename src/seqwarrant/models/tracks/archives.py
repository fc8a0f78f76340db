"""Taking ChromBPNet's five bias-free folds out of an ENCODE archive."""

import re
import shutil
import tarfile
import zlib
from pathlib import Path

from seqwarrant.spec.errors import UserError

FOLDS = [f"fold_{fold}.h5" for fold in range(5)]
_MEMBER = re.compile(r"(?:.*/)?model\.chrombpnet_nobias\.(fold_[0-4])\.[^/]+\.h5")
_LARGEST = 2**30  # Bytes. A fold has some 26 million.


def chrombpnet(fetched: Path, folder: Path) -> None:
    """No name from the archive becomes a path, and only plain files are read."""
    for path in sorted(fetched.glob("*.tar.gz")):
        try:
            with tarfile.open(path, "r|gz") as archive:
                for member in archive:
                    if not (member.isreg() and (named := _MEMBER.fullmatch(member.name))):
                        continue
                    out = folder / f"{named[1]}.h5"
                    if out.exists() or member.size > _LARGEST:
                        raise tarfile.TarError(f"its {named[1]} is doubled or too large")
                    with out.open("wb") as file:
                        shutil.copyfileobj(archive.extractfile(member), file)  # type: ignore[arg-type]
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise UserError(f"{path.name} cannot be used: {error}. Download it again.") from None
    if missing := [name for name in FOLDS if not (folder / name).exists()]:
        raise UserError(
            f"The archive has no bias-free model for {', '.join(missing)}. "
            "Give ENCODE's archive of models, with model.chrombpnet_nobias.fold_N.*.h5 in it."
        )
