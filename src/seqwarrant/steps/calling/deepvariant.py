"""Calling with DeepVariant's own `run_deepvariant`."""

from filecmp import cmp
from pathlib import Path

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Call
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.regions import Region, as_bed, read_bed
from seqwarrant.spec.sheet import Platform, Sex
from seqwarrant.steps.calling.launch import locate, run
from seqwarrant.steps.calling.pieces import GRID, batches, surroundings

MODEL_TYPES: dict[Platform, str] = {
    "wgs": "WGS",
    "wes": "WES",
    "pacbio": "PACBIO",
    "ont": "ONT_R104",
    "hybrid": "HYBRID_PACBIO_ILLUMINA",
    "masseq": "MASSEQ",
}


def program(call: Call) -> Path | None:
    """The file that a warrant binds: the image, or the `run_deepvariant` that a job will run."""
    if call.caller != "deepvariant":
        return None
    image, conda = (typed_path(text) if text else None for text in (call.image, call.conda))
    return locate(image, call.module, conda).file


def call(
    *,
    reads: Path,
    index: Path,
    reference: Path,
    regions: Path | None,
    par: Path | None,
    sample: str,
    sex: Sex | None,
    platform: Platform,
    shard: int,
    shards: int,
    image: Path | None,
    module: str | None,
    conda: Path | None,
    gpus: int,
    threads: int,
    vcf: Path,
    gvcf: Path,
    expected: Path | None = None,
) -> None:
    """Call one shard. run_deepvariant pastes its flags into shell commands, so it is given only
    fixed names, relative to a scratch folder."""
    # The gate imports this module for `program`, and should not wait for htslib.
    from seqwarrant.genome.reference import Reference
    from seqwarrant.steps.calling import callset
    from seqwarrant.steps.calling.ploidy import ploidy
    from seqwarrant.steps.calling.reads import check_encoding, covered, read_header, staged

    installation, genome = locate(image, module, conda), Reference(reference)
    if expected and not cmp(installation.file, expected):
        raise UserError(
            "This node finds another run_deepvariant than the one that the plan names. "
            "Give it the same PATH and modules, or use call.image."
        )
    aligned = read_header(reads, genome)
    wanted = covered(aligned, genome, genome.regions(read_bed(regions)) if regions else None)
    pieces = [piece for batch in batches(wanted, shard, shards) for piece in batch]
    if not pieces:
        for out in (vcf, gvcf):
            callset.write(out, genome, sample, [], [])
        return
    own, seen = surroundings(pieces, 0), surroundings(pieces, GRID)
    check_encoding(aligned, genome, {region.contig for region in own})
    # DeepVariant skips decoy and unplaced contigs, and fails if that leaves it nothing. A base of
    # a real chromosome prevents it; no shard that lacks the base keeps its record.
    longest = max(aligned.contigs, key=genome.lengths.__getitem__)
    if all(region.contig != longest for region in seen):
        seen.append(Region(longest, 0, 1))
    copies = ploidy(genome, wanted, sex, par)

    with staged(aligned, genome, index) as scratch:
        for name, rows in (("regions.bed", seen), ("par.bed", copies.par)):
            spelled = (row._replace(contig=aligned.contigs[row.contig]) for row in rows)
            (scratch / name).write_text(as_bed(spelled))
        flags = {
            "model_type": MODEL_TYPES[platform],
            "ref": "reference.fa",
            "reads": f"reads.{aligned.kind}",
            "regions": "regions.bed",
            "sample_name": sample,
            "num_shards": str(threads),
            "intermediate_results_dir": "intermediate",
            "output_vcf": "calls.vcf.gz",
            "output_gvcf": "calls.g.vcf.gz",
            "haploid_contigs": ",".join(aligned.contigs[name] for name in copies.haploid),
            "par_regions_bed": "par.bed" if copies.par else "",
        }
        given = [f"--{flag}={value}" for flag, value in flags.items() if value]
        print("run_deepvariant", *given, flush=True)
        status = run(installation, given, scratch, gpus)
        made = {vcf: scratch / flags["output_vcf"], gvcf: scratch / flags["output_gvcf"]}
        if status or not all(path.exists() for path in made.values()):
            raise UserError(
                f"DeepVariant did not finish (exit status {status}); its messages are above. "
                "The usual causes are too little memory and a full TMPDIR."
            )
        for out, path in made.items():
            kept = callset.owned(path, own, aligned.contigs, genome)
            callset.write(out, genome, sample, callset.header(path), kept)
