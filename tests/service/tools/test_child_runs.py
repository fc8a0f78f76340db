"""Tools under a standing warrant, from a card alone."""

import json
from dataclasses import dataclass

import pytest
import yaml

from seqwarrant.governance.project import Project
from seqwarrant.governance.refusal import Lapsed, Refusal
from seqwarrant.governance.standing import filling
from seqwarrant.registry.tools import tool_cards
from seqwarrant.runner.projects.launcher import snakemake
from seqwarrant.service.tools import child_runs
from seqwarrant.service.tools.project import service_project
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.tools import ToolRun
from seqwarrant.steps.tools.command import expand
from seqwarrant.storage.locations import BUNDLED
from tests.builders.project import Lab, seqwarrant

SCRIPT = """\
import json, pathlib, sys
text, built, given, *rest = sys.argv[1:]
pathlib.Path("copy.txt").write_text(pathlib.Path(given).read_text())
first = pathlib.Path(built, "copy").read_text()[0]
print(json.dumps({"text": pathlib.Path(text).read_text(), "first": first, "rest": rest}))
"""
CARD = {
    "tool_id": "echo",
    "display_name": "Echo",
    "inputs_schema": {
        "type": "object",
        "required": ["text"],
        "properties": {
            "text": {"type": "string", "maxLength": 100},
            "file": {"type": "string", "format": "file"},
            "folder": {"type": "string", "format": "folder"},
            "genes": {"type": "array", "items": {"type": "string", "format": "word"}},
            "count": {"type": "integer", "default": 3},
            "model": {"type": "string", "format": "model"},
            "database": {"type": "string", "format": "fixed", "default": "reference"},
        },
    },
    "outputs_schema": {"properties": {"text": {"minLength": 2}}},
    "fixed": {"database": {"build": ["cp", "{source}", "{out}/copy"]}},
    "command": [
        "python3",
        "./echo.py",
        "{text}",
        "{database}",
        "{file}",
        ["-g", "{genes}"],
        "{count}",
    ],
    "outputs": ["copy.txt"],
    "max_resources": {"cpu": 2},
}
HOSTILE = "--help; $(touch hacked) `id` {count}\n../../Janelle Roe"


@dataclass
class Site:
    lab: Lab
    service: Project

    @classmethod
    def new(cls, lab, **card):
        (lab.home / "echo.py").write_text(SCRIPT)
        (lab.home / "tools.yaml").write_text(yaml.safe_dump([CARD | card]))
        (lab / "shared").mkdir()
        (lab / "shared/Janelle Roe.txt").write_text("shared")
        site = cls(lab, service_project(Project(lab.root), lab.home / "tools.yaml"))
        site.plan(tools=[], models=[], standing={"folders": ["../shared"], "runs": 2})
        return site

    def plan(self, **changes):
        path = self.service.root / "config/config.yaml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | changes))

    def cli(self, *arguments):
        return seqwarrant(self.service.root, *arguments)

    def sign(self):
        return self.cli("approve", "--standing", "--key", self.lab.home / "ada", "--yes")

    def codes(self, uploads=None, resources=None, **inputs):
        run = ToolRun(tool_id="echo", inputs={"text": "hi"} | inputs, resources=resources or {})
        return [problem.code for problem in child_runs.problems(self.service, run, uploads or {})]

    def prepare(self, name, **inputs):
        run = ToolRun(
            tool_id="echo", inputs={"text": "hi", "file": "shared/Janelle Roe.txt"} | inputs
        )
        return child_runs.prepare(self.service, name, run, {})


@pytest.fixture
def site(lab):
    (site := Site.new(lab)).sign().ok()
    return site


def test_a_card_alone_gives_a_governed_run_whose_text_stays_text_and_off_the_record(site):
    child = site.prepare("one", text=HOSTILE, genes=["Roe1", "B"])
    assert (done := snakemake(child.root, "--cores", "1")).returncode == 0, done.stdout
    filling.collect(site.service, child)

    rest = ["-g", "Roe1", "-g", "B", "3"]
    assert child_runs.results(child) == {"text": HOSTILE, "first": ">", "rest": rest}
    assert child_runs.result_files(child)["copy.txt"].read_text() == "shared"
    assert not list(site.lab.home.rglob("hacked"))
    record = [path for path in site.service.root.rglob("audit/**/*") if path.is_file()]
    assert len(record) > 5
    assert not [
        path for path in record if "Janelle" in path.read_text() or '"Roe1' in path.read_text()
    ]
    verdict = site.cli("verify", "--json").ok().json
    assert (verdict["children"], verdict["unchecked"]) == (1, [])
    assert "1 of 2 runs" in site.cli("status").ok().text
    assert "echo" in site.cli("check").ok().text
    assert "runs/one" in site.cli("log").ok().text
    assert "tool.given.text" in site.cli("trace", "runs/one/results/result.json").ok().text
    seqwarrant(child.root, "status").ok()

    (child.root / "results/result.json").write_text("{}")
    with pytest.raises(Refusal, match="changed after it was made"):
        child_runs.results(child)

    (built,) = site.service.root.glob("work/built/*/copy")
    made = built.stat().st_ctime_ns
    second = site.prepare("two", text="x")
    assert snakemake(second.root, "--cores", "1").returncode == 0
    assert built.stat().st_ctime_ns == made
    with pytest.raises(Refusal, match=r"result\.json\.text: 'x' is too short"):
        child_runs.results(second)


