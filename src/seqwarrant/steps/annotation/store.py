"""An annotation source as normalised columns, built once and shared between projects.

A store is a folder of parquet parts, each sorted and on one contig, and a manifest of their spans
and checksums. The folder is named after the manifest's digest. Building and querying hold one part
at a time, so a large source takes longer but needs no more memory.
"""

import os
import secrets
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from isal.isal_zlib import crc32

from seqwarrant.genome.alleles import ALLELE
from seqwarrant.genome.contigs import plain_name
from seqwarrant.genome.large_tables import placed
from seqwarrant.genome.reference import Reference
from seqwarrant.genome.vcf import Field, Vcf
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError
from seqwarrant.steps.annotation.sites import (
    column_of,
    declared_fields,
    narrowest,
    read_sites,
    widened,
)
from seqwarrant.storage import digests, sharing
from seqwarrant.storage.locations import PACKAGE, cache, can_fill, home

# What decides a store's content. A change to any of it leaves older stores unused.
CODE = [
    *(f"genome/{name}.py" for name in ("alleles", "contigs", "htslib", "reference")),
    *(f"genome/{name}.py" for name in ("candidates", "large_text", "vcf", "vcf_lines")),
    *(f"steps/annotation/{name}.py" for name in ("sites", "store")),
]
_PART_ROWS = 100_000
_MOST_PAIRS = 2_000_000
_MANIFEST = "manifest.json"


class Part(NamedTuple):
    number: int
    contig: str
    first: int
    last: int
    checksum: int


class Manifest(Frozen):
    """A field's number is A where each allele proved to have one value, and its type is the
    declared one only if every value is of that type."""

    fields: tuple[Field, ...]
    parts: tuple[Part, ...]


