"""`seqwarrant score`: run one model over a VCF or a table of alleles."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seqwarrant.cli.output import Json, print_json
from seqwarrant.cli.streams import as_files, is_stdout
from seqwarrant.cli.threads import limit_threads

if TYPE_CHECKING:
    from seqwarrant.spec.cards import ModelCard


def score(
    variants: Annotated[
        Path, typer.Option("--input", "-I", help="A VCF, a BCF, a parquet table of alleles, or -.")
    ],
    out: Annotated[
        Path, typer.Option("--output", "-O", help="A .vcf, .vcf.gz, .tsv or .parquet file, or -.")
    ],
    reference: Annotated[Path, typer.Option("--reference", "-R", help="The genome, as FASTA.")],
    genes: Annotated[
        Path,
        typer.Option("--genes", "-A", help="GTF, GFF3, or SpliceAI's or CI-SpliceAI's gene table."),
    ],
    model: Annotated[str, typer.Option(help="A name from `models list`.")] = "ci-spliceai",
    distance: Annotated[
        int | None,
        typer.Option(
            "--distance", "-D", help="How far to look for splice sites. Default: the model's."
        ),
    ] = None,
    mask: Annotated[
        int | None,
        typer.Option(
            "--mask", "-M", min=0, max=1, help="1 hides gains at known sites, and losses elsewhere."
        ),
    ] = None,
    parameters: Annotated[
        str, typer.Option(help="Any of the model's parameters, as JSON. See `models show`.")
    ] = "{}",
    predictions: Annotated[
        Path | None, typer.Option(help="Also save the model's raw output, as parquet.")
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(help="The weights' folder. Default: the installed one.")
    ] = None,
    threads: Annotated[int, typer.Option(min=1, help="They change no result.")] = 1,
    device: Annotated[str, typer.Option(help="cpu, or cuda for a GPU, which needs torch.")] = "cpu",
    json: Json = False,
) -> None:
    """Score variants with a model. What is made by hand has no warrant."""
    limit_threads(1)  # The threads go to the model. Tables are little work.
    from seqwarrant.registry.cards import environment_file, model_card
    from seqwarrant.registry.weights import installed
    from seqwarrant.spec.errors import UserError
    from seqwarrant.steps.scoring.score import score as run

    if json and is_stdout(out):
        raise UserError(f"--json and -O {out} both write to standard output. Give -O a file.")
    card = model_card(model)
    flags = {"distance": distance, "mask": mask}
    given = _parsed(parameters) | {key: value for key, value in flags.items() if value is not None}
    resolved = card.resolve(given, "score")
    if card.hosted:
        _announce_leaving(card)
    try:
        with as_files(variants, out, ".vcf") as (given_file, out_file):
            counts = run(
                card=card,
                parameters=resolved,
                weights=weights or installed(card) or Path(os.devnull),
                variants=given_file,
                reference=reference,
                genes=genes,
                out=out_file,
                predictions=predictions,
                threads=threads,
                device=device,
            )
    except ModuleNotFoundError as error:
        raise UserError(
            f"The model {model} needs {error.name}, which this Python lacks. "
            f"Install what {environment_file(card)} lists, or run inside that environment."
        ) from None
    if json:
        print_json({"ok": True, "model": model, "parameters": resolved, "alleles": counts})
    else:
        parts = "".join(f"\n{count:>12,}  {status}" for status, count in counts.items())
        print(f"{card.title}: {sum(counts.values()):,} distinct alleles{parts}", file=sys.stderr)


def _announce_leaving(card: "ModelCard") -> None:
    """By hand there is no project, but the site's policy binds everybody."""
    from seqwarrant.registry.routing import hosting_denials
    from seqwarrant.spec.errors import UserError
    from seqwarrant.spec.policy import site_policy

    if denied := [
        f"{where} {message}. Choose a local model, or have {key} changed by those who set it."
        for where, policy in site_policy().items()
        for key, message in hosting_denials(policy, card)
    ]:
        raise UserError(*denied)
    print(f"{card.title} is hosted: variants leave this site, for {card.address}.", file=sys.stderr)


def _parsed(parameters: str) -> dict[str, Any]:
    from pydantic import TypeAdapter, ValidationError

    from seqwarrant.spec.errors import UserError

    try:
        return TypeAdapter(dict[str, Any]).validate_json(parameters)
    except ValidationError:
        example = '{"distance": 500}'
        raise UserError(
            f"--parameters is {parameters!r}. Give JSON, such as '{example}'."
        ) from None