def test_the_card_in_the_manual_runs(lab):
    manual = (BUNDLED / "docs/reference/tools.md").read_text().partition("## Adding a tool")[2]
    (card,) = yaml.safe_load(manual.split("```")[1].removeprefix("yaml"))["tools"]
    site = Site.new(lab, **({"fixed": {}} | card))
    site.sign().ok()
    run = ToolRun(tool_id="count", inputs={"file": "shared/Janelle Roe.txt"})
    child = child_runs.prepare(site.service, "one", run, {})
    assert snakemake(child.root, "--cores", "1").returncode == 0
    assert child_runs.results(child) == {}
    assert child_runs.result_files(child)["count.txt"].read_text().startswith("0 ")


def test_nothing_runs_until_it_is_signed_nor_after_a_program_changes(lab):
    site = Site.new(lab)
    assert site.codes() == ["not_approved"]
    assert "OPEN: any tool below" in site.sign().ok().text
    assert site.codes() == []
    (lab.home / "echo.py").write_text("print('{}')")
    assert site.codes() == ["not_approved"]
    with pytest.raises(Lapsed, match=r"echo\.py changed"):
        site.prepare("one")


def test_an_input_cannot_become_an_option_a_shell_word_or_a_path_outside(site):
    lab, upload = site.lab, site.service.root / "uploads/u1"
    upload.parent.mkdir()
    upload.write_text("mine")
    (lab / "shared/out").symlink_to(lab / "data/A.vcf")
    for word in ("-rf", "a b", "a;b", "$(id)", "../x", "/x", "a\n", "@list"):
        assert site.codes(genes=[word]) == ["invalid_input"], word
    for bad in (
        {"count": -1},
        {"count": "--help"},
        {"count": float("nan")},
        {"text": "x" * 101},
        {"text": "\ud800"},
        {"database": "../data/genome.fa"},
        {"model": "spliceai"},
        {"other": 1},
    ):
        assert site.codes(**bad) == ["invalid_input"], bad
    for path in ("data/A.vcf", "shared/../data/A.vcf", "shared/out", "u1", str(upload), "x" * 5000):
        assert site.codes(file=path) == ["path_not_permitted"], path
    assert site.codes(folder="shared") == ["path_not_permitted"]  # A link in it leads out.
    assert site.codes({"u1": upload}, file="u1") == []
    with pytest.raises(Refusal, match=r"inputs\.file"):
        site.prepare("one", file="shared/out")
    assert not site.service.history.fills


def test_the_services_own_folder_stays_closed_inside_a_permitted_one(site):
    site.plan(standing={"folders": [".."]})
    site.sign().ok()
    assert site.codes(file="data/A.vcf") == []
    assert site.codes(file="service/audit/ledger.jsonl") == ["path_not_permitted"]
    assert site.codes(folder=".") == ["path_not_permitted"]


def test_runs_stay_within_the_card_and_the_warrant_and_are_counted_once(site):
    assert site.codes(resources={"cpu": 3}) == ["over_budget"]
    for name in ("one", "one", "two"):
        site.prepare(name)
    assert site.codes() == ["not_approved"]
    with pytest.raises(Lapsed, match="2 runs are used up"):
        site.prepare("three")


def test_the_policy_binds_tools_as_it_does_plans(lab):
    site = Site.new(lab, address="https://example.org:443", licence={"id": "BUSL-1.1", "url": "x"})
    lab.policy(licences=["MIT"], input_folders=["data"])
    text = site.sign().text
    for words in ("forbids the network", "does not permit BUSL-1.1", "permits inputs in"):
        assert words in text
    assert "genome.fa" not in text  # The policy's folders are from its own project.


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"command": ["{text}"]}, "start each command with a program's name"),
        ({"command": ["cat", "{txet}"]}, "a command has {txet}"),
        ({"inputs_schema": {"properties": {"x": {"type": "object"}}}}, "give the input x an enum"),
    ],
)
def test_a_faulty_card_says_what_to_fix(tmp_path, change, words):
    (path := tmp_path / "tools.yaml").write_text(json.dumps(CARD | change))
    with pytest.raises(UserError) as error:
        tool_cards(path)
    assert words in str(error.value)


def test_a_group_is_repeated_for_each_value_and_left_out_with_none():
    command = ("x", ("-a", "{a}"), ("-b", "{b}"), "--on{on?}", ("--off", "{off?}"))
    values = {"a": ["1", "{b}"], "on?": [""], "off?": []}
    assert list(expand(command, values)) == ["x", "-a", "1", "-a", "{b}", "--on"]