class Store:
    def __init__(
        self, source: Vcf, keys: Sequence[str], reference: Reference | None, spare: Path | None
    ) -> None:
        """Open the source's store, building it first if need be: in `spare`, if home is closed."""
        self._path, self._reference = source.path, reference
        self._compared = self._unlike = 0
        self._folder = _find_or_build(source, declared_fields(source, keys), reference, spare)
        manifest = _manifest(self._folder)
        self.fields = [next(field for field in manifest.fields if field.key == key) for key in keys]
        self._schema = {
            column_of(f.key): pl.Boolean if f.type == "Flag" else pl.String for f in self.fields
        }
        self._parts: dict[str, list[Part]] = defaultdict(list)
        for part in manifest.parts:
            self._parts[part.contig].append(part)
        # A sorted file's next block starts in the part that its last block ended in.
        self._sites = lru_cache(1)(self._read)

    def values(self, alleles: pl.DataFrame) -> pl.DataFrame:
        """A column for each field, as text or flags, with a row for each of `alleles` in order."""
        found = [pl.DataFrame(schema={"row": pl.get_index_type(), **self._schema})]
        for rows in alleles.select(ALLELE).with_row_index("row").partition_by("chrom"):
            rows = rows if rows["pos"].is_sorted() else rows.sort("pos")
            positions = rows["pos"].to_numpy()
            for part in self._parts[_contig(rows["chrom"][0], self._reference)]:
                low, high = positions.searchsorted([part.first - 1, part.last], "right").tolist()
                if low < high:
                    found.append(self._matches(rows[low:high], self._sites(part)))
        # Of an allele that the source holds twice, the first record is placed last, and stands.
        matches = pl.concat(found).reverse()
        values = placed(matches.drop("row"), matches["row"], len(alleles))
        return values.rename({column_of(field.key): field.key for field in self.fields})

    def _matches(self, rows: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
        """Each row is compared with the few sites at its position."""
        positions, wanted = sites["pos"].to_numpy(), rows["pos"].to_numpy()
        firsts = positions.searchsorted(wanted, "left")
        counts = positions.searchsorted(wanted, "right") - firsts
        if counts.sum() > _MOST_PAIRS:  # Thousands of ALTs on both sides.
            found = rows.join(sites, ALLELE[1:], maintain_order="left_right")
            return found.select("row", *self._schema)
        row = np.repeat(np.arange(len(rows)), counts)
        site = (firsts + counts - counts.cumsum())[row] + np.arange(len(row))
        ours, theirs = rows.select("row", *ALLELE[2:])[pl.Series(row)], sites[pl.Series(site)]
        if not self._reference:
            self._require_same_bases(ours["ref"], theirs["ref"])
        same = pl.all_horizontal(ours[name] == theirs[name] for name in ALLELE[2:])
        return theirs.select(ours["row"], *self._schema).filter(same)

    def _require_same_bases(self, ours: pl.Series, theirs: pl.Series) -> None:
        """With no reference, only REFs at shared positions can show that builds differ."""
        telling = (ours != "N") & (theirs != "N")  # Structural variants often have no base.
        self._compared += int(telling.sum())
        self._unlike += int(((ours.str.head(1) != theirs.str.head(1)) & telling).sum())
        if self._unlike > max(20, self._compared / 2):
            raise UserError(
                f"{self._path} seems to be from another build than the input: their REFs differ at "
                f"{self._unlike:,} of {self._compared:,} shared positions. Use files of one build."
            )

    def _read(self, part: Part) -> pl.DataFrame:
        path = self._folder / f"{part.number}.parquet"
        if not path.is_file() or crc32(content := path.read_bytes()) != part.checksum:
            raise _damaged(path)
        return pl.read_parquet(content, columns=[*ALLELE[1:], *self._schema])


def _contig(name: str, reference: Reference | None) -> str:
    return name if reference else plain_name(name)


def _damaged(file: Path) -> UserError:
    return UserError(
        f"{file} has been damaged or changed since it was built. Delete the folder {file.parent}, "
        "or ask its owner to, and run again: the store is then built anew."
    )


def _sealed_name(folder: Path) -> str:
    """It covers the parent's name too, so that one source's store cannot pass for another's."""
    return digests.of_value([folder.parent.name, digests.of_file(folder / _MANIFEST)])


def _manifest(folder: Path) -> Manifest:
    if not (folder / _MANIFEST).is_file() or _sealed_name(folder) != folder.name:
        raise _damaged(folder / _MANIFEST)
    return Manifest.model_validate_json((folder / _MANIFEST).read_bytes())


def _find_or_build(
    source: Vcf, fields: list[Field], reference: Reference | None, spare: Path | None
) -> Path:
    digest = digests.Digests(cache() / "digests.json")
    code = [digests.of_file(PACKAGE / name) for name in CODE]
    name = digests.of_value([code, digest(source.path), reference and digest(reference.path)])
    digest.save()
    keys = {field.key for field in fields}
    places = [home() / "stores" / name, (spare or cache() / "stores") / name]
    for folder in (folder for place in places for folder in sorted(place.glob("[!.]*"))):
        readable = os.access(folder, os.R_OK | os.X_OK)
        if readable and keys <= {field.key for field in _manifest(folder).fields}:
            return folder
    place = places[0] if can_fill(places[0]) else places[1]
    if place == places[0]:
        sharing.make_published(place.parent)
        sharing.make_as_private_as(source.path, place)
    draft = place / f".{secrets.token_hex(6)}"
    draft.mkdir(parents=True)
    print(f"Building a store of {source.path}, which later runs reuse.", file=sys.stderr)
    try:
        _build(source, sorted(fields), reference, draft)
        sharing.publish(draft, *draft.iterdir())  # The folder above says who may read.
        folder = place / _sealed_name(draft)
        try:
            draft.rename(folder)
        except OSError:
            if not (folder / _MANIFEST).exists():  # Else another job finished the same store first.
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _build(source: Vcf, fields: list[Field], reference: Reference | None, folder: Path) -> None:
    parts: list[Part] = []
    found = [narrowest(field) for field in fields]
    for batch in _batched(read_sites(source, fields, reference)):
        found = [widened(field, batch[column_of(field.key)]) for field in found]
        for sites in batch.sort("pos", maintain_order=True).partition_by("chrom"):
            path = folder / f"{len(parts)}.parquet"
            sites.drop("chrom").write_parquet(path, compression="lz4", row_group_size=len(sites))
            contig, positions = _contig(sites["chrom"][0], reference), sites["pos"]
            checksum = crc32(path.read_bytes())
            parts.append(Part(len(parts), contig, positions[0], positions[-1], checksum))
    (folder / _MANIFEST).write_text(Manifest(fields=found, parts=parts).model_dump_json())


def _batched(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A block of a source with long records holds too few for a part."""
    held: list[pl.DataFrame] = []
    for frame in frames:
        if sum(map(len, held)) >= _PART_ROWS:
            yield pl.concat(held)
            held = []
        held.append(frame)
    yield pl.concat(held)
