"""A drop folder, and the commands that watch it."""

import shutil


def sign(lab, **terms):
    (lab / "drop").mkdir(exist_ok=True)
    lab.plan(standing={"folder": "drop", **terms})
    lab.cli("approve", "--standing", "--key", lab.home / "ada", "--yes").ok()


def drop(lab, name, source="A"):
    shutil.copy(lab / f"data/{source}.vcf", lab / "drop" / name)


def once(lab, *arguments, settle=0):
    return lab.cli("watch", "--once", "--json", "--settle", settle, *arguments)


def listed(lab):
    return {row["file"]: row for row in lab.cli("watch", "--list", "--json").ok().json}
