"""Tiny random models in the hub's format, against transformers called plainly; Evo 2's stand-in."""

import json
import os
import sys
from fractions import Fraction
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from tests.builders.genome import (
    random_bases,
    reverse_complement,
    transcript_lines,
    write_fasta,
    write_gtf,
)
from tests.builders.language import scored

pytestmark = pytest.mark.xdist_group("transformers")

BASES = random_bases(49) + "GACTG" + random_bases(45, 1) + "N" + random_bases(100, 2)
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
OWN_CODE = {
    "configuration_hyena.py": """
from transformers import GPT2Config
class Config(GPT2Config):
    model_type = "tiny"
""",
    "modeling_hyena.py": """
from transformers import GPT2LMHeadModel
from .configuration_hyena import Config
class Model(GPT2LMHeadModel):
    config_class = Config
    def forward(self, input_ids, output_hidden_states=None):
        found = super().forward(input_ids, output_hidden_states=output_hidden_states)
        found.logits = found.logits * 3
        return found
""",
    "tokenization_hyena.py": """
from transformers import PreTrainedTokenizer
class Tokenizer(PreTrainedTokenizer):
    vocab_size = 5
    def get_vocab(self):
        return dict(zip("ACGTN", range(5)))
""",
}


def snv(pos):
    return "chr1", pos, BASES[pos - 1], "A" if BASES[pos - 1] == "C" else "C"


def changed(allele):
    _, pos, ref, alt = allele
    return BASES[: pos - 1] + alt + BASES[pos - 1 + len(ref) :]


def both_strands(measure, bases):
    return (measure(bases) + measure(reverse_complement(bases))) / 2


@pytest.fixture
def score(tmp_path):
    write_fasta(tmp_path / "ref.fa", {"chr1": BASES})
    write_gtf(tmp_path / "genes.gtf", transcript_lines("G", "chr1", "+", [(1, 9)]))

    def run(name, alleles, context=30, **options):
        card = model_card(name).model_copy(update={"context": context})
        return scored(tmp_path, card, tmp_path, alleles, **options)

    return run


def edit_json(path, **keys):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | keys))


@pytest.fixture
def causal(tmp_path):
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    torch.manual_seed(0)
    config = GPT2Config(
        vocab_size=5, bos_token_id=0, eos_token_id=0, initializer_range=0.2, **SMALL
    )
    model = GPT2LMHeadModel(config).eval().requires_grad_(False)
    model.save_pretrained(tmp_path)
    for name, source in OWN_CODE.items():
        (tmp_path / name).write_text(source)
    classes = {
        "AutoConfig": "configuration_hyena.Config",
        "AutoModelForCausalLM": "another/repository--modeling_hyena.Model",
    }
    edit_json(tmp_path / "config.json", model_type="tiny", auto_map=classes)
    classes = {"AutoTokenizer": ["tokenization_hyena.Tokenizer", None]}
    edit_json(tmp_path / "tokenizer_config.json", auto_map=classes)
    return model


def test_a_causal_model_runs_the_code_in_its_folder(score, causal, tmp_path, monkeypatch):
    import torch
    from transformers import dynamic_module_utils

    def likelihood(bases):
        ids = torch.tensor(["ACGTN".index(base) for base in bases])
        logits = causal(ids[None]).logits[0] * 3
        return -float(torch.nn.functional.cross_entropy(logits[:-1], ids[1:], ignore_index=4))

    def around(bases, pos):
        return both_strands(likelihood, ("N" * 15 + bases)[pos - 1 : pos + 29])

    monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "users-cache"))
    alleles = [snv(3), ("chr1", 50, "GAC", "G"), ("chr1", 52, "CT", "AA"), snv(98)]
    scores, raw = score("hyenadna", [*alleles, ("chr1", 150, BASES[149], "N")], embeddings=True)
    expected = [around(changed(each), each[1]) - around(BASES, each[1]) for each in alleles]
    assert scores["value"].to_list() == pytest.approx([*expected, None], abs=1e-5)
    assert scores["status"][-1] == "N at the allele"
    assert raw["embedding"].list.len().to_list() == [16] * 4
    assert not (tmp_path / "users-cache").exists()


def test_code_that_the_card_does_not_list_is_not_run(score, causal, tmp_path):
    edit_json(tmp_path / "config.json", auto_map={"AutoConfig": "other.Config"})
    with pytest.raises(UserError, match=r"other\.py, which the card of hyenadna does not list"):
        score("hyenadna", [snv(50)])


