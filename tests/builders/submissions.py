"""What the tests submit to a service, and how they know that its answers are right."""

import json

import polars as pl
import pysam
import pytest
import yaml

START, LENGTH = 1000, 300


def tools_file(lab):
    """A BLAST database of the lab's genome, and a tool that runs until `lab.home`/go exists."""
    go = lab.home / "go"
    script = f"echo waiting >&2; until [ -e {go} ]; do sleep 0.05; done; "
    script += f'! grep . {go} >&2 && echo "$1"'  # With anything in that file, it fails.
    wait = {
        "tool_id": "wait",
        "display_name": "Wait",
        "inputs_schema": {"type": "object", "properties": {}},
        "command": ["sh", "-c", script, "sh", json.dumps({"waited": True})],
        "resources": {"ram_gb": 0.1},
    }
    fixed = {"database": {"genome": str(lab / "data/genome.fa")}}
    (path := lab.home / "tools.yaml").write_text(yaml.safe_dump({"tools": [wait], "fixed": fixed}))
    return path


def servers_file(lab, *servers):
    (path := lab.home / "servers.yaml").write_text(yaml.safe_dump(list(servers)))
    return path


def search(lab):
    """The inputs of a search for a piece of the genome, and its best hit."""
    with pysam.FastxFile(str(lab / "data/genome.fa")) as records:
        first = next(records)
    inputs = {"sequence": f">q\n{first.sequence[START : START + LENGTH]}", "database": "genome"}
    place = {"subject": first.name, "subject_start": START + 1, "subject_end": START + LENGTH}
    return inputs, place | {"identity": 100}


def require_right_search_and_scores(service):
    """Both run at once. The scores must be those of the command, run by hand. Gives the ids."""
    lab, (inputs, best) = service.lab, search(service.lab)
    upload = service.http.post("/api/uploads", content=(lab / "data/B.vcf").read_bytes()).json()
    scoring = {"model": "ci-spliceai", "vcf": upload["upload_id"], "parameters": '{"distance": 50}'}
    runs = [
        service.submit("blastn", inputs, cpu=1, ram_gb=1),
        service.submit("score", scoring, ram_gb=2),
    ]
    files = ["-I", "data/B.vcf", "-O", "hand.tsv", "-R", "data/genome.fa", "-A", "data/genes.gtf"]
    lab.cli("score", "--model", "ci-spliceai", "-D", 50, *files).ok()
    found, scored = map(service.results, runs)
    assert best.items() <= found["hits"][0].items()
    by_hand = pl.read_csv(lab / "hand.tsv", separator="\t").filter(metric="score")["value"]
    assert [row["score"] for row in scored["scores"]] == pytest.approx(list(by_hand), abs=2e-6)
    assert by_hand.max() > 0.01
    return runs
