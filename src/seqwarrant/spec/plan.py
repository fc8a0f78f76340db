"""The plan: config/config.yaml."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import ConfigDict, Field, PositiveFloat, field_validator, model_validator

from seqwarrant.spec.documents import Count, Frozen, Name
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.literature import Searches
from seqwarrant.spec.regions import Region, parse_region

DataClass = Literal["public", "research", "proprietary", "patient"]
DATA_CLASSES: tuple[DataClass, ...] = get_args(DataClass)  # From the least guarded to the most.
Impact = Literal["high", "moderate", "low", "modifier"]
Text = Annotated[str, Field(min_length=1, max_length=4000)]
InfoKey = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.+-]*$")]
SCORE_COLUMNS = ("score", "status", "gene")  # In the joined table, after the score's name.
MAX_SATURATED_BASES = 10_000
_ANALYSES = ("gwas", "comparison", "disagreements", "saturation")  # They lie beside the scores.


class ReferenceFiles(Frozen):
    fasta: Text
    genes: Text


class Call(Frozen):
    """With none of `image`, `module` and `conda`, DeepVariant is the `run_deepvariant` on PATH."""

    caller: Literal["deepvariant", "bcftools"]
    image: Text | None = None
    module: Annotated[str, Field(pattern=r"^\w[\w./+-]*$")] | None = None
    conda: Text | None = None
    par: Text | None = None  # Pseudoautosomal regions, as BED. GRCh37's and GRCh38's are built in.

    @model_validator(mode="after")
    def _one_way_to_run(self) -> Self:
        given = [key for key in ("image", "module", "conda") if getattr(self, key)]
        if given and self.caller != "deepvariant":
            raise ValueError(f"{given[0]} is for DeepVariant; remove it or change the caller")
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")
        return self


class Source(Frozen):
    """A sites VCF. `ID` is its ID column; every other field is an INFO key."""

    name: Name
    vcf: Text
    fields: tuple[InfoKey, ...] = Field(min_length=1, max_length=1000)

    @property
    def columns(self) -> list[str]:
        return [f"{self.name}_{field}" for field in self.fields]


class Only(Frozen):
    """Narrows what a model scores. An allele with no known frequency is kept."""

    max_frequency: float | None = Field(default=None, ge=0, le=1)
    consequences: tuple[str, ...] | None = Field(default=None, min_length=1)
    genes: tuple[str, ...] | None = Field(default=None, min_length=1)  # Symbols or identifiers.

    @field_validator("consequences", "genes")
    @classmethod
    def _as_a_set(cls, values: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return values and tuple(sorted(set(values)))


class Score(Frozen):
    """Every other key is a parameter, which the model's card checks."""

    model_config = ConfigDict(extra="allow")

    model: Name
    name: Name
    only: Only = Field(default_factory=Only)

    @model_validator(mode="before")
    @classmethod
    def _named_after_the_model(cls, data: Any) -> Any:
        return (
            {"name": data["model"], **data} if isinstance(data, dict) and "model" in data else data
        )

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @property
    def embeds(self) -> bool:
        return self.parameters.get("embeddings") is True


class Saturate(Frozen):
    """Every SNV of a region, scored by one of the plan's scores."""

    name: Name
    score: Name
    region: Text

    @property
    def span(self) -> Region:
        return parse_region(self.region)

    @field_validator("region")
    @classmethod
    def _a_short_stretch(cls, text: str) -> str:
        try:
            region = parse_region(text)
        except UserError:
            raise ValueError(f"{text!r} is not like chr20:1000-1100, counted from 1") from None
        if region.end - region.start > MAX_SATURATED_BASES:
            raise ValueError(
                f"{text} is too long; give at most {MAX_SATURATED_BASES:,} bases, "
                "as in chr20:1000-1100"
            )
        return str(region)


class Gwas(Frozen):
    """Lead variants, and their proxies in a panel of genotypes."""

    leads: Text
    panel: Text
    r2: float = Field(default=0.8, gt=0, le=1)  # The least for a proxy.
    window: int = Field(default=500_000, ge=0, le=5_000_000)  # Bases on each side of a lead.
    scores: tuple[Name, ...] | None = Field(default=None, min_length=1)  # Default: all.


