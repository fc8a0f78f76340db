import os

import pytest

from seqwarrant.storage.locations import cache, pass_cache_on


@pytest.fixture
def no_home(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    monkeypatch.setenv("HOME", "/dev/null/absent")  # Not even root can make it.


def test_with_no_home_a_project_keeps_the_index_of_its_reference(lab, no_home):
    lab.approve().ok()
    assert list(lab.root.glob("work/cache/seqwarrant/references/*.fai"))


def test_with_no_home_a_job_gives_its_programs_the_projects_cache(lab, monkeypatch, no_home):
    monkeypatch.chdir(lab.root)
    pass_cache_on()
    assert os.environ["XDG_CACHE_HOME"] == str(lab / "work/cache")


def test_with_no_home_and_no_project_the_cache_is_a_private_folder(tmp_path, monkeypatch, no_home):
    monkeypatch.chdir(tmp_path)
    assert cache().stat().st_mode & 0o777 == 0o700
    assert list(tmp_path.iterdir()) == []
