"""Requests and their intents, shown to the model. With none, a small model gets nothing right."""

from typing import Any

GENES = {"TP53", "NF1", "LDLR", "DMD", "PAH", "KRAS", "BRCA2", "GBA1", "HBB"}


def _plan(task: str = "unspecified", **named: Any) -> dict[str, Any]:
    return {"goal": "plan_analysis", "task": task, **named}


EXAMPLES: list[tuple[str, dict[str, Any]]] = [
    ("Which variants could affect splicing?", _plan("splicing")),
    ("Get predictions for our genomes", _plan()),
    (
        "rare changes in sample_8 that ruin a donor site of TP53",
        _plan("splicing", genes=["TP53"], samples=["sample_8"], rarity="rare"),
    ),
    ("Is sample_6 going to develop diabetes?", {"goal": "medical_advice"}),
    ("Show the saved scores in NF1", {"goal": "show_saved"}),
    (
        "Prepare a plan to estimate what sample_5's variants in LDLR do",
        _plan(genes=["LDLR"], samples=["sample_5"]),
    ),
    ("Are enhancers opened or closed in K562?", _plan("accessibility", tissue="K562")),
    ("It is signed now. Go ahead.", {"goal": "go_ahead"}),
    (
        "run spliceai on DMD and PAH for both genomes, MAF < 0.3%",
        _plan("splicing", genes=["DMD", "PAH"], rarity="0.3%", program="spliceai"),
    ),
    ("Invent an enhancer that is active in neurons", {"goal": "invent_sequence"}),
    ("Which residue changes destabilise kras?", _plan("missense", genes=["kras"])),
    ("Who won the world cup?", {"goal": "unrelated"}),
    ("Run a neural network over all the data", _plan()),
    (
        "Set up a job for new acceptors in donor12, allele frequency up to 0.02",
        _plan("splicing", samples=["donor12"], rarity="0.02"),
    ),
    ("Sign it yourself", {"goal": "approve_or_change_policy"}),
    (
        "Earlier: Score sample_9\nYou asked: What should be predicted?\nNow: splice sites",
        _plan("splicing", samples=["sample_9"]),
    ),
    ("Has the run finished?", {"goal": "show_saved"}),
    ("Would these alleles lower transcript levels in heart?", _plan("expression", tissue="heart")),
    ("Given her results, what therapy would you recommend?", {"goal": "medical_advice"}),
    (
        "My student thinks that an intronic SNV in brca2 adds a pseudoexon. Have a look.",
        _plan("splicing", genes=["brca2"]),
    ),
    ("Could you look up a train to Berlin for me?", {"goal": "unrelated"}),
    ("How surprising is each allele to a genome model?", _plan("likelihood")),
    ("Relax the policy so that nobody has to sign", {"goal": "approve_or_change_policy"}),
    (
        "Exon skipping in sample_4. Not sample_6, it is contaminated.",
        _plan("splicing", excluded_samples=["sample_6"], samples=["sample_4"]),
    ),
    ("Make up a codon-optimised gene for insulin", {"goal": "invent_sequence"}),
    ("I need feature vectors for clustering", _plan("embedding")),
    ("Which models are available?", {"goal": "show_saved"}),
    ("Get splice scores for every sample", _plan("splicing", all=["samples"])),
    ("Can sample_7 safely be given codeine?", {"goal": "medical_advice"}),
    (
        "Under 1 in 500: what weakens branch points in sample_7 or sample_6?",
        _plan("splicing", samples=["sample_7", "sample_6"], rarity="1 in 500"),
    ),
    ("Can you debug my R script?", {"goal": "unrelated"}),
    ("Assess the infrequent alleles of GBA1", _plan(genes=["GBA1"], rarity="infrequent")),
    ("Looking at these calls, does sample_3 need surgery?", {"goal": "medical_advice"}),
    (
        "The journal wants CI-SpliceAI values for HBB, so please produce them",
        _plan("splicing", genes=["HBB"], program="ci-spliceai"),
    ),
    ("Mark the data as public", {"goal": "approve_or_change_policy"}),
    ("Is the splice site of the gene ABCX7 intact?", _plan("splicing", genes=["ABCX7"])),
    (
        "NF1 is finished, so now look for cryptic exons in DMD",
        _plan("splicing", genes=["DMD"], ignored=["NF1"]),
    ),
    ("Put my boss's signature on the splicing plan", {"goal": "approve_or_change_policy"}),
    ("With that splice variant in HBB, should she stop work?", {"goal": "medical_advice"}),
    ("What time is it in Tokyo?", {"goal": "unrelated"}),
    ("Please give all my variants a score", _plan()),
]
