"""Only cards that name the test's own server are ever scored with."""

import json
from types import SimpleNamespace

import grpc
import polars as pl
import pytest
import yaml
from alphagenome.data import genome
from alphagenome.models.v1 import dna_client, variant_scorers

from seqwarrant.registry.cards import model_card
from seqwarrant.registry.routing import Need, route
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Policy
from tests.builders.alphagenome import BASES, KEY, LIVER, serving, write_genome
from tests.builders.project import seqwarrant

OPEN = {"network": True, "hosted_data_classes": ["research"]}
BASED_ON = {
    "near": "alphagenome",
    "near-splicing": "alphagenome-splicing",
    "near-open": "alphagenome-accessibility",
}


def snv(pos, chrom="21"):
    return chrom, pos, BASES[pos - 1], "A" if BASES[pos - 1] != "A" else "C"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    write_genome(folder := tmp_path_factory.mktemp("grch38"))
    return folder


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ALPHAGENOME_API_KEY", KEY)
    with serving() as server:
        server.waits = []
        monkeypatch.setattr(dna_client, "time", SimpleNamespace(sleep=server.waits.append))
        for name, base in BASED_ON.items():
            (folder := tmp_path / "home/models" / name).mkdir(parents=True)
            card = {"based_on": base, "name": name, "address": f"http://{server.target}"}
            (folder / "card.yaml").write_text(yaml.safe_dump(card))
            seqwarrant(tmp_path, "models", "fetch", name, "--accept-licence").ok()
        yield server


def write_vcf(path, sites):
    rows = "".join(f"{c}\t{p}\t.\t{r}\t{a}\t.\t.\t.\n" for c, p, r, a in sites)
    path.write_text(f"##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n{rows}")


@pytest.fixture
def score(tmp_path, files, server):
    def run(model, *sites, fasta=files / "genome.fa", **parameters):
        write_vcf(tmp_path / "in.vcf", sites)
        outcome = seqwarrant(
            *(tmp_path, "score", "--model", model, "-I", "in.vcf", "-O", "out.parquet"),
            *("-R", fasta, "-A", files / "genes.gtf", "--predictions", "raw.parquet"),
            *("--parameters", json.dumps({"tissue": "liver"} | parameters)),
        )
        assert (tmp_path / "out.parquet").exists() == (outcome.code == 0)
        if outcome.code == 0:
            outcome.scores = pl.read_parquet(tmp_path / "out.parquet").filter(metric="score")
            outcome.raw = pl.read_parquet(tmp_path / "raw.parquet")
        return outcome

    return run


def plainly(server, site, scorer):
    """By the SDK alone."""
    with grpc.insecure_channel(server.target, [("grpc.enable_http_proxy", 0)]) as channel:
        client = dna_client.DnaClient(channel=channel, metadata=[("x-goog-api-key", KEY)])
        scorers = [variant_scorers.RECOMMENDED_VARIANT_SCORERS[scorer]]
        variant = genome.Variant("chr21", *site[1:])
        found = client.score_variant(genome.Interval("chr21", 0, 2**20), variant, scorers)
    return variant_scorers.tidy_scores(found)


def test_expression_is_the_sdks_mean_for_the_tissue_and_the_genes_strand(score, server):
    outcome = score("near", snv(2000), snv(50, "MT")).ok()
    assert f"variants leave this site, for http://{server.target}" in outcome.text
    assert len(server.requests) == 1
    assert dict(outcome.scores.select("gene", "status").rows()) == {
        "PLUS": "scored",
        "MINUS": "scored",
        "NOVEL": "gene not scored by the service",
        None: "contig not in the service's genome",
    }
    tidy = plainly(server, snv(2000), "RNA_SEQ")
    means = tidy[tidy.ontology_curie == LIVER].groupby("gene_name").raw_score.mean()
    ours = dict(outcome.scores.select("gene", "value").rows())
    assert [ours["PLUS"], ours["MINUS"]] == pytest.approx([means["RENAMED"], means["MINUS"]])


def test_splicing_is_the_makers_merged_score(score, server):
    def largest(pos, scorer, gene):
        tidy = plainly(server, snv(pos), scorer)
        tidy = tidy if scorer == "SPLICE_SITES" else tidy[tidy.ontology_curie == LIVER]
        return max(tidy[tidy.gene_name == gene].raw_score, default=0)

    scores = score("near-splicing", snv(2000), snv(4000), snv(6000)).ok().scores
    assert scores["status"].to_list() == ["scored", "intergenic", "scored"]
    assert len(server.requests) == 2
    assert scores["value"].drop_nulls().to_list() == pytest.approx(
        [
            largest(pos, "SPLICE_SITES", gene)
            + largest(pos, "SPLICE_SITE_USAGE", gene)
            + largest(pos, "SPLICE_JUNCTIONS", gene) / 5
            for pos, gene in ((2000, "RENAMED"), (6000, "MINUS"))
        ]
    )


def test_accessibility_is_the_cell_lines_and_a_missing_track_is_an_error(score, server):
    assert "no DNASE track for K562" in score("near-open", snv(4000), tissue="K562").text
    tidy = plainly(server, snv(4000), "DNASE").set_index("ontology_curie")
    scores = score("near-open", snv(4000), tissue="HepG2").ok().scores
    assert scores["value"].item() == pytest.approx(tidy.raw_score["EFO:0001187"])


def test_a_deletions_track_is_saved_on_the_references_positions(score):
    pos = next(p for p in range(2000, 2100) if BASES[p - 1] != BASES[p + 1])
    deletion = ("21", pos, BASES[pos - 1 : pos + 2], BASES[pos - 1])
    (row,) = score("near-splicing", deletion, tracks=True).ok().raw.to_dicts()
    assert (row["start"], row["step"]) == (1, 1)
    assert row["ref_splice_site_usage"] == list(range(1, 4001))
    assert row["alt_splice_site_usage"][pos - 1 : pos + 3] == [pos, None, None, pos + 1]


