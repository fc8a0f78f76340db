"""A plan of samples, as its rules see it."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from seqwarrant.governance.plans import inputs
from seqwarrant.governance.plans.code import adapter_digest, module_digest
from seqwarrant.governance.plans.names import FASTA, GENES, site_model_name, weights_name
from seqwarrant.governance.privacy.pseudonyms import is_pseudonym
from seqwarrant.governance.project import COUNTS
from seqwarrant.governance.record.history import History
from seqwarrant.governance.signing.store import path_of
from seqwarrant.registry.cards import model_card
from seqwarrant.runner.frozen.scope import Scope
from seqwarrant.runner.frozen.segments import PREDICTIONS, SCORES, Segments
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.layout import Layout, Scorer
from seqwarrant.spec.literature import LITERATURE
from seqwarrant.spec.plan import Call, Gwas, Pgx, Plan, Saturate, Score, Source
from seqwarrant.spec.sheet import Sample
from seqwarrant.spec.twin import TWIN
from seqwarrant.spec.warrant import Warrant
from seqwarrant.storage.digests import Digests, of_value

# Of a card, beside its adapter and its weights.
_DECIDING = {"context", "settings", "strongest", "tasks", "tissues", "variant_classes"}

SNVS, PROXIES = "work/analyses/snvs/{region}.parquet", "work/analyses/proxies.parquet"
SATURATION = "results/scores/saturation/{region}.parquet"
GWAS = ("results/scores/gwas.parquet", "results/scores/gwas.tsv")
COMPARISON = ("results/scores/comparison.parquet", "results/scores/disagreements.parquet")
PGX, PGX_TABLE = "results/annotations/pgx/{sample}.json", "results/annotations/pgx.tsv"


class FrozenPlan(Scope):
    @property
    def rules(self) -> list[str]:
        first = ["inputs", "call", "cohort", "identity", *["pgx"] * bool(self.pgx)]
        last = ["report"] if self.pilot else ["report", "twins"]
        return [*first, "annotate", "score", "analyses", "literature", *last]

    def models_of(self, command: str, params: dict[str, str]) -> list[ModelCard]:
        return [model_card(params["model"])] if command == "score" else []

    def find_segments(self, history: History, digest: Digests) -> None:
        for name, shards in self.estimate.score_shards.items():
            self.segments[name] = Segments.find(history, digest, name, self.setup(name), shards)

    @property
    def kept(self) -> list[str]:
        return [
            path
            for name in self.scores
            for pattern in (SCORES, PREDICTIONS)
            for path in self.segment_files(pattern, name, current=False)
        ]

    @property
    def sample_names(self) -> list[str]:
        return list(self.samples)

    @cached_property
    def _plan(self) -> Plan:
        return Plan.model_validate(self.covers.plan)

    @cached_property
    def samples(self) -> dict[str, Sample]:
        return {row["sample"]: Sample.model_validate(row) for row in self.covers.samples}

    @cached_property
    def cohort(self) -> dict[str, Sample]:
        """The samples that are joined."""
        return {name: self.samples[name] for name in self.pilot or self.samples}

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {source.name: source for source in self._plan.annotate}

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {entry.name: entry for entry in self._plan.score}

    @cached_property
    def cards(self) -> dict[str, ModelCard]:
        return {name: model_card(entry.model) for name, entry in self.scores.items()}

    @cached_property
    def saturations(self) -> dict[str, Saturate]:
        return {entry.name: entry for entry in self._plan.saturate}

    @property
    def gwas(self) -> Gwas | None:
        return self._plan.gwas

    @property
    def compared(self) -> str:
        """The layout of the scores to compare, if any."""
        rank = self._plan.rank
        scores = tuple(Scorer.of(name, self.cards[name], rank) for name in self._plan.compare)
        return Layout(scores=scores).model_dump_json() if scores else ""

    def extra_alleles(self, score: str) -> list[str]:
        """What the analyses want scored, beside the cohort's alleles."""
        regions = [name for name, entry in self.saturations.items() if entry.score == score]
        return [SNVS.format(region=n) for n in regions] + [PROXIES] * (
            score in self._plan.gwas_scores
        )

    @property
    def analyses(self) -> list[str]:
        maps = [SATURATION.format(region=name) for name in self.saturations]
        return [*maps, *GWAS * bool(self.gwas), *COMPARISON * bool(self.compared)]

    @property
    def pgx(self) -> Pgx | None:
        return self._plan.pgx

    @property
    def pgx_files(self) -> list[str]:
        return [PGX.format(sample=name) for name in self.cohort] if self.pgx else []

    @property
    def searches(self) -> str:
        return self._plan.literature.model_dump_json() if self._plan.literature else ""

    @property
    def literature_files(self) -> list[str]:
        return [LITERATURE] if self._plan.literature else []

    @property
    def call(self) -> Call:
        return self._plan.call or Call(caller="bcftools")

    def is_pseudonymised(self, sample: str) -> bool:
        """Then its date is moved too, and its VCF's free text is left behind."""
        return is_pseudonym(sample)

    def _caller(self, sample: str) -> str | None:
        return self.samples[sample].reads and self.call.caller

    def called_by(self, caller: str | None) -> list[str]:
        """The samples that a caller calls; with None, those that come as a VCF."""
        return [name for name in self.samples if self._caller(name) == caller]

    @property
    def called_as_male(self) -> list[str]:
        return [name for name, s in self.cohort.items() if s.reads and s.sex == "male"]

    @property
    def people(self) -> list[int]:
        """A number for each sample. Those of one subject share it."""
        first: dict[str | int, int] = {}
        return [first.setdefault(s.subject or n, n) for n, s in enumerate(self.cohort.values())]

    @property
    def dated(self) -> list[str]:
        """Only these can be compared with another sample, in this run or a later one."""
        return [name for name, s in self.samples.items() if s.subject and s.date]

    @property
    def twin_files(self) -> list[str]:
        return [TWIN.format(sample=name) for name in self.samples]

    def fullest_calls(self, sample: str) -> str:
        """Its gVCF, where its caller writes one."""
        return f"results/calls/{sample}{'.g' * (self._caller(sample) == 'deepvariant')}.vcf.gz"

    def _gvcfs(self, samples: Iterable[str]) -> list[str]:
        return [self.fullest_calls(n) for n in samples if self._caller(n) == "deepvariant"]

    @property
    def _tables(self) -> list[str]:
        pgx = [PGX_TABLE] * bool(self.pgx)
        return ["results/summary.html", "results/variants.tsv", *self.analyses, *pgx]

    @property
    def targets(self) -> list[str]:
        return [*self._tables, *self.twin_files, *self._gvcfs(self.samples)]

    @property
    def goals(self) -> list[str]:
        """A pilot makes no twin: one travels alone, and would pass for the whole plan's."""
        return [*self._tables, *self._gvcfs(self.cohort)] if self.pilot else self.targets

    @property
    def reach(self) -> list[str]:
        """The samples that a pilot leaves out keep their own results."""
        others = [name for name in self.samples if name not in self.cohort]
        own = [COUNTS, PGX] if self.pgx else [COUNTS]
        files = [pattern.format(sample=name) for name in others for pattern in own]
        return [*self.goals, *files, *self._gvcfs(others)]

    def weights(self, score: str) -> str | list[str]:
        return self.input(weights_name(self.scores[score].model))

    def site_model(self, score: str) -> str | list[str]:
        """An input of each job that runs a site's adapter, so that the gate sees an edit."""
        return self.input(site_model_name(self.scores[score].model))

    @property
    def large_inputs(self) -> list[str]:
        return [
            str(inputs.link(name, bound).relative_to(inputs.LINKS))
            for name, bound in self.covers.inputs.items()
            if bound.sampled
        ]

    def fields(self, source: str) -> str:
        return ",".join(self.sources[source].fields)

    def parameters(self, score: str) -> str:
        return json.dumps(self.scores[score].parameters, sort_keys=True)

    def frequencies(self, score: str) -> list[str]:
        """The columns by which a score is narrowed."""
        narrowed = self.scores[score].only.max_frequency is not None
        return list(self._plan.frequency_columns) if narrowed else []

    def frequency_sources(self, score: str) -> list[str]:
        wanted = set(self.frequencies(score))
        return [name for name, source in self.sources.items() if wanted & set(source.columns)]

    def setup(self, score: str) -> str:
        """Stands for all that decides an allele's score."""
        entry, modules = self.scores[score], ("seqwarrant.cli.score", "seqwarrant.steps.prepare")
        card, bound = self.cards[score], self.covers.inputs
        code = [*map(module_digest, modules), adapter_digest(card)]
        names = (weights_name(card.name), site_model_name(card.name), FASTA, GENES)
        files = [bound[name].sha256 for name in names if name in bound]
        deciding = card.model_dump(mode="json", include=_DECIDING)
        return of_value([entry.model, entry.parameters, deciding, code, files])[:12]

    def segment_files(self, pattern: str, score: str, current: bool = True) -> list[str]:
        names = self.segments[score].earlier + self.segments[score].current * current
        return [pattern.format(score=score, segment=name) for name in names]

    @property
    def layout(self) -> str:
        scorers = (Scorer.of(name, card, self._plan.rank) for name, card in self.cards.items())
        layout = Layout(sources=tuple(self.sources), scores=tuple(scorers), rank=self._plan.rank)
        return layout.model_dump_json()

    @property
    def warrant_file(self) -> str:
        return str(path_of(Warrant, self.warrant)) if self.warrant else ""

    def threads(self, wanted: int) -> int:
        return min(wanted, self.budget.threads)

    def memory(self, mb: float) -> Callable[..., int]:
        return _doubling(mb, self.budget.mem_mb)

    def minutes(self, minutes: float) -> Callable[..., int]:
        return _doubling(minutes, self.budget.runtime)


def _doubling(first: float, most: int) -> Callable[..., int]:
    """A job that was killed for memory or time gets twice as much, as far as the budget goes."""

    def amount(wildcards: Any, attempt: int) -> int:
        return min(round(first * (1 << (attempt - 1))), most)

    return amount
