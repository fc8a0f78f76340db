"""Strategies for edits of a sequence, and for the ways in which a VCF can spell one."""

from hypothesis import strategies as st

from seqwarrant.genome.alleles import shared_length


@st.composite
def edits(draw, bases, starts):
    """The edited sequence: an SNV, an MNV or an indel, often one that a repeat lets slide."""
    start, size = draw(starts), draw(st.integers(1, 6))
    random = st.text("ACGT", min_size=1, max_size=6)
    removed, inserted = draw(
        st.sampled_from([(size, ""), (0, bases[start : start + size])])
        | st.tuples(st.sampled_from([0, 1, size]), random)
    )
    edited = bases[:start] + inserted + bases[start + removed :]
    return edited if edited != bases else bases[:start] + "T" + bases[start:]


def spelling(bases, edited, left=0, right=0):
    """POS, REF and ALT: as far right as they go, then begun and ended that many bases wider."""
    room = min(len(bases), len(edited)) - 1
    head = max(min(shared_length(bases, edited), room) - left, 0)
    tail = max(min(shared_length(bases[::-1], edited[::-1]), room - head) - right, 0)
    return head + 1, bases[head : len(bases) - tail], edited[head : len(edited) - tail]


@st.composite
def spellings(draw, bases, edited):
    """Padded or shifted, in either case, perhaps after another ALT. Last is the ALT's number."""
    pos, ref, alt = spelling(bases, edited, draw(st.integers(0, 20)), draw(st.integers(0, 5)))
    others = [ref + "GATTACAGG"] * draw(st.booleans())
    case = draw(st.sampled_from([str.upper, str.lower]))
    return pos, case(ref), case(",".join([*others, alt])), len(others) + 1
