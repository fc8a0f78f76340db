import csv
import json
import shutil

NAMES = ["007", "NA", "a.b_c-d"]


def test_a_name_that_looks_like_a_number_or_a_gap_stays_text(lab):
    for name in NAMES:
        shutil.copy(lab / "data/A.vcf", lab / f"data/{name}.vcf")
    lab.sheet(*NAMES, "B")
    lab.append("config/config.yaml", f"subset: [{', '.join(NAMES)}]\n")
    lab.approve().ok()
    lab.snakemake().ok()
    with (lab / "results/variants.tsv").open() as table:
        assert {row["carriers"] for row in csv.DictReader(table, delimiter="\t")} == {
            ",".join(NAMES)
        }
    for name in NAMES:
        assert f"import_vcf {name}" in lab.ran()
        assert json.loads((lab / f"results/twins/{name}.json").read_text())["sample"] == name
        assert f"<title>{name} " in (lab / f"results/twins/{name}.html").read_text()
        assert name in lab.cli("results", "--sample", name, "--tsv").ok().stdout
    assert "no sample '7'" in lab.cli("results", "--sample", "7").text
