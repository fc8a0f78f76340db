"""Small references and aligned reads, whole or with the faults that users bring."""

import random

import pysam


def genome(seed=1, **lengths):
    chance = random.Random(seed)
    return {name: "".join(chance.choices("ACGT", k=length)) for name, length in lengths.items()}


def write_fasta(path, contigs):
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in contigs.items()))
    pysam.faidx(str(path))
    return path


def substituted(bases, *positions):
    """With an SNV at each position, counted from 1."""
    changed = list(bases)
    for position in positions:
        changed[position - 1] = "CGTA"["ACGT".index(bases[position - 1])]
    return "".join(changed)


def write_reads(
    path,
    contigs,
    *,
    snvs=None,
    samples=("S",),
    order="coordinate",
    qualities=True,
    shuffled=False,
    cram_reference=None,
    step=5,
):
    """A BAM, or a CRAM if given its reference, of 100-base reads that start every `step` bases.

    Every read carries `snvs` (positions by contig).
    """
    header = pysam.AlignmentHeader.from_dict(
        {
            "HD": {"VN": "1.6", "SO": order},
            "SQ": [{"SN": name, "LN": len(bases)} for name, bases in contigs.items()],
            "RG": [{"ID": f"g{number}", "SM": name} for number, name in enumerate(samples)],
        }
    )
    rows = []
    for name, reference in contigs.items():
        bases = substituted(reference, *(snvs or {}).get(name, ()))
        for number, start in enumerate(range(0, len(bases) - 99, step)):
            cells = [f"{name}.{number}", 16 * (number % 2), name, start + 1, 60, "100M", "*", 0, 0]
            cells += [bases[start : start + 100], "?" * 100 if qualities else "*"]
            rows.append("\t".join(map(str, cells + ["RG:Z:g0"] * bool(samples))))
    if shuffled:
        random.Random(0).shuffle(rows)
    mode, fasta = ("wc", str(cram_reference)) if cram_reference else ("wb", None)
    with pysam.AlignmentFile(str(path), mode, header=header, reference_filename=fasta) as out:
        for row in rows:
            out.write(pysam.AlignedSegment.fromstring(row, header))
    return path


def write_unaligned(path, contigs=None):
    header = pysam.AlignmentHeader.from_text(
        "@HD\tVN:1.6\n" + "".join(f"@SQ\tSN:{n}\tLN:{len(b)}\n" for n, b in (contigs or {}).items())
    )
    with pysam.AlignmentFile(str(path), "wb", header=header) as out:
        out.write(pysam.AlignedSegment.fromstring("r\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\t????", header))
    return path


def without_chr(source, path):
    """A copy of a BAM whose contigs are spelled 1, 2, ..."""
    with pysam.AlignmentFile(str(source)) as reads:
        header = pysam.AlignmentHeader.from_text(str(reads.header).replace("SN:chr", "SN:"))
        with pysam.AlignmentFile(str(path), "wb0", header=header) as out:
            for read in reads:
                out.write(read)
    return path


def truncate(path, keep=0.7):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * keep)])
    return path
