"""Links to inputs. The job that pins one imports little, so that few upgrades run it again."""

import json
import os
from pathlib import Path

from seqwarrant.storage import digests
from seqwarrant.storage.atomic import replacing


def point(place: Path, target: Path) -> None:
    if not place.is_symlink() or place.readlink() != target:
        with replacing(place) as draft:
            draft.symlink_to(target)


def pin(*, file: Path, out: Path, measured: Path) -> None:
    """The job that hashes a large input. The head process takes the digest from `measured`."""
    stamp = digests.stamp(file)
    measured.write_text(json.dumps({"file_stamp": stamp, "digest": digests.of_file(file)}))
    point(out, Path(os.path.relpath(file, out.parent)))
