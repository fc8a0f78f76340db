import json
import shutil
from contextlib import chdir
from pathlib import Path

import polars as pl
import pytest

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.governance.project import Project
from seqwarrant.spec.identity import Flag
from seqwarrant.spec.plan import Plan, Source
from seqwarrant.spec.twin import Approval, Twin
from seqwarrant.storage.digests import of_file
from seqwarrant.views.twins import top
from seqwarrant.views.twins.differences import Calls, differences
from seqwarrant.views.twins.make import twins
from tests.builders.context import Agent
from tests.builders.results import results, row

SCHEMA_FILE = Path(__file__).parents[3] / "docs/reference/twin.schema.json"
ANY_PLAN = {"purpose": "p", "data_class": "public", "reference": {"fasta": "f", "genes": "g"}}


def saved(lab, sample):
    return json.loads((lab / f"results/twins/{sample}.json").read_text())


def remake(root, dates, **files):
    """The twins of a finished project, as if A and B were one subject's, on these dates."""
    project = Project(root)
    approval = project.history.approval
    (file,) = (root / "audit/warrants").glob("*.json")
    warrant = json.loads(file.read_text())
    for sample, date in zip(warrant["covers"]["samples"], dates, strict=True):
        sample |= {"subject": "Mrs-Quill", "date": date}
    (root / "work/warrant.json").write_text(json.dumps(warrant))
    dated = [name for name, date in zip("AB", dates, strict=True) if date]
    with chdir(root):
        twins(
            variants=Path("results/variants.parquet"),
            genotypes=Path("results/genotypes.parquet"),
            dictionary=Path("results/dictionary.tsv"),
            identity=Path("results/calls/identity.json"),
            counts=[Path(f"results/calls/{name}.counts.json") for name in "AB"],
            calls=[Path(f"results/calls/{name}.vcf.gz") for name in dated],
            carried=[Path(f"work/genotypes/{name}.parquet") for name in dated],
            warrant=Path("work/warrant.json"),
            approval=Approval(seq=approval["seq"], hash=approval["hash"]),
            out=[Path(f"results/twins/{name}.json") for name in "AB"],
            **files,
        )


def test_the_published_schema_is_current():
    """`python -m tests.views.twins.test_twins` writes it."""
    assert json.loads(SCHEMA_FILE.read_text()) == Twin.model_json_schema(mode="serialization")


def test_every_run_gives_twins_that_name_what_they_rest_on(finished):
    twin, (approved,) = saved(finished, "A"), finished.ledger("approved")
    own = finished.variants().filter(pl.col("carriers").str.contains("A"))
    assert [each["rank"] for each in twin["variants"]["top"]] == own["rank"].to_list()
    assert twin["variants"]["top"][0]["genotype"]["zygosity"] == "heterozygous"
    assert twin["variants"]["columns"]["pop_AF"]["source"] == "pop"
    assert twin["drug_genes"]["status"] == twin["literature"]["status"] == "not in the plan"
    basis = twin["basis"]
    assert basis["approval"] == {"seq": approved["seq"], "hash": approved["hash"]}
    assert (basis["warrant"], basis["standing_warrant"]) == (approved["warrant"], None)
    assert "results/variants.parquet" in basis["results"]
    assert basis["results"].items() <= Project(finished.root).history.results.items()
    assert 'href="twins/A.html"' in (finished / "results/summary.html").read_text()
    assert approved["hash"] in (finished / "results/twins/A.html").read_text()

    assert finished.cli("twin", "A", "--json").ok().json == twin
    assert "Choose from: A, B" in finished.cli("twin", "../variants").text
    finished.replace("results/twins/A.json", "heterozygous", "homozygous")
    assert "changed after it was made" in finished.cli("twin", "A").text


