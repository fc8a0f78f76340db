"""CPIC's recommendations, quoted for a sample's phenotypes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import NamedTuple

from seqwarrant.spec.pgx import NO_RESULT, Recommendation
from seqwarrant.spec.reading.files import read_json
from seqwarrant.steps.pgx.calls import Finding
from seqwarrant.steps.pgx.definitions import expecting


class _Table(NamedTuple):
    """One drug's rows for one population."""

    heading: Recommendation
    rows: dict[tuple[str, ...], Recommendation]  # By the key of each of the heading's genes.


class Cpic:
    """A folder with recommendation.json, drug.json and guideline.json, as CPIC's API gives them."""

    def __init__(self, folder: Path) -> None:
        with expecting(folder, "a folder of CPIC's tables"):
            self._tables = sorted(
                _read(folder),
                key=lambda table: (table.heading.drug, table.heading.population or ""),
            )
        self._quoted: dict[object, Recommendation] = {}

    def recommendations(self, findings: Mapping[str, Finding]) -> Iterator[Recommendation]:
        """For each drug and population that has a gene with a result."""
        for number, (heading, rows) in enumerate(self._tables):
            found = {gene: findings[gene] for gene in heading.genes if gene in findings}
            if not rows:
                if any(finding.call.diplotypes for finding in found.values()):
                    yield heading
            elif found := {gene: finding for gene, finding in found.items() if finding.keys}:
                keys = tuple(found[g].keys if g in found else (NO_RESULT,) for g in heading.genes)
                uncertain = any(finding.call.uncertainty for finding in found.values())
                if (asked := (number, keys, uncertain)) not in self._quoted:
                    self._quoted[asked] = _quote(self._tables[number], keys, uncertain)
                yield self._quoted[asked]


def _quote(table: _Table, keys: tuple[tuple[str, ...], ...], uncertain: bool) -> Recommendation:
    lookup = dict(zip(table.heading.genes, map("|".join, keys), strict=True))
    ours = {"lookup": lookup, "uncertain": uncertain}
    # A result that the table does not list might be any that it does; the other gene may decide.
    listed = map(set, zip(*table.rows, strict=True))
    widened = tuple(
        own
        if len(keys) == 1 or set(own) <= every | {NO_RESULT}
        else tuple(sorted(every - {NO_RESULT}))
        for own, every in zip(keys, listed, strict=True)
    )
    candidates = [table.rows.get(key) for key in product(*widened)]
    rows = [row for row in candidates if row]
    if len(rows) < len(candidates) or len({(row.text, row.strength) for row in rows}) != 1:
        status = "candidates disagree" if rows and widened == keys else "no row for this result"
        return table.heading.model_copy(update=ours | {"status": status})
    first = rows[0]
    shared = {
        "implications": {
            gene: text
            for gene, text in first.implications.items()
            if all(row.implications.get(gene) == text for row in rows)
        },
        "comments": first.comments if len({row.comments for row in rows}) == 1 else None,
        "version": "; ".join([table.heading.version, *(row.version for row in rows)]),
    }
    return first.model_copy(update=ours | shared)


def _read(folder: Path) -> Iterator[_Table]:
    drugs = {drug["drugid"]: drug for drug in read_json(folder / "drug.json")}
    guidelines = {each["id"]: each for each in read_json(folder / "guideline.json")}

    def heading(drug: str, guideline: int, **rest: object) -> Recommendation:
        given = guidelines[guideline]
        return Recommendation.model_validate(
            {
                "drug": drugs[drug]["name"],
                "genes": given["genes"],
                "guideline": given["name"],
                "source": given["url"],
                "version": f"CPIC guideline {guideline} v{given['version']}",
            }
            | rest
        )

    grouped = defaultdict(list)
    for row in read_json(folder / "recommendation.json"):
        genes = tuple(sorted(row["lookupkey"]))
        grouped[row["drugid"], row["guidelineid"], row["population"].strip(), genes].append(row)
    for (drug, guideline, population, genes), rows in grouped.items():
        yield _Table(
            heading(drug, guideline, genes=genes, population=population),
            {
                tuple(row["lookupkey"][gene] for gene in genes): heading(
                    drug,
                    guideline,
                    genes=genes,
                    population=population,
                    text=row["drugrecommendation"],
                    strength=row["classification"],
                    implications=row["implications"] or {},
                    comments=row["comments"],
                    version=f"row {row['id']} v{row['version']}",
                )
                for row in rows
            },
        )
    for drug in drugs.keys() - {drug for drug, *_ in grouped}:
        if guideline := drugs[drug]["guidelineid"]:
            yield _Table(heading(drug, guideline, status="guideline exists, no table"), {})
