"""The drop folder's commands, after as many finished runs as the study has samples."""

import os
import shutil

import yaml

from benchmarks import synthetic
from benchmarks.audit import facts
from benchmarks.study import Study, plan
from seqwarrant.governance.privacy.pseudonyms import Pseudonyms
from seqwarrant.governance.project import RUNS, Project
from seqwarrant.spec.sheet import Sample

_VARIANTS = 2000  # Enough to fill a fingerprint.


def watch(study: Study) -> None:
    root = study.lab.home / "facility"
    study.do("init", root, "--approver", "ada=ada.pub", cwd=study.lab.home)
    template = plan(study) | {"annotate": [], "score": [], "compare": []}
    template["standing"] = {"folder": "drop", "runs": study.samples + 1}
    (root / "config/config.yaml").write_text(yaml.safe_dump(template))
    (drop := root / "drop").mkdir()
    study.do("approve", "--standing", "--key", study.lab.home / "ada", "--yes", cwd=root)
    synthetic.write_calls(first := drop / "first.vcf.gz", study.fasta, _VARIANTS, _VARIANTS)
    study.do("watch", "--once", "--settle", "0", cwd=root)
    (done,) = (root / RUNS).glob("S-*")
    _repeat(Project(root), Project(done), study.samples - 1)
    for number in range(1, study.samples):
        shutil.copy(first, drop / f"{number}.vcf.gz")
    study.do("watch", "--once", "--settle", "0", cwd=root)

    study.time("watch --once", note="with nothing new", cwd=root)
    synthetic.write_calls(drop / "last.vcf.gz", study.fasta, _VARIANTS + 1, _VARIANTS + 1)
    study.time("watch --once", "--settle", "0", note="running one sample", cwd=root)
    study.time("watch --list", cwd=root)
    study.time("twin", done.name, note="of a dropped sample", cwd=root)
    study.time("whois", done.name, cwd=root)


def _repeat(parent: Project, child: Project, times: int) -> None:
    """Copies of a finished run, with their entries and pseudonyms. Real ones would take hours."""
    own = [entry for entry in parent.ledger.entries() if entry.get("path") == child.name]
    events, pseudonyms = [], Pseudonyms(parent)
    unread = shutil.ignore_patterns("work", "logs", ".snakemake")
    for number in range(times):
        name = RUNS / pseudonyms.of_sample(Sample(sample=f"copy{number}", vcf="-")).sample
        shutil.copytree(child.root, parent.root / name, ignore=unread, copy_function=os.link)
        events += [{**facts(entry), "path": str(name), "outputs": {}} for entry in own]
    parent.ledger.extend(events)
