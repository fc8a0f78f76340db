"""results/twins/: every sample's record and page, from one job."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from seqwarrant.governance.plans.names import FASTA
from seqwarrant.governance.privacy.pseudonyms import is_pseudonym
from seqwarrant.spec.identity import Identity
from seqwarrant.spec.literature import Literature, Topic
from seqwarrant.spec.pgx import Pharmacogenomics
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.sheet import Sample
from seqwarrant.spec.twin import (
    Approval,
    Basis,
    Checks,
    Column,
    DrugGenes,
    Papers,
    Quality,
    Status,
    Twin,
    Variants,
)
from seqwarrant.spec.warrant import Warrant
from seqwarrant.steps.cohort.counts import Counts
from seqwarrant.storage import digests
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.views.pages import write_page
from seqwarrant.views.twins.differences import Calls
from seqwarrant.views.twins.series import series_of
from seqwarrant.views.twins.top import top_variants

_CALLS, _DATABASE, _LITERATURE = "observed calls", "database annotation", "retrieved literature"


def twins(
    *,
    variants: Path,
    genotypes: Path,
    dictionary: Path,
    counts: list[Path],
    identity: Path,
    warrant: Path,
    approval: Approval,
    out: list[Path],
    pgx: list[Path] = [],  # noqa: B006
    literature: Path | None = None,
    calls: list[Path] = [],  # noqa: B006
    carried: list[Path] = [],  # noqa: B006
) -> None:
    """`counts`, `pgx` and `out` are in the sheet's order. Each page is written beside its `out`.

    `calls` and `carried` are the VCFs and genotypes of the samples with a subject and a date.
    """
    signed = Warrant.parse(read_json(warrant), str(warrant))
    plan = Plan.parse(signed.covers.plan, str(warrant))
    samples = [Sample.parse(row, str(warrant)) for row in signed.covers.samples]
    names = [sample.sample for sample in samples]
    table, cohort = (pl.scan_parquet(path, glob=False) for path in (variants, genotypes))
    tallies = {n: Counts.parse(read_json(p), str(p)) for n, p in zip(names, counts, strict=True)}
    top = top_variants(table, cohort, [name for name in names if tallies[name].carried], plan)
    means, columns = _means(cohort), _columns(dictionary)
    checked = {s.sample: s for s in Identity.parse(read_json(identity), str(identity)).samples}
    topics = _topics(Literature.read(literature)) if literature else None
    dated = [sample.sample for sample in samples if sample.subject and sample.date]
    linked = dict(zip(dated, zip(calls, carried, strict=True), strict=True))
    digest, basis = cache(digests.of_file), _basis(signed, warrant, plan, approval)

    def made(index: int) -> Twin:
        sample, name, findings = samples[index], names[index], pgx[index] if pgx else None
        vcf = linked[name][0] if name in linked else None
        files = variants, genotypes, dictionary, counts[index], vcf, identity, findings, literature
        return Twin(
            sample=name,
            subject=sample.subject,
            date=sample.date,
            dates_shifted=is_pseudonym(name),
            data_class=plan.data_class,
            quality=_quality(tallies[name], sample, plan, means.get(name, (None, None))),
            identity=Checks(
                status="unavailable" if checked[name].status == "too few sites" else "found",
                layer=_CALLS,
                source="the sheet and the run's genotypes",
                result=checked[name],
            ),
            variants=Variants(
                status="found" if name in top else "none found",
                layer="ranking",
                source="results/variants.tsv",
                top=tuple(top.get(name, ())),
                columns=columns,
            ),
            drug_genes=_drug_genes(findings),
            literature=_papers(None if topics is None else topics.get(name, [])),
            basis=Basis(**basis, results={str(f): digest(f) for f in files if f}),
        )

    def saved(twin: Twin) -> Calls:
        vcf, own = linked[twin.sample]
        return Calls(vcf, pl.scan_parquet(own, glob=False), table)

    for group in _by_subject(samples):
        records = {index: made(index) for index in group}
        series = series_of(list(records.values()), saved)
        for index, twin in records.items():
            whole = (
                twin.model_copy(update={"series": series(twin.sample)}) if twin.subject else twin
            )
            write_bytes(out[index], whole.model_dump_json(indent=1).encode() + b"\n")
            write_page(out[index].with_suffix(".html"), "twin.html", twin=whole)


def _by_subject(samples: Sequence[Sample]) -> Iterable[list[int]]:
    groups: dict[str | int, list[int]] = defaultdict(list)
    for index, sample in enumerate(samples):
        groups[sample.subject or index].append(index)
    return groups.values()


def _basis(signed: Warrant, file: Path, plan: Plan, approval: Approval) -> dict[str, Any]:
    return {
        "purpose": plan.purpose,
        "plan": signed.digest,
        "warrant": digests.of_file(file),
        "standing_warrant": signed.standing.sha256 if signed.standing else None,
        "approval": approval,
        "approver": str(signed.approver),
        "signed": signed.time,
        "self_approved": signed.self_approved,
        "yes": signed.yes,
        "reference": signed.covers.inputs[FASTA].sha256,
    }


def _means(genotypes: pl.LazyFrame) -> Mapping[str, Sequence[float | None]]:
    means = genotypes.group_by("sample").agg(pl.col("depth", "quality").mean().round(1))
    return {name: values for name, *values in means.collect(engine="streaming").iter_rows()}


def _columns(dictionary: Path) -> dict[str, Column]:
    rows = pl.read_csv(dictionary, separator="\t", infer_schema=False, glob=False).to_dicts()
    return {name: Column(**row) for row in rows if (name := row.pop("column")) != "carriers"}


def _quality(counts: Counts, sample: Sample, plan: Plan, means: Sequence[float | None]) -> Quality:
    return Quality(
        status="found" if counts.carried else "none found",
        layer=_CALLS,
        source=plan.call.caller if sample.reads and plan.call else "the sample's own VCF",
        counts=counts.model_dump(exclude={"sample", "left_out"}),
        left_out=counts.left_out,
        mean_depth=means[0],
        mean_quality=means[1],
    )


def _drug_genes(file: Path | None) -> DrugGenes:
    if file is None:
        return DrugGenes(status="not in the plan", layer=_DATABASE)
    found = Pharmacogenomics.parse(read_json(file), str(file))
    return DrugGenes(
        # A gene with no call was not found to be normal.
        status="found" if any(call.diplotypes for call in found.calls) else "unavailable",
        layer=_DATABASE,
        source=f"allele definitions {found.definitions_version}",
        result=found,
    )


def _topics(literature: Literature) -> Mapping[str, list[Topic]]:
    """By sample, and without the other samples' names."""
    found = defaultdict(list)
    for topic in literature.topics:
        bare = topic.model_copy(update={"samples": ()})
        for name in topic.samples:
            found[name].append(bare)
    return found


def _papers(topics: Sequence[Topic] | None) -> Papers:
    if topics is None:
        return Papers(status="not in the plan", layer=_LITERATURE)
    searches = [search for topic in topics for search in topic.searches]
    failed = [search.status == "unavailable" for search in searches]
    status: Status = "found" if any(search.records for search in searches) else "none found"
    if any(failed):
        status = "unavailable" if all(failed) else "partly unavailable"
    source = ", ".join(dict.fromkeys(search.service for search in searches))
    return Papers(status=status, layer=_LITERATURE, source=source or None, topics=tuple(topics))
