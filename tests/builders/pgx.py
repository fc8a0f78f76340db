"""CYP2C19's real definitions, moved to the start of a short chr10, and samples that carry them.

A chr10 of its true length would cost every run seconds. Only positions change: alleles,
phenotypes and CPIC's tables are the published ones.
"""

import json
import shutil

import pysam

from tests.builders.reads import genome

SHIFT, LENGTH = 94_760_000, 95_000
SECTION = {"definitions": "data/pgx/definitions", "recommendations": "data/pgx/cpic"}
STAR_2 = {"rs12769205": "G", "rs4244285": "A", "rs3758581": "G"}


def add_pgx(lab, data):
    """Give a Lab the contig, the two folders and a `pgx` section. `data` is the fixture."""
    source, folder = data / "pgx/definitions", lab / SECTION["definitions"]
    shutil.copytree(
        data / "pgx/cpic", lab / SECTION["recommendations"], copy_function=shutil.copyfile
    )
    gene = json.loads((source / "alleles/CYP2C19_translation.json").read_text())
    bases = list(genome(chr10=LENGTH)["chr10"])
    for site in gene["variants"]:
        site["position"] -= SHIFT
        site["cpicPosition"] -= SHIFT
        bases[site["position"] - 1] = site["ref"]
    for allele in gene["namedAlleles"]:
        allele["corePositions"] = [at - SHIFT for at in allele["corePositions"]]
    for name in ("alleles/exemptions.json", "phenotype/CYP2C19.json"):
        (folder / name).parent.mkdir(parents=True)
        shutil.copyfile(source / name, folder / name)
    (folder / "alleles/CYP2C19_translation.json").write_text(json.dumps(gene))
    lines = ("".join(bases[at : at + 60]) + "\n" for at in range(0, LENGTH, 60))
    lab.append("data/genome.fa", ">chr10\n" + "".join(lines))
    lab.plan(pgx=SECTION)


def sites(lab):
    """By rsID."""
    path = lab / SECTION["definitions"] / "alleles/CYP2C19_translation.json"
    return {site["rsid"]: site for site in json.loads(path.read_text())["variants"]}


def write_vcf(lab, path, sample="S", carried=STAR_2, variants_only=False):
    """Homozygous for `carried`, which by default is *2/*2, with 0/0 rows for the rest."""
    rows = (
        f"chr10\t{site['position']}\t.\t{site['ref']}\t{carried.get(rsid, site['alts'][0])}"
        f"\t50\tPASS\t.\tGT\t{'1/1' if rsid in carried else '0/0'}\n"
        for rsid, site in sites(lab).items()
        if rsid in carried or not variants_only
    )
    path.write_text(
        '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="GT">\n'
        f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{sample}\n" + "".join(rows)
    )
    return path


def write_bam(lab, path, sample="S", carried=STAR_2, shallow=()):
    """The same as reads: 20 or more deep at each position, but 4 near the rsIDs in `shallow`."""
    records = (
        record.split("\n", 1) for record in (lab / "data/genome.fa").read_text().split(">")[1:]
    )
    contigs = {name: lines.replace("\n", "") for name, lines in records}
    bases, starts, known = list(contigs["chr10"]), set(), sites(lab)
    for rsid, site in known.items():
        at = site["position"] - 1
        bases[at] = carried.get(rsid, bases[at])
        starts.update(range(at - 80, at - 20, 15 if rsid in shallow else 3))
    header = pysam.AlignmentHeader.from_dict(
        {
            "HD": {"VN": "1.6", "SO": "coordinate"},
            "SQ": [{"SN": name, "LN": len(sequence)} for name, sequence in contigs.items()],
            "RG": [{"ID": "g", "SM": sample}],
        }
    )
    with pysam.AlignmentFile(str(path), "wb", header=header) as out:
        for number, start in enumerate(sorted(starts)):
            line = (
                f"r{number}\t{16 * (number % 2)}\tchr10\t{start + 1}\t60\t100M\t*\t0\t0"
                f"\t{''.join(bases[start : start + 100])}\t{'?' * 100}\tRG:Z:g"
            )
            out.write(pysam.AlignedSegment.fromstring(line, header))
    return path
