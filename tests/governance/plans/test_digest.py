"""Any change to the meaning of a plan, a sheet or a policy changes the digest. No other does."""

import copy
import csv
import json
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from typing import get_args

import openpyxl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from seqwarrant.governance.plans import proposal
from seqwarrant.governance.plans.normal import Normal
from seqwarrant.governance.plans.tools.offer import Offer
from seqwarrant.governance.project import PLAN, POLICY, SHEET, Project
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.policy import Policy
from seqwarrant.spec.sheet import Sample
from seqwarrant.spec.tool_plan import ToolPlan, read_plan

ADA, BOB = ({"name": name, "key": f"ssh-ed25519 AAAA{name}0"} for name in ("ada", "bob"))
FILES = ["f/a", "f/b", "bin/apptainer", *(f"{name}/bin/run_deepvariant" for name in "fg")]
LENGTHS = {"chr1": 3000, "chr2": 100, "chrX": 100, "chrM": 50}
SPELLINGS = {
    "1": ["1", "chr1", "Chr1", "NC_000001.11"],
    "2": ["2", "chr2", "CHR2"],
    "X": ["X", "chrX", "x", "NC_000023.10"],
    "M": ["M", "MT", "chrM", "chrMT", "NC_012920.1"],
}
BASE = {
    "plan": {
        "purpose": "No: 007",
        "data_class": "research",
        "reference": {"fasta": "r/one.fa", "genes": "f/a"},
        "regions": ["1:1001-2000", "2:5", "M"],
        "call": {"caller": "deepvariant", "conda": "f", "par": "par.bed"},
        "annotate": [
            {"name": "007", "vcf": "f/a", "fields": ["ID", "AF"]},
            {"name": "kg", "vcf": "f/a", "fields": ["AF"]},
        ],
        "score": [
            {"model": "ci-spliceai", "name": "w", "only": {"genes": ["A", "B"]}},
            *({"model": "ci-spliceai", "name": name} for name in "xyz"),
        ],
        "saturate": [{"name": "s", "score": "x", "region": "1:1001-1010"}],
        "gwas": {"leads": "f/a", "panel": "f/a"},
        "pgx": {"definitions": "f"},
        "literature": {},
        "rank": {"impacts": ["high", "moderate"]},
        "standing": {"folder": "f"},
    },
    "tools": {"kind": "tools", "purpose": "p", "data_class": "public", "tools": ["annotate"]}
    | {"fixed": {"reference": {"r": "f/a"}, "genes": {"g": "f/a"}, "source": {"s": "f/a"}}},
    "policy": {
        **{role: [dict(ADA), dict(BOB)] for role in ("approvers", "requesters", "releasers")},
        "endpoints": [
            {"model": "m", "api_base": "https://a.invalid"},
            {"model": "n", "data_classes": ["patient", "public"]},
        ],
        "input_folders": ["f/g", "/data"],
        "folder_classes": {"f/g": "research"},
        "models": ["a", "b"],
    },
    "sheet": [{"sample": "007", "vcf": "f/a"}, {"sample": "NA", "reads": "f/a", "sex": "male"}],
}
SCHEMAS = {"plan": Plan, "tools": ToolPlan, "policy": Policy, "sheet": Sample}
# Another value for each field but the numbers and booleans. In a list, it is the first entry's.
OTHERS = {
    "plan.purpose": "No: 7",
    "plan.data_class": "public",
    "plan.samples": "other.tsv",
    "plan.subset": ["007"],
    "plan.reference.genes": "f/b",
    "plan.regions": ["1:1002-2000", "2:5", "M"],
    "plan.call.caller": {"plan.call": {"caller": "bcftools"}},
    "plan.call.image": {"plan.call": {"caller": "deepvariant", "image": "f/b"}},
    "plan.call.conda": "g",
    "plan.call.module": {"plan.call": {"caller": "deepvariant", "module": "f"}},
    "plan.call.par": None,
    "plan.annotate.fields": ["AF", "ID"],
    "plan.score.model": "pangolin",
    "plan.score.only.max_frequency": 0.01,
    "plan.score.only.consequences": ["missense_variant"],
    "plan.saturate.score": "y",
    "plan.saturate.region": "1:1001-1011",
    "plan.pgx.absent": "reference",
    "plan.rank.by": ["impact", "rarity", "flagged"],
    "plan.rank.impacts": ["high"],
    "plan.rank.thresholds": {"x": 0.123},
    "plan.rank.frequencies": ["kg_AF"],
    "plan.standing.folder": ".",
    "tools.purpose": "q",
    "tools.data_class": "research",
    "tools.tools": [],
    "tools.cards": "cards.yaml",
    "tools.fixed": BASE["tools"]["fixed"] | {"source": {"s": "f/b"}},
    "tools.models": ["ci-spliceai"],
    "tools.standing.folders": ["f"],
    "policy.folder_classes": {"f": "patient"},
    "sheet.reads": {"sheet.vcf": None, "sheet.reads": "f/a"},
    "sheet.sex": "female",
    "sheet.platform": "wes",
    "sheet.date": "2026-03-14",
}
BY_LAST_KEY = {
    **dict.fromkeys(["fasta", "vcf", "leads", "panel"], "f/b"),
    **dict.fromkeys(["definitions", "recommendations"], "g"),
    **dict.fromkeys(["name", "model", "sample", "vcf_sample", "subject"], "other"),
    **dict.fromkeys(["genes", "input_folders", "models", "licences"], ("A",)),
    **dict.fromkeys(["scores", "compare"], ("x", "y")),
    **dict.fromkeys(["data_classes", "hosted_data_classes"], ("public",)),
    **dict.fromkeys(["europepmc", "clinicaltrials", "api_base"], "https://b.invalid"),
    "key": "ssh-ed25519 AAAAeve0",
}

