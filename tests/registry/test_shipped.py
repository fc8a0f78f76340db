"""What must hold for every card that ships."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from seqwarrant.registry.cards import card_files, environment_file, model_cards
from seqwarrant.registry.routing import TASKS, Need, Question, route
from tests.builders.project import seqwarrant

CARDS = [card for card in model_cards() if not card.folder]
each_card = pytest.mark.parametrize("card", CARDS, ids=lambda card: card.name)

PLAN_ALL = """
import sys

for heavy in ("torch", "numba", "transformers", "h5py", "grpc", "pandas"):
    sys.modules[heavy] = None
from pathlib import Path

import polars as pl

from seqwarrant.genome.alleles import SCHEMA
from seqwarrant.genome.genes import read_genes
from seqwarrant.genome.reference import Reference
from seqwarrant.models.adapter import adapter_for
from seqwarrant.registry.cards import model_cards

genome = Reference(Path("data/genome.fa"))
genes = read_genes(Path("data/genes.gtf"), genome)
chrom, pos = genes["chrom"][0], genes["start"][0] + 50
ref = genome.fetch(chrom, pos - 1, pos)
alleles = pl.DataFrame([(chrom, pos, ref, "AC"[ref == "A"], pos)], SCHEMA, orient="row")
for card in model_cards():
    given = {"tissue": next(iter(card.tissues))} if card.tissue_required else {}
    if len(adapter_for(card, card.resolve(given, "test"), genes).plan(alleles)["cost"]):
        print(card.name)
"""


def test_every_adapter_plans_its_work_without_heavy_libraries(lab):
    command = [sys.executable, "-c", PLAN_ALL]
    done = subprocess.run(command, cwd=lab.root, capture_output=True, text=True)
    assert done.stdout.split() == [card.name for card in model_cards()], done.stderr


@each_card
def test_routing_reaches_it_by_name_and_by_each_task_and_tissue(card):
    for task in card.tasks:
        for tissue in card.tissues or [None]:
            chosen = route(Need(model=card.name, task=task, tissue=tissue), {})
            assert (chosen.card, chosen.parameters.get("tissue")) == (card, tissue)
            resolved = card.resolve(chosen.parameters, "plan")
            assert task != "embedding" or resolved["embeddings"]
            found = route(Need(task=task, tissue=tissue), {})
            if isinstance(found, Question):
                assert card.name in found.choices
            elif found.card != card:
                assert card.name in re.findall(r"[\w-]+", found.why)  # Among the others.


@each_card
def test_it_has_its_environment_its_page_and_a_file_of_its_name(card, tmp_path):
    assert environment_file(card).is_file()
    assert f"name: {card.name}\n" in card_files(card)[0].read_text()
    assert f"`{card.name}`" in (Path(__file__).parents[2] / "docs/models.md").read_text()
    assert seqwarrant(tmp_path, "models", "show", card.name, "--json").json["name"] == card.name
    assert "Not for" in seqwarrant(tmp_path, "models", "show", card.name).ok().text


@pytest.mark.parametrize("task", TASKS)
def test_a_task_has_one_default_at_most(task):
    assert sum(task in card.default_for for card in CARDS) <= 1


def test_a_need_for_tracks_has_them_saved():
    card = next(card for card in CARDS if "tracks" in card.parameters)
    need = Need(model=card.name, output="tracks", tissue=next(iter(card.tissues), None))
    assert route(need, {}).parameters["tracks"] is True
