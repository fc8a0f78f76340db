"""All that touches Snakemake."""

from seqwarrant.storage.locations import BUNDLED

SNAKEFILE = str(BUNDLED / "workflow" / "Snakefile")
