"""A new project's files, from the templates in config/."""

import csv
import io
import json
import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from seqwarrant.governance.project import PLAN, POLICY, SHEET, Project
from seqwarrant.governance.signing.policies import founded
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.policy import Endpoint, Person, Policy
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.storage.locations import BUNDLED
from seqwarrant.storage.sharing import write_for_group

_TEMPLATES = BUNDLED / "config"
_README = Path("config/README.md")
_SAMPLE_FILE = re.compile(
    r"(?P<name>[^.].*?)(\.g)?\.(?:(?P<reads>bam|cram)|b?[bv]cf(\.b?gz)?)", re.I
)
_SNAKEFILE = """\
from seqwarrant.runner import SNAKEFILE

workflow.include(SNAKEFILE, overwrite_default_target=True)
"""


def _people(key: str, people: list[Person]) -> str:
    rows = (
        f"\n  - name: {json.dumps(p.name, ensure_ascii=False)}\n    key: {p.key}" for p in people
    )
    return f"{key}:" + ("".join(rows) or " []")


def _sheet(folder: Path, project: Path) -> str:
    """A row for each BAM, CRAM and VCF under the folder, named after its file."""
    rows = []
    for path in sorted(folder.absolute().rglob("*")):
        if (match := _SAMPLE_FILE.fullmatch(path.name)) and path.is_file():
            name = re.sub(r"[^A-Za-z0-9._-]+", "_", match["name"]).lstrip("._-")
            inside = path.is_relative_to(project.absolute())
            shown = os.path.relpath(path, project) if inside else str(path)
            rows.append([name, *((shown, "") if match["reads"] else ("", shown)), "", ""])
    if not rows:
        raise UserError(f"{folder} holds no BAM, CRAM or VCF file. FASTQ must be aligned first.")
    seen: Counter[str] = Counter()
    for row in rows:
        seen[name := row[0].lower()] += 1
        row[0] += f"_{seen[name]}" * (seen[name] > 1)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def create(
    folder: Path,
    approvers: list[Person],
    requesters: list[Person],
    samples: Path | None = None,
    slurm: dict[str, str | None] | None = None,
    endpoint: Endpoint | None = None,
) -> Project:
    """`slurm` holds the account, partition and gpu_partition, where they are known."""
    files = {
        Path("config", name): (_TEMPLATES / name).read_text()
        for name in (PLAN.name, POLICY.name, SHEET.name, _README.name)
    }
    manual = f"]({quote(str(BUNDLED))}/docs/"  # The copy's links lead to the installed manual.
    files[_README] = files[_README].replace("](../docs/", manual)
    files[Path("Snakefile")] = _SNAKEFILE
    files[POLICY] = (
        files[POLICY]
        .replace("approvers: []", _people("approvers", approvers))
        .replace("requesters: []", _people("requesters", requesters))
    )
    if endpoint:
        listed = json.dumps(endpoint.model_dump(exclude_none=True))
        files[POLICY] = files[POLICY].replace("endpoints: []", f"endpoints:\n  - {listed}")
    if samples:
        files[SHEET] += _sheet(samples, folder)
    # Snakemake looks for --profile NAME in ./NAME, and reads profiles/default unasked.
    for template in (_TEMPLATES / "profiles").iterdir():
        text = template.read_text()
        for key, value in (slurm or {}).items():
            if value:
                setting = f"slurm_{key.removeprefix('gpu_')}"
                text = text.replace(
                    f"# {setting}: {key.upper()}", f"{setting}: {json.dumps(value)}"
                )
        place = Path("profiles/default" if template.stem == "default" else template.stem)
        files[place / "config.yaml"] = text
    if taken := [
        str(folder / path) for path in (*files, Path("audit")) if (folder / path).exists()
    ]:
        raise UserError(f"{taken[0]} exists already. Choose a folder that holds no project.")
    write_for_group(folder)
    for path, text in files.items():
        write_bytes(folder / path, text.encode())
    founded(project := Project(folder), Policy.read(folder / POLICY))
    return project
