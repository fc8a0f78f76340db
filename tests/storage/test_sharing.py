import os
import stat
import struct

import pytest

from seqwarrant.storage import sharing
from tests.builders.project import seqwarrant


@pytest.fixture(params=[0o077, 0o022])
def umask(request):
    before = os.umask(request.param)
    yield request.param
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    ("folder", "file", "expected"),
    [
        (0o755, 0o644, 0o755),
        (0o755, 0o640, 0o750),
        (0o750, 0o644, 0o750),
        (0o755, 0o600, 0o700),
        (0o700, 0o644, 0o700),
    ],
)
def test_a_store_is_for_those_who_can_read_its_source(
    lab, monkeypatch, umask, folder, file, expected
):
    monkeypatch.setenv("SEQWARRANT_HOME", str(home := lab.home / "home"))
    lab.root.chmod(0o755)
    (lab / "data").chmod(folder)
    (lab / "data/population.vcf.gz").chmod(file)
    source = "p=data/population.vcf.gz:AF"
    lab.cli("annotate", "-I", "data/A.vcf", "-O", "out.vcf", "--source", source).ok()
    (place,) = (home / "stores").iterdir()
    assert (mode(home), mode(home / "stores"), mode(place)) == (0o777 & ~umask, 0o755, expected)
    assert {mode(path) for path in place.rglob("*")} == {0o755, 0o644}


def test_a_source_that_is_opened_to_one_colleague_is_not_opened_to_the_group(tmp_path):
    (source := tmp_path / "sites.vcf").touch(0o600)
    # As `setfacl -m u:1234:r` writes it: owner, named user, group, mask and others.
    rules = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *rule) for rule in rules)
    try:
        os.setxattr(source, "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("This file system has no ACLs.")
    sharing.make_as_private_as(source, tmp_path / "store")
    assert (mode(source), mode(tmp_path / "store")) == (0o640, 0o700)


@pytest.mark.parametrize("folder", [0o2770, 0o2750, 0o770])
def test_only_a_groups_own_folder_makes_a_project_the_groups(lab, umask, folder):
    (project := lab.home / "study").mkdir()
    project.chmod(folder)
    seqwarrant(lab.home, "init", project, "--approver", "ada=ada.pub").ok()
    assert {bool(mode(path) & stat.S_IWGRP) for path in project.rglob("*")} == {folder == 0o2770}
    assert mode(project / "audit/ledger.jsonl") & 0o007 == 0o006 & ~umask


@pytest.mark.parametrize("inside", [False, True])
def test_an_export_is_the_groups_only_in_the_groups_folder(finished, umask, inside):
    finished.root.chmod(0o2770)
    out = (finished.root if inside else finished.home) / "out.zip"
    finished.cli("export", out).ok()
    assert mode(out) == 0o666 & ~umask | 0o060 * inside


def test_publishing_keeps_what_the_group_may_do(tmp_path):
    tmp_path.chmod(0o2770)
    sharing.publish(tmp_path)
    assert mode(tmp_path) == 0o2775
