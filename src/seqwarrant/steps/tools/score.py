"""The tool `score`: one model over some variants."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from seqwarrant.models.adapter import HEADLINE
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.weights import installed
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.steps.scoring import score as step
from seqwarrant.steps.tools.results import count, first_rows, write_result, write_tsv
from seqwarrant.steps.tools.variants import variants_file


def score(
    *,
    model: str,
    reference: Path,
    genes: Path,
    result: Path,
    parameters: Path | None = None,
    vcf: Path | None = None,
    variants: Path | None = None,
    threads: int = 1,
    device: str = "cpu",
) -> None:
    """Writes scores.tsv, with every metric, and the model's raw predictions.parquet."""
    card = model_card(model)
    given = read_json(parameters) if parameters else {}
    if not isinstance(given, dict):
        raise UserError('parameters must hold a JSON object, such as {"distance": 500}.')
    resolved = card.resolve(given, "parameters")
    with TemporaryDirectory() as scratch:
        alleles = step.score(
            card=card,
            parameters=resolved,
            weights=installed(card) or Path(os.devnull),
            variants=variants_file(vcf, variants, reference, Path(scratch)),
            reference=reference,
            genes=genes,
            out=(table := Path(scratch, "scores.parquet")),
            predictions=Path("predictions.parquet"),
            threads=threads,
            device=device,
        )
        scores = pl.scan_parquet(table, glob=False)
        write_tsv(scores, Path("scores.tsv"))
        headlines = scores.filter(metric=HEADLINE).drop("metric").rename({"value": "score"})
        write_result(
            result,
            model=card.name,
            version=card.version,
            parameters=resolved,
            alleles=alleles,
            total=count(headlines),
            scores=first_rows(headlines),
        )
