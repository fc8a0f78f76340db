import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pysam
import pytest

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Call
from seqwarrant.steps.calling import deepvariant
from seqwarrant.steps.calling.call import gather
from seqwarrant.steps.calling.callset import records
from seqwarrant.steps.calling.reads import index
from tests.builders.project import until
from tests.builders.reads import genome, without_chr, write_fasta, write_reads

STAND_INS = Path(__file__).parents[2] / "stand_ins"
CONTIGS = genome(chr1=30_000, chrX=500, chrY=300, chrUn_1=24_000)


class Site:
    """A machine with no DeepVariant until a test installs one."""

    def __init__(self, folder, monkeypatch, replay):
        self.folder, self.bin, self.scratch = folder, folder / "bin", folder / "Zoë's $tmp"
        self.inputs = folder / "data" / 'a "b", c:d'
        for path in (self.bin, self.scratch, self.inputs):
            path.mkdir(parents=True)
        (self.bin / "python3").symlink_to(sys.executable)
        monkeypatch.setattr(tempfile, "tempdir", str(self.scratch))
        monkeypatch.delenv("BASH_FUNC_module%%", raising=False)
        for name, value in {
            "PATH": f"{self.bin}:{os.defpath}",
            "TMPDIR": self.scratch,
            "MODULESHOME": STAND_INS / "modules",
            "DEEPVARIANT_REPLAY": replay,
            "DEEPVARIANT_LOG": folder / "runs.jsonl",
        }.items():
            monkeypatch.setenv(name, str(value))
        self.reference = write_fasta(self.inputs / "ref.fa", CONTIGS)
        self.reads = write_reads(self.inputs / "S.reads", CONTIGS, step=500)

    def install(self, name="run_deepvariant", stand_in=None):
        (self.bin / name).symlink_to(STAND_INS / (stand_in or name))

    def arguments(self, **changes):
        index(reads=self.reads, reference=self.reference, out=self.folder / "index")
        return {
            **dict.fromkeys(["regions", "par", "sex", "image", "module", "conda"]),
            "reads": self.reads,
            "index": self.folder / "index",
            "reference": self.reference,
            "sample": "007",
            "platform": "wgs",
            "shard": 0,
            "shards": 1,
            "gpus": 0,
            "threads": 2,
            "vcf": self.folder / "0.vcf.gz",
            "gvcf": self.folder / "0.g.vcf.gz",
            **changes,
        }

    def call(self, **changes):
        deepvariant.call(**self.arguments(**changes))
        assert not list(self.scratch.iterdir())
        return self.last_run()

    def last_run(self):
        return json.loads((self.folder / "runs.jsonl").read_text().splitlines()[-1])

    def bed(self, text):
        (self.folder / "given.bed").write_text(text)
        return self.folder / "given.bed"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Replays no calls, so that it needs no outside data."""
    replay = tmp_path / "replay"
    replay.mkdir()
    header = b"##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tx\n"
    for kind in ("", ".g", ".empty"):
        (replay / f"deepvariant{kind}.vcf.gz").write_bytes(gzip.compress(header))
    return Site(tmp_path, monkeypatch, replay)


@pytest.mark.parametrize(("reads", "shards"), [("bam", 1), ("cram", 7), ("without chr", 2)])
def test_shards_together_give_deepvariants_own_records(site, data, monkeypatch, reads, shards):
    real = data / "na12878-hg19"
    monkeypatch.setenv("DEEPVARIANT_REPLAY", str(real))
    site.install()
    site.reference = site.folder / "hg19.fa"
    site.reference.write_bytes(gzip.decompress((real / "ref.fa.gz").read_bytes()))
    pysam.faidx(str(site.reference))
    site.reads = real / f"NA12878.{reads}"
    if reads == "without chr":
        site.reads = without_chr(real / "NA12878.bam", site.folder / "r.bam")
    # The first cut falls just before the call at 10,000,117.
    arguments = site.arguments(regions=site.bed("chr20\t9975116\t10025116\n"), shards=shards)
    parts = {kind: [site.folder / f"{n}.{kind}" for n in range(shards)] for kind in ("vcf", "gvcf")}
    for shard in range(shards):
        files = {kind: paths[shard] for kind, paths in parts.items()}
        deepvariant.call(**arguments | files | {"shard": shard})
    for kind, name in (("vcf", "deepvariant.vcf.gz"), ("gvcf", "deepvariant.g.vcf.gz")):
        gather(shards=parts[kind], reference=site.reference, out=site.folder / name)
        assert list(records(site.folder / name)) == list(records(real / name))
        with pysam.VariantFile(site.folder / name) as calls:
            assert next(calls.fetch("chr20", 10_000_116)).samples["007"]["AD"][:2] == (25, 30)


@pytest.mark.parametrize(("platform", "model"), [("wes", "WES"), ("ont", "ONT_R104")])
def test_the_platform_chooses_the_model(site, platform, model):
    site.install()
    run = site.call(platform=platform, sex="female")
    assert (run["flags"]["model_type"], run["flags"]["num_shards"]) == (model, 2)
    assert (run["flags"]["haploid_contigs"], run["par"]) == (None, None)
    assert run["environment"]["CUDA_VISIBLE_DEVICES"] == ""


def test_a_male_is_haploid_in_the_reads_own_spelling(site):
    site.install()
    site.reads = without_chr(site.reads, site.inputs / "r")
    run = site.call(sex="male", par=site.bed("chrX\t10\t90\n"))
    assert (run["flags"]["haploid_contigs"], run["par"]) == ("X,Y", [["X", 10, 90]])


def test_reads_that_lack_much_of_the_reference_are_called_where_they_can_be(site):
    site.install()
    site.reads = write_reads(site.inputs / "r", {"chr1": CONTIGS["chr1"]}, step=500)
    assert site.call()["regions"] == [["chr1", 0, 30_000]]


def test_a_shard_of_contigs_that_deepvariant_skips_is_valid(site):
    site.install()
    site.call(regions=site.bed("chrUn_1\t0\t24000\n"))
    assert list(pysam.VariantFile(site.folder / "0.vcf.gz").header.samples) == ["007"]


@pytest.mark.parametrize(("runtime", "gpus"), [("apptainer", 0), ("singularity", 1)])
def test_an_image_runs_with_its_inputs_bound(site, monkeypatch, capfd, runtime, gpus):
    site.install(runtime, "apptainer")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,3")
    monkeypatch.setenv("PYTHONPATH", "/host/packages")
    image = site.inputs / "deep variant.sif"
    image.write_text("image")
    assert deepvariant.program(Call(caller="deepvariant", image=str(image))) == image
    run = site.call(image=image, gpus=gpus)
    assert run["container"] == {"runtime": runtime, "nv": bool(gpus)}
    assert run["environment"]["CUDA_VISIBLE_DEVICES"] == ("2,3" if gpus else "")
    assert run["environment"]["PYTHONPATH"] is None
    assert site.inputs.name not in "".join(capfd.readouterr())


@pytest.mark.parametrize("loaded", [False, True])
def test_a_module_provides_the_program_and_its_settings(site, monkeypatch, loaded):
    if loaded:
        monkeypatch.setenv("PATH", str(STAND_INS), prepend=":")
    plan = Call(caller="deepvariant", module="deepvariant/1.10.0")
    assert deepvariant.program(plan) == STAND_INS / "run_deepvariant"
    assert site.call(module=plan.module)["environment"]["SITE_SETTING"] == "module"


def test_a_conda_environment_is_activated(site):
    conda = site.folder / "env $(false) 'x'"
    for folder in ("bin", "etc/conda/activate.d"):
        (conda / folder).mkdir(parents=True)
    (conda / "bin/run_deepvariant").symlink_to(STAND_INS / "run_deepvariant")
    (conda / "etc/conda/activate.d/a.sh").write_text("echo hello; export SITE_SETTING=conda")
    plan = Call(caller="deepvariant", conda=str(conda))
    assert deepvariant.program(plan) == conda / "bin/run_deepvariant"
    link = site.folder / "deepvariant.program"
    link.symlink_to(deepvariant.program(plan))
    for given in (conda, link):
        settings = site.call(conda=given)["environment"]
        assert (settings["CONDA_PREFIX"], settings["SITE_SETTING"]) == (str(conda), "conda")


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ({"image": "docker://google/deepvariant"}, "apptainer pull"),
        ({"module": "deepvariant/9"}, "unknown: deepvariant/9"),
        ({"module": "samtools"}, "puts no run_deepvariant on PATH"),
        ({"conda": "/"}, "has no bin/run_deepvariant"),
    ],
)
def test_the_program_on_path_never_stands_in_for_the_one_that_the_plan_names(site, way, message):
    site.install()
    with pytest.raises(UserError, match=message):
        deepvariant.program(Call(caller="deepvariant", **way))


def test_only_deepvariant_needs_a_program(site):
    assert deepvariant.program(Call(caller="bcftools")) is None
    with pytest.raises(UserError, match="no run_deepvariant is on PATH"):
        deepvariant.program(Call(caller="deepvariant"))


def test_a_failure_leaves_no_output_and_no_scratch(site, monkeypatch):
    site.install()
    monkeypatch.setenv("DEEPVARIANT_FAULT", "fail")
    with pytest.raises(UserError, match="exit status 1"):
        site.call()
    assert not [*site.folder.glob("*.vcf.gz"), *site.scratch.iterdir()]


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_sigterm_ends_the_workers_and_removes_scratch(site, monkeypatch):
    site.install()
    monkeypatch.setenv("DEEPVARIANT_FAULT", "hang")
    command = [sys.executable, "-m", "seqwarrant", "step", "steps.calling.deepvariant.call"]
    for name, value in site.arguments().items():
        command += [f"--{name}"] if value is None else [f"--{name}", str(value)]
    log = site.folder / "runs.jsonl"
    with subprocess.Popen(command) as job:
        until(lambda: job.poll() is not None or (log.exists() and log.stat().st_size))
        job.terminate()
    assert job.returncode == 143
    until(lambda: not running(site.last_run()["worker"]))  # Even a kill needs a turn on a core.
    assert not list(site.scratch.iterdir())