# Each has one legal value, but the last: a row's number is no column.
FIXED = {"plan.format", "tools.kind", "plan.standing.entry_points", "tools.standing.entry_points"}
FIXED |= {"sheet.row"}


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in models_in(argument)]


def fields(model, above):
    for name, field in model.model_fields.items():
        if inner := models_in(field.annotation):
            yield from fields(inner[0], f"{above}.{name}")
        else:
            yield f"{above}.{name}", field.get_default(call_default_factory=True)


DEFAULTS = {path: value for top, model in SCHEMAS.items() for path, value in fields(model, top)}
DEFAULTS |= {"plan.score.distance": int(model_card("ci-spliceai").parameters["distance"].default)}


def holder(documents, path):
    *above, key = path.split(".")
    for name in above:
        documents = documents.setdefault(name, {})
        documents = documents[0] if isinstance(documents, list) else documents
    return documents, key


def changed(path):
    default, documents = DEFAULTS[path], copy.deepcopy(BASE)
    if path in OTHERS:
        other = OTHERS[path]
    elif isinstance(default, int | float):
        other = not default if isinstance(default, bool) else type(default)(default / 2)
    else:
        other = BY_LAST_KEY[path.rpartition(".")[2]]  # A new field needs a value above.
    several = isinstance(other, dict) and all("." in key for key in other)
    for place, value in (other if several else {path: other}).items():
        mapping, key = holder(documents, place)
        mapping[key] = value
    return documents


def write_sheet(path, rows, separator="\t", columns=None):
    columns = columns or sorted({column for row in rows for column in row})
    grid = [columns, *([row.get(column) for column in columns] for row in rows)]
    if separator == "xlsx":
        book = openpyxl.Workbook()
        for row in grid:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(grid)


