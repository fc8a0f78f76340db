import json
from base64 import urlsafe_b64encode

from seqwarrant.runner.projects.launcher import snakemake

WIDE = """
from seqwarrant.runner.wiring.cohorts import shorten_records

onstart: shorten_records(workflow.persistence)

rule twins:
    input: expand("in{n}", n=range(101))
    output: expand("out{n}", n=range(101))
    shell: "touch {output}"

rule counts:
    input: "Snakefile"
    output: rules.twins.input
    shell: "touch {output}"
"""


def test_only_a_wide_jobs_records_leave_out_its_inputs(tmp_path):
    (tmp_path / "Snakefile").write_text(WIDE)
    assert snakemake(tmp_path, "--cores", "1").returncode == 0
    folder = tmp_path / ".snakemake/metadata"
    wide, narrow = (
        json.loads((folder / urlsafe_b64encode(name).decode()).read_text())
        for name in (b"out100", b"in100")
    )
    assert (wide["rule"], wide["input"], wide["input_checksums"]) == ("twins", None, {})
    assert narrow["input"] == ["Snakefile"]
