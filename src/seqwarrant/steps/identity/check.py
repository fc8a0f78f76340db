"""The cohort's identity check."""

from collections import defaultdict
from pathlib import Path
from typing import Literal

from seqwarrant.genome.reference import Reference
from seqwarrant.spec.identity import Flag, Identity, SampleIdentity, SexCheck
from seqwarrant.steps.identity.concordance import compare
from seqwarrant.steps.identity.fingerprints import coding_regions, fingerprint, sound_snvs
from seqwarrant.steps.identity.sex import check_sex, pseudoautosomal
from seqwarrant.storage.atomic import write_bytes


def identity(
    *,
    genotypes: list[Path],
    diploid_x: list[Path],
    sexes: list[Literal["female", "male", "unknown"]],
    people: list[int],
    reference: Path,
    genes: Path,
    par: Path | None = None,
    out: Path,
    fingerprints: Path,
) -> None:
    """Each table is named after its sample. In `people`, samples of one subject are equal."""
    genome = Reference(reference)
    coding, shared = coding_regions(genes, genome), pseudoautosomal(genome, par)
    again = {path.stem: path for path in diploid_x}
    prints, checks = [], []
    for path, sex in zip(genotypes, sexes, strict=True):
        snvs = sound_snvs(path)
        prints.append(fingerprint(path.stem, snvs, coding))
        if path.stem in again:
            elsewhere = snvs.filter(snvs["chrom"].ne_missing(genome.contig("chrX")))
            snvs = elsewhere.vstack(sound_snvs(again[path.stem]))
        checks.append(check_sex(snvs, None if sex == "unknown" else sex, genome, shared))
    compared = list(compare(prints, people))
    flags = defaultdict[str, list[Flag]](list)
    for flag in dict.fromkeys(flag for each in compared for flag in each.flags):
        for name in flag.samples:
            flags[name].append(flag)
    samples = []
    for mine, check, (others, pairs, _) in zip(prints, checks, compared, strict=True):
        raised = (*flags[mine.sample], *_wrong_sex(mine.sample, check))
        checked = others or (check.declared and check.inferred)
        samples.append(
            SampleIdentity(
                sample=mine.sample,
                status="flagged" if raised else "no flag" if checked else "too few sites",
                sex=check,
                sites=len(mine.heterozygous) + len(mine.homozygous),
                compared=others,
                pairs=tuple(pairs),
                flags=raised,
            )
        )
    write_bytes(fingerprints, "".join(f"{each.model_dump_json()}\n" for each in prints).encode())
    write_bytes(out, Identity(samples=tuple(samples)).model_dump_json(indent=1).encode() + b"\n")


def _wrong_sex(sample: str, check: SexCheck) -> list[Flag]:
    if not check.declared or check.inferred in (None, check.declared):
        return []
    reason = f"The sheet says {check.declared}, but the calls look {check.inferred}"
    return [Flag(kind="sex", samples=(sample,), reason=f"{reason}: {check.evidence}.")]
