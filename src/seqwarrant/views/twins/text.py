"""A twin for a terminal: titles, each with its rows."""

from collections.abc import Iterator, Sequence

from seqwarrant.spec.twin import TWIN_PAGE, Allele, Change, Section, Twin, Variant
from seqwarrant.views.drawings.panel import spelled
from seqwarrant.views.twins.series import in_words
from seqwarrant.views.words import counted

Table = tuple[str, Sequence[Sequence[object]]]


def tables(twin: Twin) -> Iterator[Table]:
    quality, checked, pgx = twin.quality, twin.identity.result, twin.drug_genes.result
    shifted = " (shifted)" * twin.dates_shifted
    facts = {
        "Subject": twin.subject,
        "Date" + shifted: twin.date,
        "Calls": f"{counted(quality.counts['carried'], 'allele')}, from {quality.source}",
        "Mean depth": quality.mean_depth,
        "Identity": " ".join([checked.status, *(f"({flag})" for flag in checked.flags)]),
        "Page": TWIN_PAGE.format(sample=twin.sample),
    }
    yield twin.sample, [pair for pair in facts.items() if pair[1]]
    yield _title("Top variants", twin.variants), [_variant(row) for row in twin.variants.top]
    genes = (
        [(c.gene, in_words(c), c.status, " ".join(c.uncertainty)) for c in pgx.calls] if pgx else []
    )
    yield _title("Drug genes", twin.drug_genes), genes
    if pgx and (quoted := [row for row in pgx.recommendations if row.text]):
        yield (
            "CPIC's text, quoted and not advice",
            [
                (
                    row.drug + " (uncertain)" * row.uncertain,
                    row.population or "",
                    f'"{row.text}" {row.strength or ""}; {row.source}, {row.version}',
                )
                for row in quoted
            ],
        )
    yield (
        _title("Papers and studies", twin.literature),
        [
            (topic, search.service, line)
            for topic in twin.literature.topics
            for search in topic.searches
            for line in [f"{record.id} {record.title}" for record in search.records]
            or ["none found" if search.status == "retrieved" else search.status]
        ],
    )
    if twin.series:
        visits = [
            (each.sample, each.date or "no date, so not compared") for each in twin.series.samples
        ]
        yield "This subject's samples" + " (dates shifted)" * twin.dates_shifted, visits
        for change in twin.series.changes:
            yield from _change(change)
    basis = twin.basis
    rests = {
        "Approved by": basis.approver,
        f"Ledger entry {basis.approval.seq}": basis.approval.hash,
        "Warrant": basis.warrant,
        "Standing warrant": basis.standing_warrant,
    }
    yield "What this rests on", [pair for pair in rests.items() if pair[1]]


def _title(name: str, section: Section) -> str:
    return f"{name} ({'; '.join(filter(None, (section.layer, section.source)))}): {section.status}"


def _allele(row: Allele) -> tuple[str, ...]:
    return "flagged" * row.flagged, spelled(vars(row)), row.gene or "", row.consequence or ""


def _variant(row: Variant) -> tuple[object, ...]:
    call = row.genotype
    depth = "" if call.depth is None else f"depth {call.depth}"
    scores = (
        f"{name} {each.status if each.score is None else format(each.score, '.4g')}"
        for name, each in row.scores.items()
    )
    return row.rank, *_allele(row), call.zygosity or "listed", depth, *scores


def _change(change: Change) -> Iterator[Table]:
    step = f"{change.earlier} to {change.later}"
    counts = [(t.kind, f"{t.alleles:,} from {t.before} to {t.after}") for t in change.tallies]
    cautions = [("caution", text) for text in change.cautions]
    days = counted(change.days, "day")
    yield f"{step}, {days}. Changed genotypes: {change.genotypes}", cautions + counts
    if rows := [(r.kind, *_allele(r), f"{r.before} to {r.after}") for r in change.first]:
        yield f"The first {len(rows)}. No call is not a reference call.", rows
    findings = [(f.kind, f.name, f"{f.before} to {f.after}") for f in change.findings]
    yield f"{step}. Changed drug-gene findings: {change.drug_genes}", findings
