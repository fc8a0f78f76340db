"""A small project, and the commands that a person would type in it."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import polars as pl
import yaml

from seqwarrant.cli.main import main
from seqwarrant.genome.synthetic import simulate
from seqwarrant.governance.signing.ssh import new_key
from tests.builders import head

PLAN = {
    "purpose": "A test",
    "data_class": "research",
    "samples": "config/samples.tsv",
    "reference": {"fasta": "data/genome.fa", "genes": "data/genes.gtf"},
    "annotate": [{"name": "pop", "vcf": "data/population.vcf.gz", "fields": ["ID", "AF"]}],
}


@dataclass
class Outcome:
    code: int
    text: str
    stdout: str = ""

    def ok(self):
        assert self.code == 0, self.text
        return self

    @property
    def json(self):
        return json.loads(self.stdout)


def seqwarrant(folder, *arguments):
    """In this process, which saves a start-up."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    argv = ["seqwarrant", *map(str, arguments)]
    with chdir(folder), patch("sys.argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            code = stop.code
    return Outcome(code, out.getvalue() + err.getvalue(), out.getvalue())


@dataclass
class Lab:
    """A project in `home`/project, and the keys of ada, bob and eve. Only ada may approve."""

    home: Path

    @classmethod
    def new(cls, home):
        lab = cls(home)
        for name in ("ada", "bob", "eve"):
            new_key(home / name)
        seqwarrant(home, "init", "project", "--approver", "ada=ada.pub").ok()
        planted = simulate(lab.root)
        for sample in "AB":
            lab.write_vcf(sample, [site for site in planted if sample in site.carriers])
        lab.sheet("A", "B")
        (lab / "config/config.yaml").write_text(yaml.safe_dump(PLAN))
        return lab

    @property
    def root(self):
        return self.home / "project"

    def __truediv__(self, path):
        return self.root / path

    def copy(self, home):
        shutil.copytree(self.home, home, symlinks=True, dirs_exist_ok=True)
        return Lab(home)

    def write_vcf(self, sample, sites):
        rows = (f"{s.chrom}\t{s.pos}\t.\t{s.ref}\t{s.alt}\t50\tPASS\t.\tGT\t0/1\n" for s in sites)
        (self / f"data/{sample}.vcf").write_text(
            '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="GT">\n'
            f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{sample}\n" + "".join(rows)
        )

    def sheet(self, *samples):
        rows = "".join(f"{sample}\tdata/{sample}.vcf\n" for sample in samples)
        (self / "config/samples.tsv").write_text(f"sample\tvcf\n{rows}")

    def _update(self, name, changes):
        path = self / f"config/{name}.yaml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | changes))

    def plan(self, **changes):
        self._update("config", changes)

    def policy(self, **changes):
        self._update("policy", changes)

    def append(self, path, text):
        (self / path).write_text((self / path).read_text() + text)

    def replace(self, path, old, new):
        text = (self / path).read_text()
        assert old in text
        (self / path).write_text(text.replace(old, new, 1))

    def people(self, *names):
        return [{"name": name, "key": (self.home / f"{name}.pub").read_text()} for name in names]

    def cli(self, *arguments):
        return seqwarrant(self.root, *arguments)

    def approve(self, who="ada"):
        return self.cli("approve", "--key", self.home / who, "--yes")

    def request(self, who):
        return self.cli("request", "--key", self.home / who, "--json")

    def start(self, *arguments, env=None):
        """Snakemake, in a new interpreter and in the background."""
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *map(str, arguments)],
            cwd=self.root,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def snakemake(self, *arguments, cores=2, env=None):
        """With `env` in a new interpreter, since Python reads some variables only as it starts."""
        arguments = [*arguments, *(["--cores", cores] if cores else [])]
        if env:
            return ended(self.start(*arguments, env=env))
        return Outcome(*head.run(self.root, list(map(str, arguments))))

    @contextmanager
    def holding(self, step="", env=os.environ):
        """The `env` for a run whose jobs, or those of one step, wait until the block has ended."""
        (script := self.home / "hold.sh").write_text(
            f"[[ $BASH_EXECUTION_STRING != *'tee logs/{step}'* ]] ||\n"
            'while [ -e "$BASH_ENV" ]; do sleep 0.02; done\n'
        )
        try:
            yield env | {"BASH_ENV": str(script)}
        finally:
            script.unlink()

    def ledger(self, event=None):
        lines = (self / "audit/ledger.jsonl").read_text().split("\n")[:-1]
        return [e for e in map(json.loads, lines) if event in (None, e["event"])]

    def wait_for(self, event, **facts):
        return until(lambda: [e for e in self.ledger(event) if facts.items() <= e.items()])[0]

    def ran(self):
        """The jobs of the last run."""
        start = self.ledger("started")[-1]["seq"]
        jobs = (job for job in self.ledger("submitted") if job["seq"] > start)
        return {" ".join([job["step"], *job["wildcards"].values()]) for job in jobs}

    def results(self):
        files = (path for path in (self / "results").rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}

    def variants(self):
        return pl.read_parquet(self / "results/variants.parquet", glob=False)

    def refuses(self, *arguments, reason, says="", **options):
        """A refusal starts no job, deletes nothing, says what to do, and is in the ledger."""
        before, results = len(self.ledger()), self.results()
        outcome = self.snakemake(*arguments, **options)
        assert outcome.code != 0
        assert says in outcome.text, outcome.text
        assert "Traceback" not in outcome.text
        (entry,) = self.ledger()[before:]
        assert entry["event"] == "refused"
        assert reason in entry["reason"]
        assert self.results() == results


def until(found):
    """What it gives, once that is anything."""
    for _ in range(6000):
        if result := found():
            return result
        time.sleep(0.02)
    raise AssertionError("It never came.")


def ended(process):
    text, _ = process.communicate(timeout=head.PATIENCE)
    return Outcome(process.returncode, text)
