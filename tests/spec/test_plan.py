import pytest

from seqwarrant.registry.tools import tools_file
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.reading.editing import edited, put
from seqwarrant.spec.reading.yaml_text import parse_yaml

PLAN = "purpose: é\ndata_class: public\nsamples: s.tsv\nreference: {fasta: a.fa, genes: g.gtf}\n"


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "plan.yaml").write_bytes(text.encode(encoding))
    return Plan.read(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_stays_text(tmp_path, encoding):
    text = PLAN + "regions: [1:30, 20]\nannotate: [{name: 007, vcf: v, fields: [NO]}]\nscore:\n"
    plan = read(tmp_path, text.replace("\n", "\r\n"), encoding)
    assert (plan.purpose, plan.regions, plan.source_columns) == ("é", ("1:30", "20"), ["007_NO"])


@pytest.mark.parametrize(
    ("extra", "says"),
    [
        ("anotate: []", "unknown key anotate. Did you mean annotate?"),
        ("purpose: twice", "line 5: purpose is given twice"),
        ("call: {caller: gatk}", "call.caller is 'gatk'"),
        ("score: [{model: m}, {model: m}]", "the name m is used twice"),
        ("rank: {by: [x_score]}", "rank.by names x_score"),
        ("call:\n\tcaller: bcftools", "indent with spaces"),
        ("gwas: {leads: l, panel: p, window: 500,000}", "line 5: '000' stands in braces"),
        ("score: [{model: m, only: {max_frequency: 0,01}}]", "numbers with no comma"),
        ("score: [{model: m, distance:5000}]", "`key: value` with a space"),
        ('regions: "data\\panel.bed"', "write a path with /"),
        ('regions: "data\\007.bed"', "write a path with /"),
        ("regions: !!timestamp x", "is a tag"),
        ("---\npurpose: another", "keep one document"),
        ("regions: \0", "not text"),
    ],
    ids=range(14),
)
def test_a_fault_is_named(tmp_path, extra, says):
    with pytest.raises(UserError) as error:
        read(tmp_path, PLAN + extra)
    assert says in str(error.value)


def test_pasted_text_means_what_it_looks_like_and_can_be_changed():
    text = "a:\n\xa0\xa0b:\xa0“/data/x”\n\t\n\t# Note\nc:\td\xa0e\t# Note\nf: 1\n"
    meaning = {"a": {"b": "/data/x"}, "c": "d\xa0e", "f": "1"}
    assert parse_yaml(text, "") == meaning
    changed = edited(text, "", lambda document: put(document, "f", 2))
    assert parse_yaml(changed, "") == meaning | {"f": "2"}


def test_a_merge_key_gives_way_to_the_mappings_own_keys():
    text = "a: &a {x: 1, y: 2}\nb: &b {<<: *a, y: 3}\nc: {<<: [*b, *a], z: 4}"
    assert parse_yaml(text, "")["c"] == {"x": "1", "y": "3", "z": "4"}


def test_a_tools_arguments_stay_as_typed_and_its_schema_has_numbers(tmp_path):
    (path := tmp_path / "tools.yaml").write_text(
        "tool_id: 007\ndisplay_name: No\ncommand: [t, 010, 1.10, 1:30, no, 2026-01-01]\n"
        "inputs_schema:\n  additionalProperties: no\n  properties:\n"
        "    e: {type: number, default: 1e-5, maximum: 1_000}\n"
        "    dust: {enum: [yes, no], default: no}\n"
        "    build: {type: string, enum: [37, 38]}\n"
    )
    (card,) = tools_file(path).tools
    assert (card.tool_id, card.display_name) == ("007", "No")
    assert card.command == ("t", "010", "1.10", "1:30", "no", "2026-01-01")
    assert card.inputs_schema == {
        "additionalProperties": False,
        "properties": {
            "e": {"type": "number", "default": 1e-5, "maximum": 1000},
            "dust": {"enum": ["yes", "no"], "default": "no"},
            "build": {"type": "string", "enum": ["37", "38"]},
        },
    }
