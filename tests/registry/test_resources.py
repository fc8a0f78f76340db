import gzip
import shutil
import sys
from pathlib import Path

import pysam
import pytest
import yaml

from seqwarrant.genome.reference import Reference
from seqwarrant.governance.plans.proposal import examine
from seqwarrant.governance.project import Project
from seqwarrant.registry.cards import resource_card, resource_names
from seqwarrant.registry.fetching import fetch
from seqwarrant.registry.resources import install, release_at
from seqwarrant.spec.cards import Files
from seqwarrant.spec.errors import UserError
from seqwarrant.storage.digests import of_bytes
from seqwarrant.views.record.plan import describe
from tests.builders.file_server import serving
from tests.builders.project import PLAN, seqwarrant

STAND_INS = Path(__file__).parents[1] / "stand_ins"
GENES = "gencode.v47.annotation.gtf.gz"


@pytest.fixture
def server(store, monkeypatch):
    with serving(monkeypatch) as server:
        yield server


def served(server, name, files):
    server.files = files
    source = Files(files=dict.fromkeys(files), url=server.url + "/{file}")
    return resource_card(name).model_copy(update={"source": source})


def sites(contig, *infos):
    lines = [
        "##fileformat=VCFv4.2",
        f"##contig=<ID={contig},length=1000>",
        '##FILTER=<ID=AC0,Description="None passed">',
        *(f'##INFO=<ID={k},Number=A,Type=Float,Description="x">' for k in ("AF", "AF_XX", "MAF")),
        '##INFO=<ID=AN,Number=1,Type=Integer,Description="x">',
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO",
        *(f"{contig}\t{n}\trs{n}\tA\tG\t.\tAC0\t{info}" for n, info in enumerate(infos, 1)),
    ]
    return gzip.compress("\n".join(lines).encode(), mtime=0)


@pytest.mark.parametrize("name", resource_names())
def test_every_file_of_a_card_has_an_address_and_the_manual_says_how_sure_it_is(name):
    card = resource_card(name)
    assert card.name == name
    assert all(
        card.source.address(f).startswith(("https://", "docker://")) for f in card.source.files
    )
    manual = (STAND_INS.parents[1] / "docs/reference/resources.md").read_text().splitlines()
    (row,) = (line for line in manual if line.startswith(f"| `{name}`"))
    assert ("unconfirmed" in row) != card.confirmed


def test_a_genome_resumes_and_is_installed_indexed_shareable_and_pinned(server, store):
    packed = gzip.compress(b">chr1\nACGTACGT\n")
    card, server.cuts = served(server, "grch38", {"genome.fna.gz": packed}), [10, 0, 0, 0]
    with pytest.raises(UserError, match=r"10 bytes are kept.*--from"):
        fetch(card)
    assert not list(store.glob("resources/*"))
    path = fetch(card)
    assert server.starts[-1] == 10
    assert Reference(path).fetch("chr1", 2, 6) == "GTAC"
    modes = {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()}
    assert modes == {"grch38": 0o644, "grch38.fai": 0o644}
    assert install(card).receipt.files == {"genome.fna.gz": of_bytes(packed)}
    path.unlink()
    server.files["genome.fna.gz"] = gzip.compress(b">chr1\nTTTT\n")
    with pytest.raises(UserError, match="To replace the first fetch"):
        fetch(card)


