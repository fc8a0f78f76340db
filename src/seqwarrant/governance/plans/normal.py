"""The plan in its normal form: defaults filled in, and logical names in place of paths."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from seqwarrant.governance.plans.names import (
    DEEPVARIANT,
    DEFINITIONS,
    FASTA,
    GENES,
    LEADS,
    PANEL,
    PAR,
    RECOMMENDATIONS,
    sample_name,
    site_model_name,
    source_name,
    weights_name,
)
from seqwarrant.governance.project import PLAN
from seqwarrant.registry import resources, weights
from seqwarrant.registry.cards import model_card
from seqwarrant.registry.code import named_by
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError, collecting
from seqwarrant.spec.plan import Call, Impact, Pgx, Plan, Rank, Score, Standing
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.regions import Region, is_path, parse_region, read_bed, rejoined
from seqwarrant.spec.sheet import Sample, read_sheet
from seqwarrant.steps.calling.deepvariant import program


def _why_unreadable(text: str, kind: str) -> str:
    shown = text if text.isprintable() else repr(text)
    if os.access(typed_path(text), os.F_OK):
        return f"{shown} cannot be read as a {kind}. Give its path from the project's folder."
    # macOS stores an accent apart from its letter, and web pages have spaces of their own.
    for twin in (unicodedata.normalize(form, text) for form in ("NFKC", "NFKD")):
        if os.access(typed_path(twin), os.F_OK):
            return f"{text!a} does not exist, but {twin!a} does. Copy the name from `ls`."
    return f"{shown} does not exist. Give its path from the project's folder."


def signed_row(sample: Sample) -> dict[str, Any]:
    """The column of the sample's own name is the default, and reads have no column."""
    column = sample.vcf_sample if sample.vcf and sample.vcf_sample != sample.sample else None
    kind = "reads" if sample.reads else "vcf"
    return sample.plain() | {kind: sample_name(sample), "vcf_sample": column}


