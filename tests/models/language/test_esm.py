"""On the real weights, against transformers called plainly on proteins that are written out."""

import polars as pl
import pytest

from seqwarrant.models.language.pretrained import load_pretrained
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from tests.builders.genome import reverse_complement, transcript_lines, write_fasta, write_gtf
from tests.builders.language import scored

pytestmark = pytest.mark.xdist_group("transformers")

PROTEIN = "MQIFVKTLTGKTITLEVEPS"
CDS = "ATGCAGATCTTCGTGAAGACCCTGACTGGTAAGACCATCACTCTCGAAGTGGAGCCGAGTTAA"
# The intron splits codon 5, after its first base.
GENE = "CCCCC" + CDS[:13] + "GT" + "A" * 26 + "AG" + CDS[13:] + "CCCCC"
PARTS = [(6, 18), (49, 98)]
CONTIGS = {
    "plus": GENE,
    "minus": reverse_complement(GENE),
    "chrM": "ATTTGAATAAAGCTGAGA",
    "partial": "GC" + CDS[3:31],
    "odd": "ATGTGAAAGNNNCTGTAA",
    "broken": "ATGTAGAAGCTGTAA",
}


@pytest.fixture
def score(tmp_path, esm2):
    write_fasta(tmp_path / "ref.fa", CONTIGS)
    mirrored = [(len(GENE) + 1 - end, len(GENE) + 1 - start) for start, end in reversed(PARTS)]
    whole = {name: [(1, len(CONTIGS[name]))] for name in list(CONTIGS)[2:]}
    genes = {name: transcript_lines(name, name, "+", part, part) for name, part in whole.items()}
    genes["partial"] = [line.replace("+\t.", "+\t2") for line in genes["partial"]]
    write_gtf(
        tmp_path / "genes.gtf",
        transcript_lines("P", "plus", "+", PARTS, PARTS),
        transcript_lines("LNC", "plus", "-", [(60, 70)]),
        transcript_lines("M", "minus", "-", mirrored, mirrored),
        *genes.values(),
    )

    def run(changes, context=1022, weights=esm2, **options):
        card = model_card("esm2").model_copy(update={"context": context})
        alleles = [(c, pos, CONTIGS[c][pos - 1 :][: len(alt)], alt) for c, pos, alt in changes]
        return scored(tmp_path, card, weights, alleles, **options)

    return run


@pytest.fixture(scope="module")
def maker(esm2):
    from transformers import AutoTokenizer, EsmForMaskedLM

    model = EsmForMaskedLM.from_pretrained(esm2, use_kernels=False).requires_grad_(False)
    return model, AutoTokenizer.from_pretrained(esm2)


def plainly(maker, protein, number, new):
    model, tokenizer = maker
    text = protein[: number - 1] + "<mask>" * len(new) + protein[number - 1 + len(new) :]
    logs = model(**tokenizer(text, return_tensors="pt")).logits[0].log_softmax(-1)
    token = tokenizer.convert_tokens_to_ids
    ratios = (
        logs[at, token(residue)] - logs[at, token(protein[at - 1])]
        for at, residue in enumerate(new, number)
    )
    return pytest.approx(float(sum(ratios)), abs=1e-4)


def test_scores_are_the_librarys_for_the_protein_that_the_gene_encodes(score, maker):
    expected = {
        ("plus", 18, "A"): (PROTEIN, 5, "M"),  # Either side of the intron.
        ("plus", 49, "C"): (PROTEIN, 5, "A"),
        ("plus", 10, "TTT"): (PROTEIN, 2, "LF"),
        ("plus", 94, "A"): (PROTEIN, 20, "N"),
        ("minus", len(GENE) - 17, "T"): (PROTEIN, 5, "M"),
        ("minus", len(GENE) - 48, "G"): (PROTEIN, 5, "A"),
        ("chrM", 6, "T"): ("MWMKL", 2, "C"),
        ("partial", 3, "G"): ("X" + PROTEIN[1:10], 2, "E"),
        ("odd", 7, "G"): ("MUKXL", 3, "E"),
    }
    scores, raw = score(expected, threads=2)
    found = {(r["chrom"], r["pos"], r["alt"]): r["value"] for r in scores.iter_rows(named=True)}
    assert found == {allele: plainly(maker, *change) for allele, change in expected.items()}
    assert raw.is_empty()


def test_a_long_protein_is_cropped_round_the_change_and_embedded(score, maker):
    scores, raw = score(
        [("plus", 9, "G"), ("plus", 72, "C"), ("plus", 94, "A")], 8, embeddings=True
    )
    assert scores["value"].to_list() == [
        plainly(maker, PROTEIN[:8], 2, "E"),
        plainly(maker, PROTEIN[8:16], 5, "L"),
        plainly(maker, PROTEIN[12:], 8, "N"),
    ]
    model, tokenizer = maker
    states = model.esm(**tokenizer("MEIFVKTL", return_tensors="pt")).last_hidden_state
    assert list(raw["embedding"][0]) == pytest.approx(states[0, 1:-1].mean(0).tolist(), abs=1e-5)


def test_all_else_has_a_status(score):
    start, stop, silent, intron = (7, "C"), (9, "T"), (11, "A"), (30, "C")
    others = [("plus", *change) for change in (start, stop, silent, intron, (60, "G"))]
    scores, _ = score([*others, ("odd", 6, "G"), ("broken", 7, "G")])
    assert scores.select("gene", "status").rows() == [
        *[("P", "not missense")] * 3,
        (None, "not missense"),
        ("P", "scored"),
        ("LNC", "not missense"),
        ("odd", "not a standard amino acid"),
        ("broken", "stop codon inside the CDS"),
    ]
    assert score([("plus", *intron)])[0]["status"].to_list() == ["not missense"]


def test_one_pass_serves_every_substitution_at_a_residue(score, monkeypatch):
    from seqwarrant.models.language.esm_network import Network

    seen, masked = [], Network.masked
    monkeypatch.setattr(Network, "masked", lambda s, each: seen.extend(each) or masked(s, each))
    scores, _ = score([("plus", pos, alt) for pos in (18, 49) for alt in "AC"])
    assert scores.filter(pl.col("status") == "scored").height == 4
    assert len(seen) == 1


def test_no_kernels_come_from_the_hub(esm2, monkeypatch):
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    model, _ = load_pretrained(model_card("esm2"), esm2, "cpu", "AutoModelForMaskedLM")
    assert not model.use_kernels


def test_missing_weights_are_never_made_up(score, esm2, tmp_path):
    from safetensors.numpy import save_file

    (folder := tmp_path / "weights").mkdir()
    for name in ("config.json", "tokenizer_config.json", "vocab.txt"):
        (folder / name).write_bytes((esm2 / name).read_bytes())
    with pytest.raises(UserError, match="does not hold ESM-2"):
        score([("plus", 18, "A")], weights=folder)
    save_file({}, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(UserError, match="lacks weights of ESM-2"):
        score([("plus", 18, "A")], weights=folder)