def test_chromosomes_become_one_slim_source_and_none_is_kept_or_fetched_twice(server, store):
    first = sites("chr1", "MAF=0.9;AF_XX=0.8;AF=0.25;AN=8", "AF_XX=0.5")
    card = served(server, "gnomad-4.1", {"1.bgz": first, "2.bgz": None})
    with pytest.raises(UserError, match="HTTP 404"):
        fetch(card)
    assert not list(store.rglob("1.bgz"))
    server.files = {"2.bgz": sites("chr2", "AF=0.5;MAF=0.1")}
    path = fetch(card)
    with pysam.VariantFile(path) as vcf:
        assert list(vcf.header.info) == ["AF", "AN"]
        found = [(row.chrom, row.id, dict(row.info)) for row in vcf]
    assert found == [
        ("chr1", "rs1", {"AF": (0.25,), "AN": 8}),
        ("chr1", "rs2", {}),
        ("chr2", "rs1", {"AF": (0.5,)}),
    ]
    assert install(card).receipt.files["1.bgz"] == of_bytes(first)
    (store / "in.vcf").write_bytes(gzip.decompress(sites("chr2", ".")))
    command = "annotate -I in.vcf -O out.vcf --source g=resource:gnomad-4.1:AF"
    seqwarrant(store, *command.split()).ok()
    assert "g_AF=0.5" in (store / "out.vcf").read_text()


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("gencode-47", GENES, gzip.compress(b"genes\n" * 99, mtime=0)[:-6]),
        ("gencode-47", GENES, b"Try again later"),
        ("cpic", "drug.json", b'[{"name": "dap'),
        ("grch38", "genome.gz", b"Try again later"),
        ("gnomad-4.1", "1.bgz", b"Try again later"),
    ],
    ids=["cut", "not packed", "json", "genome", "sites"],
)
def test_a_damaged_file_is_neither_installed_nor_pinned(server, store, name, file, content):
    card = served(server, name, {file: content})
    with pytest.raises(UserError, match=file):
        fetch(card)
    assert not [*store.glob("resources/*"), *store.glob("receipts/*"), *store.rglob(file)]


def test_the_image_is_pulled_by_apptainer(store, tmp_path, monkeypatch):
    card = resource_card("deepvariant-1.10.0")
    (tmp_path / "python3").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="Neither apptainer nor singularity"):
        fetch(card)
    shutil.copy(STAND_INS / "apptainer", tmp_path)
    assert fetch(card).read_text() == "docker://google/deepvariant:1.10.0"


def test_the_real_pharmacogenomic_files_install_from_a_copy(store, data):
    command = ("resources", "fetch", "pharmcat-3.1.1", "--from", "definitions", "--json")
    assert "--accept-licence" in seqwarrant(data / "pgx", *command).text
    fetched = seqwarrant(data / "pgx", *command, "--accept-licence").ok().json
    assert len(fetched["left_out"]) == 3
    assert (Path(fetched["path"]) / "alleles/CYP2C19_translation.json").is_file()
    tables = fetch(resource_card("cpic"), source=data / "pgx/cpic")
    assert release_at(tables).startswith("CPIC tables as copied on 20")
    listed = seqwarrant(store, "resources", "list", "--json").json
    assert [card["name"] for card in listed if card["installed"]] == ["cpic", "pharmcat-3.1.1"]
    assert "recorded at the first fetch" in seqwarrant(store, "resources", "show", "cpic").text


def test_a_copy_of_another_release_is_refused(store, tmp_path):
    (other := tmp_path / GENES.replace("47", "19")).write_bytes(gzip.compress(b"genes\n"))
    with pytest.raises(UserError, match=f"lacks {GENES}"):
        fetch(resource_card("gencode-47"), source=other)


def test_a_plan_names_a_resource_that_the_policy_need_not_list(lab, store, tmp_path):
    plan = PLAN | {"reference": PLAN["reference"] | {"genes": "resource:gencode-47"}}
    (lab / "config/config.yaml").write_text(yaml.safe_dump(plan))
    policy = yaml.safe_load((lab / "config/policy.yaml").read_text())
    (lab / "config/policy.yaml").write_text(yaml.safe_dump(policy | {"input_folders": ["."]}))
    refused = seqwarrant(lab.root, "check", "--json").json["problems"]
    assert len(refused) == 1
    assert refused[0].endswith("Run: seqwarrant resources fetch gencode-47")

    (tmp_path / GENES).write_bytes(gzip.compress((lab / "data/genes.gtf").read_bytes()))
    path = fetch(resource_card("gencode-47"), source=tmp_path / GENES)
    proposal = examine(Project(lab.root))
    assert proposal.files["reference.genes"] == path
    assert "GENCODE release 47, SHA-256" in dict(describe(proposal.covers))["Genes"]

    path.unlink()
    path.symlink_to(tmp_path / GENES)
    with pytest.raises(UserError, match="permits inputs in"):
        examine(Project(lab.root))