@dataclass
class Normal:
    """Filled part by part, so that one part's problems hide no other's.

    Its regions enter `plan` and `files` last, with `stretches.place`.
    """

    problems: list[str]
    plan: dict[str, Any] = field(default_factory=dict)
    samples: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)  # By logical name.
    data: list[Path] = field(default_factory=list)  # Those that the policy's folders apply to.
    readable: list[Sample] = field(default_factory=list)
    regions: list[Region] | None = None
    par: list[Region] = field(default_factory=list)
    cards: list[ModelCard] = field(default_factory=list)

    def _data(self, name: str, text: str, where: str, kind: str = "file") -> str:
        path = typed_path(text)
        if problem := resources.unusable(text):
            self.problems.append(f"{where}: {problem}")
        elif not os.access(path, os.R_OK) or not (
            path.is_file() if kind == "file" else path.is_dir()
        ):
            self.problems.append(f"{where}: {_why_unreadable(text, kind)}")
        else:
            self.files[name] = path
            self.data.append(path)
        return name

    def _samples(self, sheet: Path, subset: tuple[str, ...] | None) -> None:
        listed = {sample.sample: sample for sample in read_sheet(sheet, self.problems)}
        if unknown := [name for name in subset or () if name not in listed]:
            self.problems.append(
                f"{PLAN}: subset names {', '.join(unknown[:20])}, which {sheet} lacks. "
                f"Choose from its samples, such as: {', '.join(list(listed)[:20])}."
            )
        for sample in listed.values():
            if subset and sample.sample not in subset:
                continue
            name = sample_name(sample)
            self._data(name, sample.path, f"{sheet} row {sample.row}")
            self.samples.append(signed_row(sample))
            if name in self.files:
                self.readable.append(sample)

    def _read_bed(self, text: str) -> list[Region]:
        path = typed_path(text)
        if not path.resolve().is_relative_to(Path.cwd()):  # One in the project is part of the plan.
            self.data.append(path)
        return read_bed(path)

    def _regions(self, given: tuple[str, ...] | str) -> None:
        regions = []
        for text in [given] if isinstance(given, str) else rejoined(given):
            if is_path(text):
                regions += self._read_bed(text)
            else:
                regions.append(parse_region(text, f"{PLAN}: regions"))
        if not regions:
            raise UserError(f"{PLAN}: regions is empty. Add one, or remove the key to take all.")
        self.regions = regions

    def _call(self, call: Call) -> None:
        if call.par:
            self.par = self._read_bed(call.par)
        if problem := resources.unusable(call.image or ""):
            raise UserError(f"{PLAN}: call.image: {problem}")
        if found := program(call):
            self.files[DEEPVARIANT] = found
        self.plan["call"] |= {
            "par": call.par and PAR,
            "image": call.image and DEEPVARIANT,
            "conda": call.conda and DEEPVARIANT,
        }

    def _score(self, index: int, entry: Score) -> None:
        self.cards.append(card := model_card(entry.model))
        with collecting(self.problems):
            if card.folder:
                self.files[site_model_name(card.name)] = card.folder
                named_by(card, card.adapter, "Adapter")
        with collecting(self.problems):
            if folder := weights.installed(card):
                self.files[weights_name(card.name)] = folder
        self.plan["score"][index] |= card.resolve(entry.parameters, f"{PLAN}: score[{index + 1}]")

    def _analyses(self, plan: Plan) -> None:
        if plan.gwas:
            self.plan["gwas"] |= {
                "leads": self._data(LEADS, plan.gwas.leads, f"{PLAN}: gwas.leads"),
                "panel": self._data(PANEL, plan.gwas.panel, f"{PLAN}: gwas.panel"),
                "scores": plan.gwas_scores,
            }
        models = {entry.name: entry.model for entry in plan.score}
        unable = {card.name for card in self.cards if "attribution" not in card.outputs}
        self.problems += (
            f"{PLAN}: saturate {entry.name}: {models[entry.score]} offers no attribution. "
            "Choose a score whose card lists it among its outputs."
            for entry in plan.saturate
            if models[entry.score] in unable
        )

    def _rank(self, plan: Plan) -> None:
        """A repeat counts for nothing, and a default that is spelled out is still the default."""
        rank, models = plan.rank, {entry.name: entry.model for entry in plan.score}
        own = {card.name: card.threshold for card in self.cards}
        usual = plan.model_copy(update={"rank": Rank()}).frequency_columns
        columns = sorted(set(plan.frequency_columns))
        self.plan["rank"] |= {
            "by": list(dict.fromkeys(rank.by)),
            "impacts": [impact for impact in get_args(Impact) if impact in rank.impacts],
            "thresholds": {n: t for n, t in rank.thresholds.items() if t != own.get(models[n])},
            "frequencies": None if columns == sorted(usual) else columns,
        }

    def _pgx(self, pgx: Pgx) -> None:
        for key, name in (("definitions", DEFINITIONS), ("recommendations", RECOMMENDATIONS)):
            if text := getattr(pgx, key):
                self.plan["pgx"][key] = self._data(name, text, f"{PLAN}: pgx.{key}", "folder")

    def _standing(self, terms: Standing) -> None:
        folder = typed_path(terms.folder).resolve()
        inside = folder.is_relative_to(Path.cwd())  # It then moves with the project.
        self.plan["standing"]["folder"] = os.path.relpath(folder) if inside else str(folder)
        self.plan["standing"]["entry_points"] = sorted(set(terms.entry_points))
        self.data.append(folder)
        self.problems += (
            f"{sample.path} is outside standing.folder, {terms.folder}, or is a link out of it."
            for sample in self.readable
            if not typed_path(sample.path).resolve().is_relative_to(folder)
        )

    def fill(self, plan: Plan, with_samples: bool) -> None:
        self.plan = plan.plain() | {"samples": "samples", "regions": None}
        del self.plan["subset"]  # The samples themselves are covered, however they were chosen.
        self.plan["reference"] = {
            "fasta": self._data(FASTA, plan.reference.fasta, f"{PLAN}: reference.fasta"),
            "genes": self._data(GENES, plan.reference.genes, f"{PLAN}: reference.genes"),
        }
        for source in self.plan["annotate"]:
            where = f"{PLAN}: source {source['name']}"
            source["vcf"] = self._data(source_name(source["name"]), source["vcf"], where)
        with collecting(self.problems):
            if with_samples:
                self._samples(typed_path(plan.samples), plan.subset)
        if plan.standing:
            self._standing(plan.standing)
        with collecting(self.problems):
            if plan.regions is not None:
                self._regions(plan.regions)
        with collecting(self.problems):
            if plan.call:
                self._call(plan.call)
        for index, entry in enumerate(plan.score):
            with collecting(self.problems):
                self._score(index, entry)
        self._analyses(plan)
        self._rank(plan)
        if plan.pgx:
            self._pgx(plan.pgx)
