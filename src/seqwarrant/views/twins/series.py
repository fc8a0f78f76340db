"""What changed between a subject's samples, whether they ran together or apart."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, Literal

from seqwarrant.spec.pgx import GeneCall, Pharmacogenomics
from seqwarrant.spec.twin import Change, FindingChange, Kind, Series, Twin, Visit
from seqwarrant.views.twins.differences import Calls, differences

NEAREST = 3  # Steps to each side of a sample. A control may be sequenced hundreds of times.
_Findings = dict[tuple[Literal["gene", "drug"], str], str]


def series_of(twins: Sequence[Twin], calls: Callable[[Twin], Calls]) -> Callable[[str], Series]:
    """Takes one subject's twins, and gives the series as each of its samples sees it."""
    by_name = {twin.sample: twin for twin in twins}
    dated = sorted((twin.date, twin.sample) for twin in twins if twin.date)
    order = [name for _, name in dated]
    undated = sorted(twin.sample for twin in twins if not twin.date)
    visits = tuple(Visit(sample=name, date=by_name[name].date) for name in order + undated)
    steps = list(pairwise(dated))
    saved = lru_cache(2)(lambda name: calls(by_name[name]))

    @cache
    def step(index: int) -> Change:
        (start, earlier), (end, later) = steps[index]
        before, after = by_name[earlier], by_name[later]
        genotypes: dict[str, Any] = {"genotypes": "unavailable"}
        if before.basis.reference == after.basis.reference:
            genotypes = differences(saved(earlier), saved(later))
        return Change(
            earlier=earlier,
            later=later,
            days=(end - start).days,
            cautions=tuple(_cautions(before, after)),
            **genotypes,
            **_drug_genes(before.drug_genes.result, after.drug_genes.result),
        )

    def seen_by(name: str) -> Series:
        at = order.index(name) if name in order else -NEAREST
        near = range(max(at - NEAREST, 0), min(at + NEAREST, len(steps)))
        return Series(samples=visits, changes=tuple(map(step, near)))

    return seen_by


def _cautions(before: Twin, after: Twin) -> Iterator[str]:
    """Why a difference may not be the person's."""
    if before.date == after.date:
        yield "The two share a date, so their order is that of their names."
    if before.basis.reference != after.basis.reference:
        yield "They were called on different reference files, so genotypes are not compared."
    if _plan(before) != _plan(after):
        yield "They ran under different warrants, whose regions, tools or tables may differ."
    if before.quality.source != after.quality.source:
        yield f"The calls differ in source: {before.quality.source}; {after.quality.source}."
    for twin in (before, after):
        if twin.identity.result.flags:
            yield f"The identity check flagged {twin.sample}."


def _plan(twin: Twin) -> str:
    return twin.basis.standing_warrant or twin.basis.warrant


def _drug_genes(before: Pharmacogenomics | None, after: Pharmacogenomics | None) -> dict[str, Any]:
    if not (before and after):
        return {"drug_genes": "unavailable" if before or after else "not in the plan"}
    old, new, changes = _findings(before), _findings(after), []
    for about, name in sorted(old.keys() | new.keys(), key=lambda key: (key[0] != "gene", key)):
        was, now = old.get((about, name)), new.get((about, name))
        if was != now:
            kind: Kind = "changed" if was and now else "lost" if was else "gained"
            none = "no call" if about == "gene" else "no quoted row"
            changes.append(
                FindingChange(
                    about=about, name=name, kind=kind, before=was or none, after=now or none
                )
            )
    return {"drug_genes": "found" if changes else "none found", "findings": changes}


def _findings(found: Pharmacogenomics) -> _Findings:
    findings: _Findings = {("gene", c.gene): in_words(c) for c in found.calls if c.diplotypes}
    for row in found.recommendations:
        if row.text:
            findings["drug", row.drug + f" ({row.population})" * bool(row.population)] = row.text
    return findings


def in_words(call: GeneCall) -> str:
    alleles = (", " if call.status == "allele list" else " or ").join(call.diplotypes)
    return alleles + f" ({' or '.join(call.phenotypes)})" * bool(call.phenotypes)