def fasta(lengths):
    return "".join(f">{name}\n{'A' * length}\n" for name, length in lengths.items())


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("digest")
    texts = {name: f"#!/bin/sh\n# {name}" for name in FILES} | {
        "par.bed": "X\t0\t9\n",
        "r/one.fa": fasta(LENGTHS),
        "r/both.fa": fasta(LENGTHS | {"1": 3000, "X": 100}),
        "other.tsv": "sample\tvcf\nother\tf/a\n",
        "cards.yaml": "{tool_id: t, display_name: T, inputs_schema: {}, command: [seqwarrant]}",
        str(PLAN): "",
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:  # Neither the code nor weights change here.
        patch.setattr(proposal, "workflow_digests", lambda root, digest: {})
        patch.setenv("BASH_FUNC_module%%", f"() {{ [ $1 != load ] || PATH={root}/f/bin:$PATH; }}")
        patch.setenv("PATH", str(root / "bin"), prepend=":")
        patch.setenv("SEQWARRANT_HOME", str(root / "home"))
        patch.setattr("seqwarrant.registry.weights.installed", lambda card: None)
        yield root


def digest(root, documents, kind="plan", dump=json.dumps, **sheet):
    """As `examine` gives it, whether or not the policy permits it and the inputs are sound."""
    with chdir(root):
        PLAN.write_text(dump(documents[kind]))
        POLICY.write_text(dump(documents["policy"]))
        write_sheet(SHEET, documents["sheet"], **sheet)
        plan, policies, problems = read_plan(PLAN), {str(POLICY): Policy.read(POLICY)}, []
        if kind == "tools":
            normal = Offer(root, plan, policies).normal(problems)
        else:
            (normal := Normal(problems)).fill(plan, with_samples=True)
        assert not problems
        return proposal._covers(normal, policies, Project().digests, Path()).digest


def test_a_change_to_any_field_gives_a_digest_of_its_own(root):
    seen = {digest(root, BASE, kind): kind for kind in ("plan", "tools")}
    for path in sorted(DEFAULTS.keys() - FIXED):
        kind = "tools" if path.startswith("tools") else "plan"
        assert seen.setdefault(digest(root, changed(path), kind), path) == path


@pytest.mark.parametrize("kind", ["plan", "tools"])
def test_a_default_that_is_spelled_out_changes_nothing(root, kind):
    documents = copy.deepcopy(BASE)
    spelled = DEFAULTS | {
        "plan.subset": ["NA", "007"],
        "sheet.vcf_sample": "007",
        "plan.gwas.scores": list("wxyz"),
        "plan.rank.frequencies": ["kg_AF", "007_AF"],
        "plan.rank.thresholds": {"x": model_card("ci-spliceai").threshold},
    }
    for path, default in spelled.items():
        mapping, key = holder(documents, path)
        if key not in mapping and path != "sheet.row":
            mapping[key] = default
    assert digest(root, documents, kind) == digest(root, BASE, kind)


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample([*value], len(value))}
    return [shuffled(item, random) for item in value] if isinstance(value, list) else value


@settings(max_examples=25)
@given(
    random=st.randoms(use_true_random=True),
    flow=st.sampled_from([True, False, None]),
    quotes=st.sampled_from([None, "'", '"']),
    separator=st.sampled_from(["\t", ",", ";", "xlsx"]),
    regions=st.sampled_from(["list", "bed", "commas"]),
)
def test_how_it_is_written_changes_nothing(root, random, flow, quotes, separator, regions):
    documents = shuffled(BASE, random)
    plan, policy = documents["plan"], documents["policy"]
    plan["rank"]["by"] = ["flagged", "rarity", random.choice(["flagged", "impact"]), "impact"]
    folders = random.sample(["f/g", "./f/g", "f/g/", "f\\g", "f//g"], 3)
    policy["input_folders"] = [folders[0], random.choice(["/data", "/data/"])]
    policy["folder_classes"] = shuffled({folders[1]: "research", folders[2]: "public"}, random)
    policy["endpoints"][0]["api_base"] += random.choice(["", "/"])
    policy["endpoints"][0]["data_classes"] = ["public", "research"]
    if random.randrange(2):
        del policy["releasers"]  # They are the approvers.
    sets = ["plan.rank.impacts", "plan.score.only.genes", "policy.models", "policy.approvers"]
    sets += ["policy.input_folders", "policy.endpoints.data_classes", "policy.endpoints"]
    for mapping, key in (holder(documents, path) for path in sets):
        mapping[key] = random.sample(mapping[key] + copy.deepcopy(mapping[key][:1]), 3)
    random.shuffle(documents["sheet"])
    cut = random.randrange(1001, 2000)
    spans = [("1", 1000, cut), ("1", cut - random.randrange(2), 2000), ("2", 4, 5)]
    spans = random.sample([*spans, ("M", 0, random.choice([50, 51, 10**9]))], 4)
    spans = [(random.choice(SPELLINGS[contig]), start, end) for contig, start, end in spans]
    plan["saturate"][0]["region"] = f"{random.choice(SPELLINGS['1'])}:1,001-1010"
    (root / "x.bed").write_text(f"{random.choice(SPELLINGS['X'])}\t0\t9\n")
    plan["call"]["par"] = "x.bed"
    (root / "r.bed").write_text("".join("{}\t{}\t{}\n".format(*span) for span in spans))
    form = "{}:{:,}-{:,}" if regions == "commas" else "{}:{}-{}"
    listed = [form.format(contig, start + 1, end) for contig, start, end in spans]
    plan["regions"] = "r.bed" if regions == "bed" else listed
    plan["reference"]["fasta"] = random.choice(["./r/one.fa", "r\\one.fa", str(root / "r/one.fa")])

    def dump(document):
        style = {"default_flow_style": flow, "default_style": quotes, "width": 999}
        text = yaml.safe_dump(document, sort_keys=False, indent=random.choice([2, 4]), **style)
        return "# A comment\n" + text.replace("\n", random.choice(["\n", "\r\n", "  # why\n\n"]))

    columns = random.sample(["sample", "vcf", "reads", "sex", "notes"], 5)
    written = digest(root, documents, dump=dump, separator=separator, columns=columns)
    assert written == digest(root, BASE)


