"""Whether a dropped file has all arrived, as far as its name and its last bytes can say."""

import gzip
import os
import re
import zlib
from pathlib import Path

from seqwarrant.spec.errors import UserError

# What copy tools and browsers add to a name while they write, or to a marker beside the file.
_MARKS = r"part|partial|filepart|crdownload|download|tmp|temp|aria2|aspx|aspera-ckpt|!sync"
_UNFINISHED = re.compile(rf"(.+)\.({_MARKS}|lftp-pget-status)", re.IGNORECASE)
_SCRATCH = re.compile(r"^[.~]|\.(tmp|temp|part|partial)\.(\d+\.)?[a-z]+(\.b?gz)?$", re.IGNORECASE)


def is_temporary(name: str) -> bool:
    """rsync hides its drafts, and Office starts its own with ~$."""
    return bool(_SCRATCH.search(name))


def being_written(name: str) -> str | None:
    """The name of the file that this one says is still being copied."""
    match = _UNFINISHED.fullmatch(name)
    return match and match[1]


def is_whole(path: Path) -> bool:
    """Plain text can be cut at a line's end, which only a checksum shows."""
    import pysam
    from pysam.utils import SamtoolsError

    from seqwarrant.genome import large_text
    from seqwarrant.genome.htslib import quietly
    from seqwarrant.steps.calling.reads import kind_of

    try:
        match large_text.compression(path):
            case "bgzip":
                return True
            case "gzip":
                with gzip.open(path) as content:
                    while content.read(2**20):
                        pass
                return True
        if kind_of(path) == "cram":
            with quietly():
                pysam.quickcheck("-u", str(path.absolute()))
            return True
    except (UserError, SamtoolsError, EOFError, gzip.BadGzipFile, zlib.error):
        return False
    with path.open("rb") as file:
        start = file.read(3)
        file.seek(-min(1, len(start)), os.SEEK_END)
        return start == b"BCF" or file.read() == b"\n"