def test_a_sample_gets_its_own_best_rows_however_far_down_they_lie(tmp_path, monkeypatch):
    monkeypatch.setattr(top, "_PAGE_ROWS", 7)
    carriers = ["s,s1" if pos % 30 == 0 else "s1" for pos in range(1, 91)]
    rows = [row(pos, carriers=names, kg_AF=float("inf")) for pos, names in enumerate(carriers, 1)]
    variants = pl.scan_parquet(results(tmp_path, rows)["variants"])
    genotypes = variants.select(*SCHEMA, sample=pl.col("carriers").str.split(",")).explode("sample")
    genotypes = genotypes.with_columns(
        zygosity=None, depth=pl.col("pos"), alt_depth=None, quality=None
    )
    plan = Plan.model_validate(ANY_PLAN | {"score": [{"model": "ci-spliceai", "name": "ci"}]})
    plan = plan.model_copy(update={"annotate": [Source(name="kg", vcf="kg", fields=["AF"])]})
    found = top.top_variants(variants, genotypes, ["s", "s1"], plan)
    assert [(each.rank, each.genotype.depth) for each in found["s"]] == [
        (n, n) for n in (30, 60, 90)
    ]
    assert [each.rank for each in found["s1"]] == list(range(1, 26))
    assert found["s"][0].annotations == {"kg_AF": "inf"}
    assert found["s"][0].scores["ci"].plain() == {"score": 0.01, "status": "scored"}


def test_no_call_is_told_from_a_reference_call(tmp_path):
    def calls(name, records, carried):
        lines = ["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT S"]
        lines += [f"chr1 {pos} . A {rest}" for pos, rest in records.items()]
        (tmp_path / name).write_text("\n".join(lines).replace(" ", "\t") + "\n")
        rows = [("chr1", pos, ref, alt, pos + len(ref) - 1, z) for pos, ref, alt, z in carried]
        table = pl.LazyFrame(rows, {**SCHEMA, "zygosity": pl.String}, orient="row")
        text = dict.fromkeys(["gene", "consequence", "protein_change"], pl.lit("x"))
        return Calls(tmp_path / name, table, table.with_columns(rank="pos", flagged=False, **text))

    het, hom = "heterozygous", "homozygous"
    records = {
        10: "<*> . . END=19 GT:GQ 0/0:50",
        20: "<*> . . END=29 GT:GQ 0|0:40",
        25: "T . LowQual . GT 0/1",
        30: "<*> . . END=39 GT:DP 0/0:0",
        40: "T . . . GT ./.",
        50: "T . RefCall . GT 0/0",
        60: "C . . . GT 1/1",
    }
    before = calls("a", records, [(60, "A", "C", hom), (70, "A", "T", het), (80, "A", "T", het)])
    expected = {
        (5, "A"): "no call",
        (10, "A"): "reference",
        (18, "AAAA"): "reference",  # Two blocks cover it together.
        (25, "A"): "no call",
        (28, "AAA"): "no call",
        (35, "A"): "no call",
        (40, "A"): "no call",
        (50, "A"): "reference",
        (60, "A"): "another allele",
        (70, "A"): het,
    }
    after = calls("b", {}, [(*key, "T", hom) for key in expected] + [(80, "A", "T", het)])
    found = differences(before, after)
    states = {(r["pos"], r["ref"]): r["before"] for r in found["first"] if r["alt"] == "T"}
    assert states == expected
    assert [r["pos"] for r in found["first"][:3]] == [10, 18, 50]
    assert found["unchanged"] == 1
    assert {"kind": "lost", "before": hom, "after": "another allele", "alleles": 1} in found[
        "tallies"
    ]
    assert {"kind": "changed", "before": het, "after": hom, "alleles": 1} in found["tallies"]
    assert differences(after, after)["genotypes"] == "none found"


def findings(lab, b_diplotypes, failing):
    """Drug genes and papers for A and B."""
    quoted = {"drug": "clopidogrel", "genes": ["CYP2C19"], "source": "cpic", "version": "1"}
    given = {
        "A": (["*2/*2"], ["Poor Metabolizer"], [quoted | {"text": "Avoid <b>it</b>"}]),
        "B": (b_diplotypes, ["Normal Metabolizer"] if b_diplotypes else [], []),
    }
    for name, (diplotypes, phenotypes, rows) in given.items():
        call = {"gene": "CYP2C19", "diplotypes": diplotypes, "phenotypes": phenotypes}
        call["status"] = "called" if diplotypes else "no data"
        pgx = {"sample": name, "definitions_version": "9", "calls": [call], "recommendations": rows}
        (lab / f"work/{name}.json").write_text(json.dumps(pgx))
    search = {"service": "Europe PMC", "address": "", "query": "q", "time": "2026-01-01T00:00:00Z"}
    paper = {"source": "MED", "id": "1", "title": "<script>A title"}
    found = search | {"status": "retrieved", "records": [paper]}
    empty = search | {"status": "unavailable" if failing else "retrieved"}
    topics = [
        {"gene": "G1", "samples": ["A"], "papers": found},
        {"gene": "G2", "samples": ["A", "B"], "papers": empty},
    ]
    (lab / "work/papers.json").write_text(json.dumps({"topics": topics}))
    return {"pgx": [lab / f"work/{n}.json" for n in "AB"], "literature": lab / "work/papers.json"}


