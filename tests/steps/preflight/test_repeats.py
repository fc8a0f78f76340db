from seqwarrant.spec.sheet import Sample
from seqwarrant.steps.preflight.repeats import folded


def test_what_holds_for_many_rows_is_said_twice_and_counted():
    samples = [Sample(sample=f"S{n}", reads=f"{n}.bam", row=n) for n in range(2, 8)]
    named = [f"s.tsv row {n}: {n}.bam names 'x{n}'. The sheet's S{n} is used." for n in range(2, 8)]
    others = ["s.tsv row 7: 7.bam holds no reads.", "regions: none."]
    more = "s.tsv: the same holds for 4 more rows: 4, 5, 6, 7."
    assert folded([*named, *others], "s.tsv", samples) == [*named[:2], more, *others]
    assert folded(named[:3], "s.tsv", samples) == named[:3]
