"""What the manual names exists: commands, options, keys, files and headings."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import get_args

import pytest
import typer
from pydantic import BaseModel
from snakemake.cli import get_argument_parser

from seqwarrant.cli.app import make_app
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.policy import Policy
from seqwarrant.spec.reading.yaml_text import parse_yaml
from seqwarrant.spec.servers import Servers
from seqwarrant.spec.tool_plan import ToolPlan
from seqwarrant.spec.tools import ToolsFile
from tests.builders.manual import PAGES, ROOT, blocks, commands, pipeline, prose
from tests.builders.project import PLAN

each_page = pytest.mark.parametrize("page", PAGES)
snakemake_parser = cache(get_argument_parser)
SCRIPTS = "docs/reference/formats.md"  # Whole bash scripts, which start none of these programs.
SCHEMAS = {
    "config/config.yaml": (Plan, PLAN),
    "config/policy.yaml": (Policy, {}),
    "/etc/seqwarrant/policy.yaml": (Policy, {}),
    "service/config/config.yaml": (ToolPlan, {}),
    "tools.yaml": (ToolsFile, {}),
    "servers.yaml": (Servers, {}),
}


@cache
def cli():
    return typer.main.get_command(make_app(None))


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def subcommand(words):
    command = cli()
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options(command):
    return {"--help", *(name for parameter in command.params for name in parameter.opts)}


def parse(words, whole):
    """A command in a sentence need not be `whole`: it may leave out values."""
    program, *words = words
    flags = {word for word in words if re.match(r"--?[A-Za-z]", word)}
    if program == "seqwarrant" and words[:1] not in ([], ["step"]):
        command, words = subcommand(words)
        assert flags <= options(command)
        if whole:
            command.make_parser(typer.Context(command)).parse_args(words)
    elif program == "snakemake":
        assert flags <= snakemake_parser()._option_string_actions.keys()
    elif program == "sbatch" and "--wrap" in words:
        parse(words[words.index("--wrap") + 1].removeprefix("exec ").split(), whole)
    elif program == "srun":
        parse(words, whole)
    elif program == "make":
        assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
    elif program == "pip" and words[0] == "install":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
        assert words[-1].startswith("."), "seqwarrant is not on PyPI"
        assert set(re.findall(r"\w+", words[-1])) <= project["optional-dependencies"].keys()


@each_page
def test_commands_parse(page):
    for command in commands(page) if page != SCRIPTS else []:
        for words in pipeline(command):
            parse(words, whole=True)
    named = "|".join(cli().commands)
    for span in spans(page):
        if re.match(rf"({named}) -", span):
            parse(["seqwarrant", *span.split()], whole=False)
        elif re.match(r"(seqwarrant|snakemake|srun|make|pip) ", span):
            parse(pipeline(span)[0], whole=False)


@each_page
def test_no_block_hides_from_these_tests(page):
    for language, text in blocks(page):
        assert language in ("sh", "cron", "yaml", "json", "python", "csv", "text")
        assert language == "sh" or not re.search(r"^(\$ |seqwarrant |snakemake )", text, re.M)


@each_page
def test_yaml_examples_fit_their_schemas(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path))
    for text in (text for language, text in blocks(page) if language == "yaml"):
        name, content = text.split()[1], parse_yaml(text, page)
        if name.endswith("/card.yaml"):
            card = tmp_path / name.removeprefix("$SEQWARRANT_HOME/")
            card.parent.mkdir(parents=True)
            card.write_text(text)
            card.with_name("adapter.py").touch()
            assert model_card(card.parent.name).name == content["name"]
        elif name == "slurm/config.yaml":
            assert {
                f"--{key}" for key in content
            } <= snakemake_parser()._option_string_actions.keys()
        else:
            schema, rest = SCHEMAS[name]
            schema.parse(rest | content, page)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / (path or Path(page).name)
        yield str(target.resolve().relative_to(ROOT.resolve())), anchor


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert (ROOT / target).is_file()
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


def test_every_page_is_at_most_two_links_from_the_readme():
    main = {target for target, _ in links("README.md") if target in PAGES}
    further = {target for page in main for target, _ in links(page)}
    assert PAGES.keys() - main - further - {"README.md"} == set()


def test_pages_that_the_source_names_exist():
    folders = ("src", "agent", "benchmarks", "config", "registry", "rules", "workflow")
    files = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    texts = (f.read_text() for f in files if f.suffix in (".py", ".yaml", ".smk", ".rst", ".html"))
    for page, anchor in re.findall(r"\b(docs/[\w/-]+\.md)#?([\w-]*)", "\n".join(texts)):
        assert page in PAGES and (not anchor or anchor in anchors(page))


def keys(annotation, path=()):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield (*path, name)
            yield from keys(field.annotation, (*path, name))
    for inner in get_args(annotation):
        yield from keys(inner, path)


@pytest.mark.parametrize(("schema", "heading"), [(Plan, "The plan"), (Policy, "The policy")])
def test_every_key_is_documented_in_its_sections_rows(schema, heading):
    section = PAGES["config/README.md"].partition(f"## {heading}\n")[2].partition("\n## ")[0]
    written = {}
    for top, row in re.findall(r"^\| (?=`(\w+))(.*)", section, re.MULTILINE):
        named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", row))))
        for key in {top, *re.findall(r"`(\w+)`", row.partition("|")[0])}:
            written.setdefault(key, set()).update(named)
    assert written.keys() == schema.model_fields.keys()
    assert [path for path in keys(schema) if path[-1] not in written[path[0]]] == []
