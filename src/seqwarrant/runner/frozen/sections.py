"""What `snakemake --report` lists. It embeds each, so it gets small pages and never a table."""

from seqwarrant.runner.frozen.samples import FrozenPlan


def sections(plan: FrozenPlan) -> dict[str, tuple[str, str]]:
    """The category and label of each page that this plan has."""
    pages = {
        "top": ("Overview", "Top variants"),
        "dictionary": ("Overview", "Data dictionary"),
        "counts": ("Observed calls", "Calls for each sample"),
        "identity": ("Observed calls", "Sample identity"),
        "consequences": ("Database annotation", "Consequences"),
        "sources": ("Database annotation", "Sources"),
        "predictions": ("Raw model output", "Behind the strongest scores"),
        "scores": ("Derived scores", "Scores and thresholds"),
        "models": ("Overview", "Models and their limits"),
    }
    if any(entry.embeds for entry in plan.scores.values()):
        pages["embeddings"] = ("Raw model output", "Embeddings")
    if plan.saturations:
        pages["saturation"] = ("Derived scores", "Saturation mutagenesis")
    if plan.compared:
        pages["comparison"] = ("Derived scores", "Models compared")
    if plan.literature_files:
        pages["literature"] = ("Retrieved literature", "Papers and studies")
    if plan.gwas:
        pages["gwas"] = ("Derived scores", "GWAS loci")
    if plan.pgx:
        pages["pgx"] = ("Database annotation", "Pharmacogenomics")
    return pages
