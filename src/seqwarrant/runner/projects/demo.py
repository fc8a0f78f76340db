"""The demo's project: synthetic data, and a plan for it."""

from pathlib import Path

from seqwarrant.genome.synthetic import simulate
from seqwarrant.governance.project import PLAN, SHEET, Project
from seqwarrant.governance.signing.ssh import new_key
from seqwarrant.runner.projects.scaffold import create
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Person

KEY = Path("demo-key")
MODEL = "ci-spliceai"
_PLAN = f"""\
purpose: Find planted variants in two synthetic genomes (demo data, from no real person)
data_class: public
samples: config/samples.tsv
reference:
  fasta: data/genome.fa
  genes: data/genes.gtf
call:
  caller: bcftools
annotate:
  - {{name: population, vcf: data/population.vcf.gz, fields: [ID, AF]}}
score:
  - {{model: {MODEL}}}
"""
_SHEET = "sample\treads\tsex\tplatform\nA\tdata/A.bam\tfemale\twgs\nB\tdata/B.bam\tmale\twgs\n"


def demo_project(folder: Path) -> Project:
    """Not yet approved. Its one approver's key is KEY, inside it."""
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Remove it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    project = create(folder, [Person(name="demo", key=new_key(folder / KEY).read_text())], [])
    simulate(folder)
    (folder / PLAN).write_text(_PLAN)
    (folder / SHEET).write_text(_SHEET)
    return project
