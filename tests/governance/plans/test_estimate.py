from types import SimpleNamespace

import pytest

from seqwarrant.governance.plans.estimate import estimate
from seqwarrant.spec.findings import Findings
from seqwarrant.spec.warrant import Bound

GENOME = 3_100_000_000


def seconds(size, sex=None):
    covers = SimpleNamespace(
        plan={"call": {"caller": "bcftools"}, "annotate": []},
        samples=[{"reads": "reads", "sex": sex}],
        inputs={"reads": Bound(size=size, sha256="0" * 64)},
    )
    nothing = {
        "problems": [],
        "notes": [],
        "renamed": {},
        "records": {},
        "scoring": {},
        "extra": {},
    }
    findings = Findings(reference_bases=GENOME, bases=GENOME, **nothing)
    return estimate(covers, findings).cpu_hours * 3600


def test_a_small_panel_does_not_cost_a_genomes_calling():
    assert seconds(50 * 10**9) == pytest.approx(9.5 * 3600, rel=0.01)
    assert seconds(10**6) < 30


def test_a_males_x_is_called_twice():
    assert seconds(10**10, "male") - seconds(10**10, "female") == pytest.approx(33)
