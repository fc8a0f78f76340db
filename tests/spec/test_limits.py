"""The table of limits in config/README.md. Past each, the refusal is quick."""

import gzip
import io
import os
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from seqwarrant.governance.auditing.trust import read_trusted
from seqwarrant.governance.signing.approval import read_request
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.servers import server_cards
from seqwarrant.registry.tools import tools_file
from seqwarrant.service.drop.manifest import read_manifest
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Policy
from seqwarrant.spec.reading.editing import edited
from seqwarrant.spec.regions import read_bed
from seqwarrant.spec.sheet import read_sheet
from seqwarrant.spec.tool_plan import read_plan
from seqwarrant.steps.analyses.leads import read_leads
from tests.builders.effort import fewer_calls_than

MIB = 2**20
PLAN = "purpose: p\ndata_class: public\nreference: {fasta: a, genes: g}\n"
HEADER = "sample\treads\n"
READERS = {
    "plan": read_plan,
    "policy": Policy.read,
    "tools": tools_file,
    "servers": server_cards,
    "edit": lambda path: edited(path.read_text(), str(path), dict.clear),
    "sheet": lambda path: read_sheet(path, []),
    "manifest": lambda path: read_manifest(path, []),
    "leads": lambda path: read_leads(path, None),
    "bed": read_bed,
    "request": read_request,
    "key": lambda path: read_trusted([path]),
}


def aliases(first, each):
    lines = (f"a{n + 1}: &a{n + 1} {each.replace('*', f'*a{n}')}\n" for n in range(12))
    return f"a0: &a0 {first}\n" + "".join(lines)


def listed(key, entry, count):
    return f"{PLAN}{key}: [{', '.join(entry.replace('#', str(n)) for n in range(count))}]"


def workbook(rows="", sheets=1):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for _ in range(sheets - 1):
        book.create_sheet()
    book.save(plain := io.BytesIO())
    with ZipFile(plain) as source, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in source.namelist():
            text = source.read(name).decode().replace("<sheetData/>", "<sheetData></sheetData>")
            text = text.replace("<sheetData />", "<sheetData></sheetData>")
            archive.writestr(name, text.replace("<sheetData>", f"<sheetData>{rows}"))
    return packed.getvalue()


# The reader, what the file holds or its size, and the limit as the refusal and the table give it.
PAST = [
    ("plan", MIB + 1, "1 MiB"),
    ("plan", lambda: aliases("[x]", "[*, *, *, *, *, *]"), "100,000 values"),
    ("policy", lambda: aliases("{x: y}", "{<<: [*, *, *, *, *, *]}"), "100,000 values"),
    ("tools", lambda: aliases("x" * 100_000, "[*]"), "1 MiB"),
    ("servers", lambda: "a: &a [*a]", "32 levels"),
    ("plan", lambda: "[" * 500_000, "32 levels"),
    ("plan", lambda: "- " * 500_000, "32 levels"),
    ("plan", lambda: PLAN + "regions: [" + "1," * 400_000 + "]", "100,000 values"),
    ("edit", lambda: aliases("[x]", "[*, *, *, *, *, *]"), "100,000 values"),
    ("edit", lambda: PLAN + "#\n" * 140_000, "256 KiB"),
    ("plan", lambda: PLAN.replace("p\n", "p" * 4001 + "\n", 1), "4000 characters"),
    ("plan", lambda: listed("score", "{model: " + "m" * 101 + "}", 1), "100 letters"),
    ("plan", lambda: listed("score", "{model: m#}", 101), "most 100 "),
    ("plan", lambda: listed("annotate", "{name: s#, vcf: v, fields: [AF]}", 101), "most 100 "),
    ("plan", lambda: listed("saturate", "{name: r#, score: m, region: '1:1'}", 1001), "1000 "),
    (
        "plan",
        lambda: listed("annotate", f"{{name: s, vcf: v, fields: [{'F,' * 1001}]}}", 1),
        "1000 ",
    ),
    ("plan", lambda: PLAN + "standing: {folder: f, runs: " + "9" * 400 + "}", "1000000000000"),
    ("policy", lambda: "budget: {mem_mb: " + "9" * 400 + "}", "1000000000000"),
    ("sheet", 32 * MIB + 1, "32 MiB"),
    ("sheet", lambda: gzip.compress(bytes(MIB)) * 1000, "32 MiB"),
    ("sheet", lambda: HEADER + "\n" * MIB, "1,048,576 lines"),
    ("sheet", lambda: HEADER + "," * 4 * MIB, "100,000 characters"),
    ("sheet", lambda: HEADER + "a\tb\n" * 20_001, "20,000"),
    ("sheet", lambda: "sample\treads" + "\tc" * 1000, "1,000 columns"),
    ("sheet", lambda: workbook(" " * 33 * MIB), "32 MiB"),
    ("sheet", lambda: workbook('<row r="999999999"/>'), "2,000,000 cells"),
    ("sheet", lambda: workbook('<row><c r="XFD1"/></row>' * 10_000), "2,000,000 cells"),
    ("sheet", lambda: workbook(sheets=101), "100 worksheets"),
    ("manifest", lambda: "file\n" + "a.bam\n" * 20_001, "20,000"),
    ("manifest", lambda: "file\n" + "a.bam\n" * 500_000, "100,000 rows"),
    ("leads", lambda: "".join(f"rs{n}\n" for n in range(5001)), "5,000 variants"),
    ("bed", 256 * MIB + 1, "256 MiB"),
    ("bed", lambda: "\n" * 5_000_001, "5,000,000 lines"),
    ("request", 64 * MIB + 1, "64 MiB"),
    ("request", lambda: "[" * 101 + "]" * 101, "100 levels"),
    ("key", 4 * MIB + 1, "4 MiB"),
]


def refusal(reader, path):
    with fewer_calls_than(20_000_000), pytest.raises(UserError) as error:
        READERS[reader](path)
    return str(error.value)


@pytest.mark.parametrize(("reader", "content", "limit"), PAST, ids=[f"{r} {t}" for r, _, t in PAST])
def test_a_file_past_a_limit_is_refused(tmp_path, reader, content, limit):
    (path := tmp_path / "file").touch()
    if isinstance(content, int):
        os.truncate(path, content)
    else:
        path.write_bytes(made.encode() if isinstance(made := content(), str) else made)
    assert limit in refusal(reader, path)
    table = (Path(__file__).parents[2] / "config/README.md").read_text().partition("## Limits")[2]
    assert limit.removeprefix("most ").replace(",", "") in table.replace(",", "")


@pytest.mark.parametrize("reader", [name for name in READERS if name != "edit"])
def test_what_is_no_text_file_is_refused(tmp_path, reader):
    os.mkfifo(pipe := tmp_path / "pipe")
    for path in (pipe, Path("/dev/zero")):
        assert "a pipe or a device" in refusal(reader, path)
    (bam := tmp_path / "a.bam").write_bytes(gzip.compress(b"BAM\1\0\0\0\0" + bytes(range(256))))
    assert len(refusal(reader, bam)) < 300


def test_a_models_parameter_has_a_bound_where_its_card_gives_none():
    card = model_card("ci-spliceai")
    unbounded = card.parameters["distance"].model_copy(update={"maximum": None})
    with pytest.raises(UserError, match="1000000000000"):
        card.model_copy(update={"parameters": {"d": unbounded}}).resolve({"d": "9" * 400}, "")