def test_a_masked_model_compares_the_middle_6_mers_and_stops_at_n(score, tmp_path):
    import torch
    from transformers import EsmConfig, EsmForMaskedLM, EsmTokenizer

    words = ["<unk>", "<pad>", "<mask>", "<cls>", "<eos>", *map("".join, product("ACGT", repeat=6))]
    (tmp_path / "vocab.txt").write_text("\n".join(words))
    edit_json(tmp_path / "tokenizer_config.json", tokenizer_class="EsmTokenizer")
    tokenizer = EsmTokenizer(str(tmp_path / "vocab.txt"))
    torch.manual_seed(0)
    config = EsmConfig(vocab_size=len(words), pad_token_id=1, initializer_range=0.2, **SMALL)
    model = EsmForMaskedLM(config).eval().requires_grad_(False)
    model.save_pretrained(tmp_path)

    def ids(bases):  # The real model's tokenizer adds no <eos>.
        return tokenizer(bases, return_tensors="pt").input_ids[:, :-1]

    def likelihood(bases, at):
        logits = model(ids(f"{bases[:at]}<mask>{bases[at + 6 :]}")).logits[0, at // 6 + 1]
        return float(logits.log_softmax(-1)[words.index(bases[at : at + 6])])

    def around(bases, pos, left, right):
        seen = bases[pos - 4 - left : pos + 2 + right]
        return (likelihood(seen, left) + likelihood(reverse_complement(seen), right)) / 2

    flanks = {snv(5): (0, 12), snv(50): (12, 12), ("chr1", 51, "ACT", "TTA"): (12, 12)}
    flanks[snv(90)] = (12, 6)
    others = [snv(2), snv(99), ("chr1", 50, "GA", "G"), ("chr1", 50, "GACT", "TTTA")]
    scores, raw = score("nucleotide-transformer", [*flanks, *others], embeddings=True)
    assert scores["value"].drop_nulls().to_list() == pytest.approx(
        [around(changed(a), a[1], *to) - around(BASES, a[1], *to) for a, to in flanks.items()],
        abs=1e-5,
    )
    assert [status for status in scores["status"] if status != "scored"] == [
        "N at the allele",
        "indel not supported",
        "too long",
        "N at the allele",
    ]
    embedding = both_strands(
        lambda bases: model.esm(ids(bases))[0][0, 1:].mean(0), changed(snv(50))[34:64]
    )
    assert list(raw["embedding"][1]) == pytest.approx(embedding.tolist(), abs=1e-5)


def test_a_window_that_splits_tokens_is_refused(score):
    with pytest.raises(UserError, match="odd number of whole tokens"):
        score("nucleotide-transformer", [snv(50)], context=24)


@pytest.fixture
def evo2(monkeypatch, tmp_path):
    """The signatures of evo2 0.6.0. A sequence's likelihood is less the more C it has."""
    import torch

    class Evo2:
        def __init__(self, model_name="evo2_7b", local_path=None, use_kernels=False):
            with pytest.raises(ImportError, match="halted"):
                import transformer_engine  # noqa: F401
            self.model = torch.nn.Embedding(512, 2)
            self.model.load_state_dict(torch.load(local_path, weights_only=False))
            self.tokenizer = SimpleNamespace(
                tokenize=lambda text: list(np.frombuffer(text.encode(), np.uint8))
            )

        def __call__(self, input_ids, return_embeddings=False, layer_names=None):
            return None, {name: self.model(input_ids).detach().bfloat16() for name in layer_names}

        def score_sequences(
            self,
            seqs,
            batch_size=1,
            prepend_bos=False,
            reduce_method="mean",
            average_reverse_complement=False,
        ):
            if batch_size > 1:
                raise RuntimeError("Error during sequence scoring: CUDA out of memory.")
            return [np.float32(-bases.count("C") / len(bases)) for bases in seqs]

    module = module_from_spec(ModuleSpec("evo2", None))
    module.Evo2 = Evo2
    monkeypatch.setitem(sys.modules, "evo2", module)
    monkeypatch.setitem(sys.modules, "transformer_engine", SimpleNamespace())
    monkeypatch.setitem(os.environ, "TORCH_FORCE_WEIGHTS_ONLY_LOAD", "0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    return lambda weight: torch.save({"weight": weight}, tmp_path / "evo2_7b.pt")


def test_evo2_gives_the_difference_of_its_packages_scores(score, evo2):
    import torch

    evo2(torch.arange(512.0)[:, None].expand(-1, 2))
    scores, raw = score("evo2", [snv(50), snv(52)], device="cuda", threads=2, embeddings=True)
    assert scores["value"].to_list() == pytest.approx([-1 / 30, 1 / 30], abs=1e-6)
    mean = np.mean(list(changed(snv(50))[34:64].encode()))
    assert list(raw["embedding"][0]) == pytest.approx([mean, mean])


def test_evo2_needs_a_gpu_and_a_checkpoint_of_weights_alone(score, evo2):
    evo2(Fraction(1, 2))
    with pytest.raises(UserError, match="runs only on a GPU"):
        score("evo2", [snv(50)])
    with pytest.raises(UserError, match="holds more than weights"):
        score("evo2", [snv(50)], device="cuda")