def having(values):
    documents = copy.deepcopy(BASE)
    for path, value in values.items():
        mapping, key = holder(documents, path)
        mapping[key] = value
    return documents


def test_two_contigs_of_one_reference_never_share_a_digest(root):
    (root / "chr.bed").write_text("chrX\t0\t9\n")
    others = {
        "plan.purpose": BASE["plan"]["purpose"],
        "plan.regions": ["chr1:1001-2000", "2:5", "M"],
        "plan.saturate.region": "chr1:1001-1010",
        "plan.call.par": "chr.bed",
    }
    for reference, count in (("r/one.fa", 1), ("r/both.fa", len(others))):
        plans = (having({"plan.reference.fasta": reference, k: v}) for k, v in others.items())
        assert len({digest(root, documents) for documents in plans}) == count


def test_a_region_ends_with_its_contig_and_no_sooner(root):
    short, full, long = (
        digest(root, having({"plan.regions": [text], "plan.saturate.region": text}))
        for text in ("2:51-99", "2:51-100", "2:51-500")
    )
    assert short != full == long


@pytest.mark.parametrize("folder", ["~", "resource:a", "a\\b"])
def test_a_folder_that_only_looks_like_another_has_its_own_digest(root, folder):
    plain, dotted = (having({"policy.input_folders": [f"{dot}{folder}"]}) for dot in ("", "./"))
    assert digest(root, plain) != digest(root, dotted)


@settings(max_examples=10)
@given(random=st.randoms(use_true_random=True))
def test_the_order_of_a_plan_of_tools_changes_nothing(root, random):
    sets = {
        "tools.tools": ["annotate", "pgx"],
        "tools.models": ["ci-spliceai", "pangolin"],
        "tools.standing.folders": ["f", "g", "r"],
        "tools.standing.entry_points": ["serve"],
    }
    fixed = {
        "reference": {"r": "f/a"},
        "genes": {"g": "f/a"},
        "source": dict.fromkeys("stu", "f/a"),
        "definitions": {"d": "f"},
    }
    again = {
        path: random.sample([*items, random.choice(items)], len(items) + 1)
        for path, items in sets.items()
    }
    again["tools.standing.folders"].append(random.choice(["./f", "g/", str(root / "r")]))
    written = digest(root, having(again | {"tools.fixed": shuffled(fixed, random)}), "tools")
    assert written == digest(root, having(sets | {"tools.fixed": fixed}), "tools")


def test_the_first_fixed_input_counts_where_a_tool_takes_it_unasked(root):
    abc, acb, bac = (
        BASE["tools"]["fixed"] | {"reference": dict.fromkeys(order, "f/a")}
        for order in ("abc", "acb", "bac")
    )
    abc, acb, bac = (digest(root, having({"tools.fixed": f}), "tools") for f in (abc, acb, bac))
    assert abc == acb != bac


def test_a_plan_that_is_known_is_examined_without_htslib(lab):
    lab.plan(regions=["1:1-9000", "chr1:8000-9500", "2:1-999999"])
    covers = proposal.examine(Project(lab.root)).covers
    assert covers.plan["regions"] == ["chr1:1-9500", "chr2"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "seqwarrant.genome.reference", None)
        assert proposal.examine(Project(lab.root)).covers == covers


def test_moving_the_project_and_renaming_its_files_changes_nothing(lab, tmp_path_factory):
    before = proposal.examine(Project(lab.root)).covers.digest
    moved = lab.copy(tmp_path_factory.mktemp("an other é"))
    shutil.rmtree(moved / "work")
    for old, file in (("data/A.vcf", SHEET), ("data/genes.gtf", PLAN), (str(SHEET), PLAN)):
        (moved / old).rename(moved / (new := old.replace("/", "/new ")))
        moved.replace(file, old, new)
    assert proposal.examine(Project(moved.root)).covers.digest == before
