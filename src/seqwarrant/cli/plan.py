"""`seqwarrant plan`."""

from typing import Annotated, Any

from typer import Exit, Option

from seqwarrant.cli.annotate import SOURCE_FORM, parse_source
from seqwarrant.cli.output import Json, print_json, printable
from seqwarrant.spec.errors import UserError


def _option(panel: str, text: str, *names: str, **settings: Any) -> Any:
    return Option(*names, help=text, rich_help_panel=panel, **settings)


_MODEL, _SCOPE, _FILES = "Which model", "What to score", "Files and programs"
_ANALYSES, _PGX = "Analyses", "Pharmacogenomics"
_SATURATION_FORM = "NAME=SCORE:REGION"
Text = str | None
Texts = list[str] | None


def plan(
    task: Annotated[Text, _option(_MODEL, "What to predict, such as splicing.")] = None,
    tissue: Annotated[Text, _option(_MODEL, "Prefer a model that tells it apart.")] = None,
    model: Annotated[Text, _option(_MODEL, "A name from `models list`.")] = None,
    variant_class: Annotated[Text, _option(_MODEL, "snv, mnv, indel or structural.")] = None,
    takes: Annotated[Text, _option(_MODEL, "variants, regions, dna or protein.", "--input")] = None,
    output: Annotated[Text, _option(_MODEL, "scores, tracks, embeddings or attribution.")] = None,
    sample: Annotated[Texts, _option(_SCOPE, "A sample of the sheet. Repeatable.")] = None,
    gene: Annotated[Texts, _option(_SCOPE, "A symbol or an identifier. Repeatable.")] = None,
    consequence: Annotated[Texts, _option(_SCOPE, "Such as missense_variant. Repeatable.")] = None,
    region: Annotated[Texts, _option(_SCOPE, "Such as chr20:1000-2000. Repeatable.")] = None,
    max_frequency: Annotated[
        float | None, _option(_SCOPE, "An allele with no known frequency is kept.", min=0, max=1)
    ] = None,
    drop: Annotated[
        Texts, _option(_SCOPE, "Take out a score, an analysis, or a limit such as `subset`.")
    ] = None,
    purpose: Annotated[Text, Option(help="Why it is run. The approver reads this.")] = None,
    reference: Annotated[Text, _option(_FILES, "The genome, as FASTA.")] = None,
    genes: Annotated[Text, _option(_FILES, "The gene models, as GTF or GFF3.")] = None,
    bed: Annotated[Text, _option(_FILES, "The regions, as a BED file.")] = None,
    caller: Annotated[Text, _option(_FILES, "deepvariant, bcftools, or none for VCFs.")] = None,
    source: Annotated[
        Texts, _option(_FILES, "An annotation source. Repeatable.", metavar=SOURCE_FORM)
    ] = None,
    saturate: Annotated[
        Texts, _option(_ANALYSES, "Score every SNV of it. Repeatable.", metavar=_SATURATION_FORM)
    ] = None,
    leads: Annotated[Text, _option(_ANALYSES, "GWAS lead variants: a table, list or VCF.")] = None,
    panel: Annotated[Text, _option(_ANALYSES, "The genotypes to find their proxies in.")] = None,
    r2: Annotated[float | None, _option(_ANALYSES, "The least r² of a proxy.", "--r2")] = None,
    window: Annotated[int | None, _option(_ANALYSES, "Bases on each side of a lead.")] = None,
    gwas_score: Annotated[Texts, _option(_ANALYSES, "A score to rank loci by.")] = None,
    compare: Annotated[Texts, _option(_ANALYSES, "Two or more of the plan's scores.")] = None,
    pgx_definitions: Annotated[
        Text, _option(_PGX, "The folder of star-allele definitions.")
    ] = None,
    pgx_recommendations: Annotated[Text, _option(_PGX, "The folder of CPIC's tables.")] = None,
    pgx_gene: Annotated[Texts, _option(_PGX, "Such as CYP2C19. Repeatable.")] = None,
    pgx_absent: Annotated[
        Text, _option(_PGX, "A position that a VCF lacks is: missing, or reference.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Draft the plan from flags, with no language model. It approves and runs nothing."""
    from seqwarrant.governance.plans.drafting import Drafted, Setup, Wish, draft
    from seqwarrant.governance.project import Project
    from seqwarrant.registry.routing import Need, Question

    need = Need(
        task=task,
        tissue=tissue,
        model=model,
        variant_class=variant_class,
        input=takes,
        output=output,
    )
    wanted = {
        "need": None if need == Need() else need,
        "samples": _split(sample),
        "genes": _split(gene),
        "consequences": _split(consequence),
        "regions": region or (),  # Their numbers may hold commas.
        "max_frequency": max_frequency,
        "purpose": purpose,
        "drop": _split(drop),
    }
    wish, sources = Wish.parse(wanted, "plan"), tuple(map(parse_source, source or []))
    gwas = {"leads": leads, "panel": panel, "r2": r2, "window": window}
    chosen_files = {"fasta": reference, "genes": genes, "bed": bed, "caller": caller}
    analyses = {
        "saturate": list(map(_saturation, saturate or [])),
        "gwas": _given(**gwas, scores=_split(gwas_score) or None),
        "pgx": _given(
            definitions=pgx_definitions,
            recommendations=pgx_recommendations,
            genes=_split(pgx_gene) or None,
            absent=pgx_absent,
        ),
        "compare": _split(compare),
    }
    setup = Setup.parse({**chosen_files, "sources": sources, **analyses}, "plan")
    if (wish, setup) == (Wish(), Setup()):
        wish = Wish(need=need)  # Nothing was said, so ask.
    outcome = draft(Project(), wish, setup)

    if isinstance(outcome, Drafted):
        chosen = outcome.chosen
        said = {"model": chosen and chosen.card.name, "why": chosen and chosen.why}
        facts = {"ok": True, "outcome": "plan", **said, **outcome.model_dump(exclude={"chosen"})}
        lines = [
            *([f"Model: {chosen.card.name}. {chosen.why}", ""] if chosen else []),
            *(outcome.diff.splitlines() or ["The plan already says this."]),
            "",
            *(f"Note: {note}" for note in outcome.notes),
            "The plan passes its checks. Next: seqwarrant approve --key KEY",
        ]
    elif isinstance(outcome, Question):
        facts = {"ok": False, "outcome": "question", **outcome.plain()}
        lines = [outcome.text, f"Nothing was drafted. Choose from: {', '.join(outcome.choices)}."]
    else:
        facts = {"ok": False, "outcome": "refusal", **outcome.plain()}
        lines = [outcome.reason, "Nothing was drafted."]
    print_json(facts) if as_json else print(*map(printable, lines), sep="\n")
    raise Exit(0 if facts["ok"] else 1)


def _saturation(text: str) -> dict[str, str]:
    name, _, rest = text.partition("=")
    score, _, region = rest.partition(":")
    if not region:
        raise UserError(f"--saturate {text!r} is not like exon3=pangolin:chr20:1000-1100.")
    return {"name": name, "score": score, "region": region}


def _given(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value is not None}


def _split(values: Texts) -> list[str]:
    return [part for value in values or () for part in value.split(",")]
