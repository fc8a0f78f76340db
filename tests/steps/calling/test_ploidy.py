import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region
from seqwarrant.steps.calling.ploidy import ploidy


class Lengths:
    def __init__(self, **lengths):
        self.lengths = lengths

    def contig(self, name):
        return next((known for known in self.lengths if name.endswith(known)), None)


@pytest.mark.parametrize(("length", "end"), [(155_270_560, 2_699_520), (156_040_895, 2_781_479)])
def test_the_build_of_x_chooses_its_pseudoautosomal_regions(length, end):
    found = ploidy(Lengths(X=length), [Region("X", 0, length)], "male", None)
    assert found.haploid == ["X"]
    assert [len(found.par), found.par[0].end] == [2, end]


def test_an_unknown_x_needs_a_bed_only_where_a_male_is_called_on_it():
    reference, on_x = Lengths(X=5_000, chr1=9_000), [Region("X", 0, 5_000)]
    assert ploidy(reference, on_x, "female", None).haploid == []
    assert ploidy(reference, [Region("chr1", 0, 9)], "male", None).haploid == []
    with pytest.raises(UserError, match=r"call\.par"):
        ploidy(reference, on_x, "male", None)
