"""Saved results. A file is read only while it is exactly what the ledger recorded."""

from functools import cached_property
from pathlib import Path

import polars as pl

from seqwarrant.governance.privacy.pseudonyms import Pseudonyms
from seqwarrant.governance.project import RUNS, Project
from seqwarrant.governance.signing.store import recorded
from seqwarrant.registry.cards import model_card
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.layout import Scorer
from seqwarrant.spec.plan import Plan, Score
from seqwarrant.spec.warrant import Warrant
from seqwarrant.views.words import pilot_caution

VARIANTS, DICTIONARY = "results/variants.parquet", "results/dictionary.tsv"
GENES = "work/reference/genes.parquet"


def how_to_make(project: Project) -> str:
    """What to do about a result that no job has made."""
    if project.history.complete is False:
        return (
            "Only a part of the plan has run: any calls and counts are in results/calls/. "
            "Run `snakemake` with no target or pilot for the rest, or see `seqwarrant status`."
        )
    if project.history.children:
        return f"Each child run has its own results: change to its folder in {RUNS}/."
    return "Approve the plan and run it to its end; `seqwarrant status` says where it stands."


def vouched(project: Project, path: str | Path) -> Path:
    """`path` starts at the project's folder."""
    file, made = project.root / path, project.history.digest(str(path))
    if made is None:
        raise UserError(f"{path} has not been made under a warrant. {how_to_make(project)}")
    if not file.is_file():
        raise UserError(
            f"{path} was made, but is gone. In a project, run `snakemake` again. "
            "An export holds results only if it was made with --with-results."
        )
    digest = project.digests(file)
    project.digests.save()
    if digest != made:
        raise UserError(f"{path} changed after it was made. Run the plan again to restore it.")
    return file


class Saved:
    """The joined table, with the plan that made it, which need not be today's."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.table = pl.scan_parquet(vouched(project, VARIANTS), glob=False)
        sha256 = project.history.made[VARIANTS]["warrant"]
        self.plan = Plan.parse(recorded(project, Warrant, sha256).covers.plan, "the signed plan")

    @property
    def samples(self) -> list[str]:
        """The last run's, since a table of any others is set aside as a run starts."""
        return self.project.history.pilot or self.project.history.samples

    def sample(self, name: str) -> str:
        """As the results have it, which for a patient is the pseudonym."""
        named = (name, Pseudonyms(self.project).known(name))
        if found := next((each for each in self.samples if each in named), None):
            return found
        names = ", ".join(self.samples[:20])
        raise UserError(f"The results hold no sample {name!r}. They hold: {names}.")

    @property
    def caution(self) -> str | None:
        return pilot_caution(len(self.samples), len(self.project.history.samples))

    @property
    def dictionary(self) -> pl.DataFrame:
        file = vouched(self.project, DICTIONARY)
        return pl.read_csv(file, separator="\t", infer_schema=False, glob=False)

    @property
    def layers(self) -> dict[str, str]:
        """Each column's evidence layer."""
        return dict(self.dictionary.select("column", "layer").iter_rows())

    @cached_property
    def genes(self) -> pl.DataFrame | None:
        """The ones that the results were made with, while the working files last."""
        if not (self.project.root / GENES).exists() or GENES not in self.project.history.made:
            return None
        return pl.read_parquet(vouched(self.project, GENES), glob=False)

    def analysis(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(vouched(self.project, f"results/scores/{name}.parquet"), glob=False)

    def score(self, name: str) -> Score:
        """By its name, else by its model where the plan runs that once."""
        for key in ("name", "model"):
            found = [e for e in self.plan.score if getattr(e, key).lower() == name.lower()]
            if len(found) == 1:
                return found[0]
        names = ", ".join(entry.name for entry in self.plan.score) or "none"
        raise UserError(f"No one saved score is named {name!r}. The saved scores are: {names}.")

    def scorer(self, entry: Score) -> Scorer:
        return Scorer.of(entry.name, model_card(entry.model), self.plan.rank)

    def predictions(self, entry: Score) -> list[Path]:
        """The raw output behind a score: each segment that was gathered into it has its own."""
        made = self.project.history.made
        gathered = made.get(f"results/scores/{entry.name}.parquet", {}).get("inputs", ())
        return [
            vouched(self.project, path)
            for segment in gathered
            for path in made.get(segment, {}).get("outputs", ())
            if path.startswith("results/predictions/")
        ]