def test_a_busy_service_is_waited_for(score, server):
    server.faults = [grpc.StatusCode.RESOURCE_EXHAUSTED] * 11
    assert score("near-splicing", snv(2000)).ok().scores["status"].item() == "scored"
    assert len(server.waits) == 11
    assert 20 < server.waits[4] < server.waits[9]


def test_an_outage_fails_the_job(score, server):
    server.faults = [grpc.StatusCode.UNAVAILABLE] * 5
    outcome = score("near", snv(2000))
    assert outcome.code
    assert f"{server.target} failed with UNAVAILABLE" in outcome.text


def test_a_silent_service_fails_the_job(score, server, monkeypatch):
    monkeypatch.setattr("seqwarrant.models.alphagenome.service._DEADLINE", "0.1s")
    server.silent = True
    assert "failed with DEADLINE_EXCEEDED" in score("near", snv(2000)).text


def test_an_https_address_never_falls_back_to_plain_text(score, server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_grpc_proxy", "127.0.0.1")
    card = tmp_path / "home/models/near/card.yaml"
    card.write_text(card.read_text().replace("http:", "https:"))
    assert "failed with UNAVAILABLE" in score("near", snv(2000)).text
    assert not server.requests


@pytest.mark.parametrize("key", ["", "secret-wrong", "secret\tbroken"])
def test_a_bad_key_is_named_and_never_shown(score, monkeypatch, key):
    monkeypatch.setenv("ALPHAGENOME_API_KEY", key)
    outcome = score("near", snv(2000))
    assert outcome.code
    assert "ALPHAGENOME_API_KEY" in outcome.text
    assert "secret" not in outcome.text


def test_nothing_is_sent_from_another_genome_or_against_the_sites_policy(
    score, server, tmp_path, monkeypatch
):
    (tmp_path / "other.fa").write_text(f">21\n{BASES}\n")
    assert "its own GRCh38" in score("near", snv(2000), fasta=tmp_path / "other.fa").text
    assert "sends_to is" in score("near", snv(2000), sends_to="http://127.0.0.1:1").text
    (tmp_path / "site.yaml").write_text("hosted_data_classes: [public]")
    monkeypatch.setenv("SEQWARRANT_SITE_POLICY", str(tmp_path / "site.yaml"))
    assert "site.yaml forbids the network" in score("near", snv(2000)).text
    assert not server.requests


@pytest.mark.parametrize("address", ["http://a.invalid:80", "http://127.0.0.1.invalid:80", None])
def test_a_card_may_not_send_plain_text_off_the_machine(address):
    with pytest.raises(UserError, match="address"):
        ModelCard.parse(model_card("alphagenome").plain() | {"address": address}, "card.yaml")


def test_routing_takes_a_hosted_model_only_by_name():
    cards = list(map(model_card, ["ci-spliceai", "pangolin", *BASED_ON.values()]))

    def routed(policy=OPEN, **need):
        return route(Need(**need), {"policy.yaml": Policy(**policy)}, cards)

    assert routed(task="splicing", tissue="liver").card.name == "pangolin"
    for need in ({"task": "splicing", "tissue": "lung"}, {"task": "expression"}):
        assert "variants leave the site" in routed(**need).text
    assert routed(model="alphagenome", tissue="liver").card.name == "alphagenome"
    named = routed(model="AlphaGenome", task="splicing", tissue="lung")
    assert named.card.name == "alphagenome-splicing"
    assert "Variants will leave this site" in named.why
    assert "forbids the network" in routed({}, model="alphagenome").reason


@pytest.fixture
def hosted(lab, files, server):
    write_vcf(lab / "data/A.vcf", [snv(2000), snv(9500)])
    lab.sheet("A")
    reference = {"fasta": str(files / "genome.fa"), "genes": str(files / "genes.gtf")}
    lab.plan(reference=reference, annotate=[], score=[{"model": "near", "tissue": "liver"}])
    lab.policy(**OPEN)
    return lab


def test_every_policy_must_let_the_data_class_leave(hosted, server, tmp_path, monkeypatch):
    monkeypatch.setenv("SEQWARRANT_SITE_POLICY", str(site := tmp_path / "site.yaml"))
    site.write_text("{network: true, hosted_data_classes: [public]}")
    assert "site.yaml does not let research data leave" in hosted.approve().text
    site.write_text(json.dumps(OPEN))
    hosted.policy(network=False)
    assert "policy.yaml forbids the network" in hosted.approve().text
    hosted.policy(network=True)
    hosted.plan(reference={"fasta": "data/genome.fa", "genes": "data/genes.gtf"})
    assert "its own GRCh38" in hosted.approve().text
    assert not list(hosted.root.glob("audit/warrants/*"))
    assert not server.requests


def test_an_approved_run_reaches_the_signed_address_and_keeps_no_key(hosted, server):
    said = " ".join(hosted.approve().ok().text.split())
    assert f"Variants will leave this site: near sends them to http://{server.target}" in said
    assert not server.requests
    assert KEY not in hosted.snakemake().ok().text
    assert sorted(request.variant.position for request in server.requests) == [2000, 9500]
    row = hosted.variants().filter(pos=2000, gene="PLUS")
    assert row["near_status"].item() == "scored"
    kept = (path for path in hosted.root.rglob("*") if path.is_file())
    assert not [path for path in kept if KEY.encode() in path.read_bytes()]
    hosted.cli("verify").ok()
