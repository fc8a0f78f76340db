"""PharmCAT's own test cases, and real samples with GeT-RM's consensus."""

import csv

import pytest

from seqwarrant.genome.vcf import Vcf
from seqwarrant.steps.pgx import report


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def unordered(names):
    return sorted(sorted(name.split("/")) for name in names if name)


def test_every_case_without_combinations_gets_pharmcats_answer(pgx):
    cases = [row for row in rows(pgx / "cases/expectations.tsv") if row["combinations"] == "0"]
    wrong = []
    for case in cases:
        (found,) = report.findings(
            Vcf(pgx / "cases" / case["file"]),
            [0],
            pgx / "definitions",
            genes=(case["gene"],),
            all_candidates=case["mode"] == "all-candidates",
        )
        (call,) = found.calls
        ours = [unordered(call.diplotypes), len(call.missing_positions)]
        theirs = [unordered(case["expected"].split("|")), int(case["missing_positions"])]
        if case["oracle_phenotype"] not in ("", "n/a"):
            ours += ["|".join(call.phenotypes), "|".join(call.activity_scores)]
            theirs += [case["oracle_phenotype"], case["oracle_activity"].replace("No Result", "")]
        if ours != theirs or (call.status == "allele list") != (case["kind"] == "allele_list"):
            wrong.append((case["file"], ours, theirs))
    assert len(cases) > 100
    assert wrong == []


@pytest.mark.parametrize("absent_is_reference", [False, True])
def test_real_samples_get_the_consensus(pgx, absent_is_reference):
    vcf = Vcf(pgx / "cases/getrm/getrm3.grch38.vcf")
    found = report.findings(
        vcf, range(3), pgx / "definitions", absent_is_reference=absent_is_reference
    )
    ours = {(each.sample, call.gene): call.diplotypes for each in found for call in each.calls}
    truth = rows(pgx / "cases/getrm/truth.tsv")
    expected = {(row["sample"], row["gene"]): (row["pharmcat_3.1.1"],) for row in truth}
    assert {key: ours[key] for key in expected} == expected
