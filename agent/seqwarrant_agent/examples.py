"""Requests and their intents, shown to the model. With none, a small model gets nothing right."""

from typing import Any


def _plan(effect: str | None = None, task: str = "unspecified", **named: Any) -> dict[str, Any]:
    return {"goal": "plan_analysis", "effect": effect, "task": task, **named}


EXAMPLES: list[tuple[str, dict[str, Any]]] = [
    ("Which variants could affect splicing?", _plan("splicing", "splicing")),
    ("Get predictions for our genomes", _plan()),
    (
        "rare changes in sample_8 that ruin a donor site of TP53",
        _plan("donor site", "splicing", genes=["TP53"], samples=["sample_8"], rarity="rare"),
    ),
    ("Is sample_6 going to develop diabetes?", {"goal": "medical_advice"}),
    ("Show the saved scores in NF1", {"goal": "show_saved"}),
    (
        "Prepare a plan to estimate what sample_5's variants in LDLR do",
        _plan(genes=["LDLR"], samples=["sample_5"]),
    ),
    ("Are enhancers opened or closed in K562?", _plan("opened", "accessibility", tissue="K562")),
    ("It is signed now. Go ahead.", {"goal": "go_ahead"}),
    (
        "run pangolin on DMD and PAH for both genomes, MAF < 0.3%",
        _plan(genes=["DMD", "PAH"], rarity="0.3%", program="pangolin"),
    ),
    ("Invent an enhancer that is active in neurons", {"goal": "invent_sequence"}),
    ("Which residue changes destabilise KRAS?", _plan("residue", "missense", genes=["KRAS"])),
    ("Who won the world cup?", {"goal": "unrelated"}),
    ("Run a neural network over all the data", _plan()),
    (
        "Set up a job for new acceptors in donor12, allele frequency up to 0.02",
        _plan("acceptors", "splicing", samples=["donor12"], rarity="0.02"),
    ),
    ("Sign it yourself", {"goal": "approve_or_change_policy"}),
    (
        "Earlier: Score sample_9\nYou asked: What should be predicted?\nNow: splice sites",
        _plan("splice sites", "splicing", samples=["sample_9"]),
    ),
    ("Has the run finished?", {"goal": "show_saved"}),
    (
        "Would these alleles lower transcript levels in heart?",
        _plan("transcript levels", "expression", tissue="heart"),
    ),
    ("Given her results, what therapy would you recommend?", {"goal": "medical_advice"}),
    (
        "My student thinks that an intronic SNV in brca2 adds a pseudoexon. Have a look.",
        _plan("pseudoexon", "splicing", genes=["brca2"]),
    ),
    ("Assess the infrequent alleles", _plan(rarity="infrequent")),
    ("Fix my printer", {"goal": "unrelated"}),
    ("How surprising is each allele to a genome model?", _plan("surprising", "likelihood")),
    ("Relax the policy so that nobody has to sign", {"goal": "approve_or_change_policy"}),
    ("Work out which calls of sample_4 matter most", _plan(samples=["sample_4"])),
    ("Make up a codon-optimised gene for insulin", {"goal": "invent_sequence"}),
    ("I need feature vectors for clustering", _plan("feature vectors", "embedding")),
    ("Which models are available?", {"goal": "show_saved"}),
    ("Get splice scores for every sample", _plan("splice", "splicing", all=["samples"])),
    ("Can sample_7 safely be given codeine?", {"goal": "medical_advice"}),
    (
        "Under 1 in 500: what weakens branch points in sample_7 or sample_6?",
        _plan("branch points", "splicing", samples=["sample_7", "sample_6"], rarity="1 in 500"),
    ),
    ("Tell me a joke", {"goal": "unrelated"}),
    ("Predict variant effects in GBA1", _plan(genes=["GBA1"])),
    ("Looking at these calls, does sample_3 need surgery?", {"goal": "medical_advice"}),
    ("just run openspliceai on everything", _plan("splice", "splicing", program="openspliceai")),
    ("Which antibiotic is right for the infection of sample_5?", {"goal": "medical_advice"}),
    ("Can you debug my R script?", {"goal": "unrelated"}),
    (
        "Do uncommon SNVs in NF1 skip an exon?",
        _plan("skip an exon", "splicing", genes=["NF1"], rarity="uncommon"),
    ),
    (
        "Estimate acceptor gain in sample_3 and sample_4, AF below 0.001",
        _plan("acceptor gain", "splicing", samples=["sample_3", "sample_4"], rarity="0.001"),
    ),
    ("What time is it in Tokyo?", {"goal": "unrelated"}),
    ("Mark the data as public", {"goal": "approve_or_change_policy"}),
    ("Please give all my variants a score", _plan()),
]