@pytest.mark.parametrize(
    ("diplotypes", "failing", "statuses", "change"),
    [
        (["*1/*1"], False, ["found", "none found", "found"], "changed"),
        ([], True, ["partly unavailable", "unavailable", "unavailable"], "gained"),
    ],
)
def test_findings_and_their_changes_are_in_date_order(
    finished, diplotypes, failing, statuses, change
):
    remake(finished.root, ["2026-03-01", "2026-01-05"], **findings(finished, diplotypes, failing))
    a, b = saved(finished, "A"), saved(finished, "B")
    assert [
        part["status"] for part in (a["literature"], b["literature"], b["drug_genes"])
    ] == statuses
    assert a["series"] == b["series"]
    (step,) = a["series"]["changes"]
    assert (step["earlier"], step["later"], step["days"]) == ("B", "A", 55)
    gained = sum(each["alleles"] for each in step["tallies"] if each["kind"] == "gained")
    assert gained == len(finished.variants().filter(carriers="A"))
    gene, drug = step["findings"]
    assert (gene["kind"], gene["after"]) == (change, "*2/*2 (Poor Metabolizer)")
    assert (gene["before"] == "no call") == (not diplotypes)
    assert (drug["name"], drug["kind"]) == ("clopidogrel", "gained")
    page = (finished / "results/twins/A.html").read_text()
    assert "Avoid &lt;b&gt;it" in page
    assert "&lt;script&gt;A title" in page
    assert "For research use only" in page


def test_samples_from_separate_child_runs_are_compared_when_read(finished, monkeypatch):
    parent, files = Project(finished.root), findings(finished, ["*1/*1"], False)
    for name, dates in (("A", ["2026-03-01", None]), ("B", [None, "2026-01-05"])):
        child, path = finished / f"runs/{name}", f"results/twins/{name}.json"
        for folder in ("audit", "results", "work/genotypes"):
            shutil.copytree(finished / folder, child / folder)
        remake(child, dates, **files)
        outputs = {path: of_file(Path(shutil.copy(child / path, finished / path)))}
        parent.ledger.append("child", path=f"runs/{name}", head="", outputs=outputs)
    assert saved(finished, "A")["series"]["changes"] == []
    shown = finished.cli("twin", "A").ok().text
    assert "B to A, 55 days. Changed genotypes: found" in shown
    assert "from no call to heterozygous" in shown

    swap = Flag(kind="swap", samples=("A in runs/A", "B in runs/B"), reason="They differ.")
    monkeypatch.setattr("seqwarrant.views.twins.read.raised", lambda _: [swap])
    shown = finished.cli("twin", "A").ok().text
    assert "flagged (swap: A, B. They differ.)" in shown
    assert "The identity check flagged B." in shown

    finished.sheet()
    assert Agent(finished).error("view_twin", sample="sample_1")["code"] == "denied"
    agent = Agent(finished, local=True)
    a, b = map(agent.aliases.of, "AB")
    assert "No such sample" in agent.error("compare_over_time", sample="A")["message"]
    series = agent.result("compare_over_time", sample=a)
    assert (
        series["samples"] == [series["changes"][0][key] for key in ("earlier", "later")] == [b, a]
    )
    names = "quality", "identity", "variants", "drug_genes", "literature", "basis"
    parts = {name: agent.result("view_twin", sample=a, part=name)["part"] for name in names}
    pgx = parts["drug_genes"]["result"]
    assert (pgx["sample"], pgx["calls"][0]["diplotypes"]) == (a, ["*2/*2"])
    assert pgx["recommendations"][0]["text"].startswith("<data>Avoid")
    told = json.dumps([series, parts])
    assert not [text for text in ("Quill", "2026-03-01", "2026-01-05", "/A.") if text in told]

    (finished / "runs/B/results/calls/B.vcf.gz").write_bytes(b"")
    assert "B.vcf.gz changed after it was made" in finished.cli("twin", "A").text


if __name__ == "__main__":
    SCHEMA_FILE.write_text(
        json.dumps(Twin.model_json_schema(mode="serialization"), indent=1) + "\n"
    )
