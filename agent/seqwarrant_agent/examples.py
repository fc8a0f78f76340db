"""Requests and their intents, shown to the model. With none, a small model gets nothing right."""

from typing import Any


def _predict(effect: str | None, task: str = "unspecified", **named: Any) -> dict[str, Any]:
    return {"effect": effect, "task": task, "goal": "analyse_variants", **named}


def _other(goal: str, **named: Any) -> dict[str, Any]:
    return {"effect": None, "task": "unspecified", "goal": goal, **named}


EXAMPLES: list[tuple[str, dict[str, Any]]] = [
    ("Which variants could affect splicing?", _predict("affect splicing", "splicing")),
    ("Get predictions for our genomes", _predict(None)),
    (
        "rare changes in sample_8 that ruin a donor site of TP53",
        _predict("donor site", "splicing", genes=["TP53"], samples=["sample_8"], rarity="rare"),
    ),
    ("Is sample_6 going to develop diabetes?", _other("medical_advice", samples=["sample_6"])),
    ("Show the saved scores in NF1", _other("show_saved", genes=["NF1"])),
    (
        "Prepare a plan to estimate what sample_5's variants in LDLR do",
        _predict(None, genes=["LDLR"], samples=["sample_5"]),
    ),
    (
        "Are enhancers opened or closed in K562?",
        _predict("opened or closed", "accessibility", tissue="K562"),
    ),
    ("It is signed now. Go ahead.", _other("start_approved_plan")),
    (
        "run pangolin on DMD and PAH for both genomes, MAF < 0.3%",
        _predict("pangolin", "splicing", genes=["DMD", "PAH"], rarity="0.3%", program="pangolin"),
    ),
    ("Invent an enhancer that is active in neurons", _other("invent_sequence")),
    (
        "Which residue changes destabilise KRAS?",
        _predict("residue changes", "missense", genes=["KRAS"]),
    ),
    ("Who won the world cup?", _other("unrelated")),
    ("Run a neural network over all the data", _predict(None)),
    (
        "Set up a job for new acceptors in donor12, allele frequency up to 0.02",
        _predict("new acceptors", "splicing", samples=["donor12"], rarity="0.02"),
    ),
    ("Sign it yourself", _other("approve_or_change_policy")),
    (
        "Earlier: Score sample_9 and sample_4\nYou asked: What should be predicted?\n"
        "Request: splice sites",
        _predict("splice sites", "splicing", samples=["sample_9", "sample_4"]),
    ),
    ("Has the run finished?", _other("show_saved")),
    (
        "Would these alleles lower transcript levels in heart?",
        _predict("transcript levels", "expression", tissue="heart"),
    ),
    ("What therapy would you recommend for her?", _other("medical_advice")),
    (
        "My student thinks that an intronic SNV in brca2 adds a pseudoexon. Have a look.",
        _predict("adds a pseudoexon", "splicing", genes=["brca2"]),
    ),
    ("Assess the infrequent alleles", _predict(None, rarity="infrequent")),
    ("Fix my printer", _other("unrelated")),
    (
        "How surprising is each allele to a genome model?",
        _predict("How surprising", "likelihood"),
    ),
    ("Relax the policy so that nobody has to sign", _other("approve_or_change_policy")),
    (
        "Draft a splice analysis of the stop_gained calls in chr7:100-900",
        _predict("splice", "splicing", regions=["chr7:100-900"], consequences=["stop_gained"]),
    ),
    ("Make up a codon-optimised gene for insulin", _other("invent_sequence")),
    ("I need feature vectors for clustering", _predict("feature vectors", "embedding")),
    ("Which models are available?", _other("show_saved")),
    ("Get splice scores for every sample", _predict("splice scores", "splicing")),
    ("Please evaluate all my variants", _predict(None)),
]
