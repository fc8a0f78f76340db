"""`seqwarrant results`."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from seqwarrant.cli.output import Json, print_json, print_table
from seqwarrant.spec.errors import UserError

if TYPE_CHECKING:
    from seqwarrant.views.results.query import Found

_ROWS = 20
_NOT_IN_THE_TABLE = {"chrom", "pos", "ref", "alt", "end", "gene_id", "transcript", "impact"}


def results(
    gene: Annotated[str | None, Option(help="A symbol or an identifier.")] = None,
    region: Annotated[str | None, Option(help="Such as chr20:1000-2000.")] = None,
    sample: Annotated[str | None, Option(help="Only what this sample carries.")] = None,
    variant: Annotated[str | None, Option(help="Such as 'chr20:1000:A>G', or an rsID.")] = None,
    model: Annotated[str | None, Option(help="Only this score, the strongest first.")] = None,
    min_score: Annotated[
        float | None, Option(help="At least this strong: for --model, else for any one model.")
    ] = None,
    max_frequency: Annotated[
        float | None, Option(min=0, max=1, help="An allele with no known frequency is kept.")
    ] = None,
    consequence: Annotated[str | None, Option(help="A term, such as missense_variant.")] = None,
    limit: Annotated[
        int | None, Option(min=0, help=f"Rows to print. Default: {_ROWS} in a table, else all.")
    ] = None,
    draw: Annotated[Path | None, Option(metavar="FILE.svg", help="Draw --figure here.")] = None,
    figure: Annotated[
        Literal["tracks", "embeddings", "saturation", "comparison", "gwas"] | None,
        Option(help="What to draw, for --model or for all. Default: the tracks of --variant."),
    ] = None,
    name: Annotated[str | None, Option(help="Draw only this saturated region or locus.")] = None,
    tsv: Annotated[bool, Option("--tsv", help="Print every column, with tabs.")] = False,
    as_json: Json = False,
) -> None:
    """Query the saved results, or draw them. It never computes."""
    from seqwarrant.governance.project import Project
    from seqwarrant.views.results.query import Query, query

    project = Project()
    if (figure or name) and not draw:
        raise UserError("--figure and --name need a file to draw in. Add --draw figure.svg.")
    if draw:
        from seqwarrant.views.results.figures import draw as draw_figure

        if not (figure or variant):
            raise UserError("--draw needs a variant or --figure. Add --variant 'chr20:1000:A>G'.")
        figure = figure or "tracks"
        panels = draw_figure(project, figure, draw, model, variant if figure == "tracks" else name)
        if as_json:
            parts = [{"title": p.title, "note": p.note, "rows": p.rows} for p in panels]
            print_json({"ok": True, "drawn": draw, "parts": parts})
            return
        for panel in (panel for panel in panels if panel.rows or not panel.plots):
            print_table(None, [[panel.title, panel.note]])
            if panel.rows:
                print_table(list(panel.rows[0]), [[*map(_cell, r.values())] for r in panel.rows])
            print()
        print(f"Drew {draw}")
        return
    wanted = {
        "gene": gene,
        "region": region,
        "sample": sample,
        "variant": variant,
        "model": model,
        "min_score": min_score,
        "max_frequency": max_frequency,
        "consequence": consequence,
        "limit": _ROWS if limit is None and not (tsv or as_json) else limit,
    }
    found = query(project, Query.parse(wanted, "results"))
    if as_json:  # Rows go out without becoming Python objects: there may be millions.
        facts = {"total": found.total, "caution": found.caution, "layers": found.layers}
        head = json.dumps({"ok": True, **facts})
        print(f'{head[:-1]}, "rows": {found.rows.write_json()}}}')
    elif tsv:
        _print_tsv(found)
    else:
        _print_table(found)


def _print_tsv(found: "Found") -> None:
    from seqwarrant.genome.large_tables import write_table

    with TemporaryDirectory() as scratch:
        write_table([found.rows], file := Path(scratch, "rows.tsv"))
        with file.open(encoding="utf-8") as lines:
            shutil.copyfileobj(lines, sys.stdout)
    print(_legend(found, found.layers), file=sys.stderr)


def _print_table(found: "Found") -> None:
    """A score's cell holds the reason where there is no score."""
    pairs = ((name, name.removesuffix("score") + "status") for name in found.layers)
    statuses = {score: status for score, status in pairs if status in found.layers}
    afar = {status.removesuffix("status") + "gene" for status in statuses.values()}
    empty = {column.name for column in found.rows if column.is_null().all()}
    hidden = {"rank", *_NOT_IN_THE_TABLE, *statuses.values(), *(afar & empty)}
    columns = [name for name in found.layers if name not in hidden]
    body = [
        [
            row["rank"],
            f"{row['chrom']}:{row['pos']}:{_cell(row['ref'])}>{_cell(row['alt'])}",
            *(_cell(row[statuses.get(c, c)] if row[c] is None else row[c]) for c in columns),
        ]
        for row in found.rows.iter_rows(named=True)
    ]
    if body:
        print_table(["rank", "variant", *columns], body)
        print()
    shown = {"variant": found.layers["pos"]} | {name: found.layers[name] for name in columns}
    print(_legend(found, shown if body else {}))


def _cell(value: object) -> str:
    if value is None or value is False:
        return "-"
    text = "yes" if value is True else f"{value:.4g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 45 else f"{text[:44]}…"


def _legend(found: "Found", layers: dict[str, str]) -> str:
    count = f"{len(found.rows):,} of {found.total:,} matching rows."
    lines = [count if found.total else "No row matches."]
    lines += [f"{found.caution}."] * bool(found.caution)
    for layer in dict.fromkeys(layers.values()):
        lines.append(f"{layer}: {', '.join(name for name in layers if layers[name] == layer)}")
    return "\n".join(lines)
