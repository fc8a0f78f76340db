"""A panel of genotypes. Only the records that are asked for have their genotypes parsed."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pysam

from seqwarrant.genome.alleles import is_sequence, normalise_allele
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import NO_ALLELE, Vcf
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.regions import Region, merged
from seqwarrant.steps.analyses.leads import Allele
from seqwarrant.steps.analyses.linkage import Carriers, carriers


class Record(NamedTuple):
    chrom: str  # As the reference spells it.
    pos: int
    id: str
    rest: bytes  # From REF on.


class Panel:
    def __init__(self, path: Path, reference: Reference) -> None:
        self.path, self._reference, self.vcf = path, reference, Vcf(path)
        if len(self.vcf.samples) < 2:
            raise UserError(f"{path} has no genotypes of several samples. Give a panel that has.")
        self._foreign = self.vcf.contigs.keys() - reference.match(self.vcf.contigs, path).keys()
        self._contig = cache(lambda name: None if name in self._foreign else reference.contig(name))
        # An index older than its file may be another file's, and would hide records in silence.
        self._real = path.resolve()
        beside = (Path(f"{self._real}{suffix}") for suffix in (".csi", ".tbi"))
        written = int(self._real.stat().st_mtime)
        self.index = next((i for i in beside if i.exists() and i.stat().st_mtime >= written), None)

    def records(self, regions: Iterable[Region] | None) -> Iterator[Record]:
        """Those that start in the regions; with None, all on the reference's contigs."""
        if regions is None:
            yield from self._parsed(self.vcf.lines())
        elif self.index:
            yield from self._fetched(merged(regions))
        else:
            spans = merged(regions)
            starts = [span[:2] for span in spans]
            for record in self.records(None) if spans else ():
                span = spans[bisect_right(starts, (record.chrom, record.pos - 1)) - 1]
                if span.contig == record.chrom and span.start < record.pos <= span.end:
                    yield record

    def _fetched(self, regions: list[Region]) -> Iterator[Record]:
        real, index = str(self._real), str(self.index)
        file: pysam.VariantFile | pysam.TabixFile
        try:
            if self.vcf.is_bcf:
                file = pysam.VariantFile(real, index_filename=index)
                names = list(map(str, file.index or ()))
            else:
                file = pysam.TabixFile(real, index=index, encoding="utf-8")
                names = file.contigs
            with file:
                theirs = {self._contig(name): name for name in names}
                for contig, start, end in regions:
                    found = file.fetch(theirs[contig], start, end) if contig in theirs else ()
                    lines = (str(each).encode() for each in found)
                    yield from (record for record in self._parsed(lines) if record.pos > start)
        except (OSError, ValueError):
            raise UserError(
                f"{self.path} cannot be read by its index. Make it again with `bcftools index`."
            ) from None

    def _parsed(self, lines: Iterable[bytes]) -> Iterator[Record]:
        for line in lines:
            try:
                chrom, pos, name, rest = line.split(b"\t", 3)
                if contig := self._contig(chrom.decode()):
                    yield Record(contig, int(pos), name.decode(errors="replace"), rest)
            except ValueError:
                raise UserError(f"{self.path}: {line[:40]!r} is no VCF record. Mend it.") from None

    def genotypes(self, record: Record) -> list[tuple[str, str, Carriers]]:
        """REF, ALT and its carriers, for each ALT. A record with no GT has none."""
        try:
            ref, alt, _, _, _, keys, cells = record.rest.rstrip().split(b"\t", 6)
            fields, alts = keys.split(b":"), alt.decode().split(",")
            if fields[0] != b"GT":
                return []
            found = carriers(cells, len(self.vcf.samples), len(alts), b"PS" in fields)
        except ValueError:
            raise UserError(
                f"{self.path}: the record at {record.chrom}:{record.pos} lacks a haploid or "
                f"diploid genotype for each of {len(self.vcf.samples):,} samples. Mend it."
            ) from None
        pairs = zip(alts, found, strict=True)
        return [(ref.decode().upper(), alt, its) for alt, its in pairs if alt not in NO_ALLELE]

    def allele(self, record: Record, ref: str, alt: str) -> Allele | None:
        """None where it is not spelled in bases, or its REF is not the reference's."""
        bases = self._reference.fetch(record.chrom, record.pos - 1, record.pos - 1 + len(ref))
        if bases != ref or not is_sequence(alt) or alt.upper() == ref:
            return None
        return normalise_allele(record.chrom, record.pos, ref, alt, self._reference)
