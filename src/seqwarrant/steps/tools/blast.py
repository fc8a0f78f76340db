"""Running BLAST+, and making a FASTA into a database."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from seqwarrant.genome import large_text
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.tools.queries import not_nucleotides

# BLAST splits a database's path at spaces, so it runs in the database's folder and gets this.
NAME = "sequences"
# Left alone, BLAST reports each use to NCBI, and takes settings from any .ncbirc that it finds.
_PRIVATE = {
    "BLAST_USAGE_REPORT": "false",
    "NCBI_USAGE_REPORT_ENABLED": "false",
    "NCBI_DONT_USE_NCBIRC": "true",
}


def run(command: Sequence[str], folder: Path, given: Iterable[bytes]) -> None:
    """One of BLAST's programs, in `folder`, with `given` as its input."""
    if not shutil.which(command[0]):
        raise UserError(f"{command[0]} is not on PATH. Install BLAST+, such as ncbi-blast+.")
    with (
        suppress(BrokenPipeError),  # It has failed, and its exit code says so.
        subprocess.Popen(
            command, cwd=folder, env=os.environ | _PRIVATE, stdin=subprocess.PIPE
        ) as process,
    ):
        assert process.stdin
        process.stdin.writelines(given)
    if code := process.wait():
        raise UserError(f"{command[0]} ended with the code {code}. The run's log says why.")


def database(*, fasta: Path, out: Path) -> None:
    """Fill the folder `out` from a FASTA, which may be gzipped."""
    _check(fasta)
    out.mkdir(parents=True, exist_ok=True)
    # Version 5 adds an LMDB file, which network file systems do not support.
    options = ["-dbtype", "nucl", "-blastdb_version", "4", "-title", NAME, "-out", NAME]
    run(["makeblastdb", *options], out, large_text.blocks(fasta))


def _check(fasta: Path) -> None:
    """makeblastdb would drop the letters that it does not know, and make a database of the rest."""
    start = large_text.beginning(fasta).decode(errors="replace")
    letters = "".join(line.strip() for line in start.split("\n") if not line.startswith(">"))
    fault = not_nucleotides(letters.replace("-", "")) if start[:1] == ">" else "is not FASTA"
    if fault:
        raise UserError(f"{fasta} {fault}. A BLAST database needs a FASTA of DNA or RNA.")