class Pgx(Frozen):
    """Star alleles of each sample, and what CPIC's tables say of them."""

    definitions: Text  # A folder, as is the next.
    recommendations: Text | None = None
    genes: tuple[InfoKey, ...] | None = Field(default=None, min_length=1)  # Default: all.
    absent: Literal["missing", "reference"] = "missing"  # A position that a sample's VCF lacks.
    min_depth: Count = 10  # For a genotype from reads.

    @field_validator("genes")
    @classmethod
    def _as_a_set(cls, genes: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return genes and tuple(sorted({gene.upper() for gene in genes}))


class Rank(Frozen):
    """Rows sort by each key of `by` in turn, then by position.

    flagged: an impact in `impacts`, or a score that reaches its threshold, comes first.
    rarity: the highest of `frequencies`, rising; an allele that no source holds comes first.
    impact: high to modifier. NAME_score: that model's score, strongest first.
    """

    by: tuple[str, ...] = ("flagged", "rarity", "impact")
    impacts: tuple[Impact, ...] = ("high",)
    thresholds: dict[str, float] = Field(default_factory=dict)  # By name. Default: the card's.
    frequencies: tuple[str, ...] | None = None  # Columns. Default: every source's AF.


class Terms(Frozen):
    """What every standing warrant states."""

    entry_points: tuple[str, ...]
    runs: Count = 1000  # In all, as is the next.
    cpu_hours: PositiveFloat = 1000


class Standing(Terms):
    """Makes the plan a template. Its open field is one sample, from a file in `folder`."""

    folder: Text
    entry_points: tuple[Literal["watch"], ...] = Field(default=("watch",), min_length=1)


class Plan(Frozen):
    format: int = Field(default=1, ge=1, le=1)
    purpose: Text
    data_class: DataClass
    samples: Text = "config/samples.tsv"
    subset: tuple[Text, ...] | None = Field(default=None, min_length=1)  # Of the sheet's samples.
    reference: ReferenceFiles
    regions: tuple[Text, ...] | Text | None = None
    call: Call | None = None
    annotate: tuple[Source, ...] = Field(default=(), max_length=100)
    score: tuple[Score, ...] = Field(default=(), max_length=100)
    saturate: tuple[Saturate, ...] = Field(default=(), max_length=1000)
    gwas: Gwas | None = None
    compare: tuple[Name, ...] = ()
    pgx: Pgx | None = None
    literature: Searches | None = None
    rank: Rank = Field(default_factory=Rank)
    standing: Standing | None = None

    @property
    def gwas_scores(self) -> list[str]:
        return list(self.gwas.scores or (entry.name for entry in self.score)) if self.gwas else []

    @property
    def source_columns(self) -> list[str]:
        return [column for source in self.annotate for column in source.columns]

    @property
    def frequency_columns(self) -> Sequence[str]:
        """An allele's frequency is the highest of these."""
        default = [f"{source.name}_AF" for source in self.annotate if "AF" in source.fields]
        return default if self.rank.frequencies is None else self.rank.frequencies

    @model_validator(mode="after")
    def _narrowing_has_frequencies(self) -> Self:
        for entry in self.score:
            if entry.only.max_frequency is not None and not self.frequency_columns:
                raise ValueError(
                    f"{entry.name} has a max_frequency, but no source gives a frequency; "
                    "annotate with a field AF, or name the columns in rank.frequencies"
                )
        return self

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        names = [source.name for source in self.annotate] + [entry.name for entry in self.score]
        columns = self.source_columns + [
            f"{entry.name}_{suffix}" for entry in self.score for suffix in SCORE_COLUMNS
        ]
        for kind, values in (("name", names), ("column", columns)):
            for value, count in Counter(value.lower() for value in values).items():
                if count > 1:
                    raise ValueError(f"the {kind} {value} is used twice; give each its own `name`")
        return self

    @model_validator(mode="after")
    def _rank_names_what_exists(self) -> Self:
        scores = [entry.name for entry in self.score]
        keys = ["flagged", "rarity", "impact", *(f"{name}_score" for name in scores)]
        for key, given, known in (
            ("by", self.rank.by, keys),
            ("thresholds", self.rank.thresholds, scores),
            ("frequencies", self.rank.frequencies or (), self.source_columns),
        ):
            if unknown := [value for value in given if value not in known]:
                choices = ", ".join(known) or "none"
                raise ValueError(f"rank.{key} names {unknown[0]}; the plan offers: {choices}")
        return self

    @model_validator(mode="after")
    def _analyses_name_scores(self) -> Self:
        scores = [entry.name for entry in self.score]
        for key, given in (
            ("saturate", [entry.score for entry in self.saturate]),
            ("gwas.scores", self.gwas_scores),
            ("compare", self.compare),
        ):
            if unknown := [name for name in given if name not in scores]:
                choices = ", ".join(scores) or "none"
                raise ValueError(f"{key} names {unknown[0]}; the plan's scores are: {choices}")
        for key, given in (
            ("saturate", [entry.name for entry in self.saturate]),
            ("gwas.scores", self.gwas_scores),
            ("compare", self.compare),
        ):
            if len({name.lower() for name in given}) < len(given):
                raise ValueError(f"{key} has one name twice; give each once")
        if self.gwas and not scores:
            raise ValueError("gwas has nothing to rank by; add a model under `score`")
        if len(self.compare) == 1:
            raise ValueError("compare needs two or more of the plan's scores")
        if taken := [name for name in scores if name.lower() in _ANALYSES]:
            raise ValueError(f"{taken[0]} names an analysis; give that score another `name`")
        return self
