"""Pre-flight of `pgx`: the reference must be the definitions' genome."""

from seqwarrant.genome.contigs import build_of
from seqwarrant.genome.reference import Reference
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.plan import Pgx
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.regions import Region
from seqwarrant.steps.calling.defining import surroundings
from seqwarrant.steps.pgx.cpic import Cpic
from seqwarrant.steps.pgx.definitions import Site, read_genes
from seqwarrant.steps.pgx.phenotypes import read_phenotypes
from seqwarrant.steps.preflight.inspection import Inspection

_FIX = "Use a GRCh38 reference and samples aligned to it, or remove the `pgx` section."


def inspect_pgx(pgx: Pgx, reference: Reference, scope: list[Region], found: Inspection) -> None:
    if build_of(reference.lengths) == "GRCh37":
        raise UserError(
            f"{reference.path} is GRCh37, and star alleles are defined on GRCh38 only. {_FIX}"
        )
    definitions = typed_path(pgx.definitions)
    genes = {gene.name: gene.sites for gene in read_genes(definitions, pgx.genes or ())}
    if plain := [gene for gene in genes if not read_phenotypes(definitions, gene)]:
        found.notes.append(f"{definitions} has no phenotype table for {', '.join(plain)}.")
    if pgx.recommendations and (tables := typed_path(pgx.recommendations)).is_dir():
        with collecting(found.problems):
            Cpic(tables)
    held = {gene: sites for gene, sites in genes.items() if reference.contig(sites[0].chrom)}
    if not held:
        raise UserError(f"{reference.path} has no contig of {', '.join(genes)}. {_FIX}")
    if wrong := [site for sites in held.values() for site in sites if _differs(site, reference)]:
        raise UserError(
            f"{reference.path} differs from {pgx.definitions} at {len(wrong):,} defining "
            f"positions, such as {wrong[0]}. {_FIX}"
        )
    if lacking := [gene for gene in genes if gene not in held]:
        found.notes.append(
            f"{reference.path} lacks the contigs of {', '.join(lacking)}, which get no call."
        )
    scope = sorted(scope)
    outside = {
        gene: sum(not surroundings(site, reference, scope) for site in sites)
        for gene, sites in held.items()
    }
    if left := [f"{gene} ({n} of {len(genes[gene])})" for gene, n in outside.items() if n]:
        found.notes.append(
            f"`regions` leave out defining positions of {', '.join(left)}, which count as missing. "
            "Widen `regions`, or name the genes to call in pgx.genes."
        )


def _differs(site: Site, reference: Reference) -> bool:
    start = site.pos - 1
    bases = reference.fetch(reference.contig(site.chrom) or "", start, start + len(site.ref))
    return bases != site.ref
