def write_panel(path, records):
    """Each record is chrom, pos, ID, REF, ALT, and its genotypes with spaces between them."""
    samples = [f"S{number}" for number in range(len(records[0][-1].split()))]
    lines = [
        "##fileformat=VCFv4.2",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        *(f"##contig=<ID={name}>" for name in dict.fromkeys(record[0] for record in records)),
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples]),
        *("\t".join([*map(str, site), ".\t.\t.\tGT", *calls.split()]) for *site, calls in records),
    ]
    path.write_text("\n".join(lines) + "\n")
    return path
