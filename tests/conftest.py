import compileall
import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

pytest.register_assert_rewrite("tests.builders")

from tests.builders.project import Lab, ended  # noqa: E402
from tests.builders.weights import ci_spliceai, esm2, openspliceai, pangolin, spliceai  # noqa: E402, F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


def pytest_configure():
    """As installing a wheel does. Under PYTHONDONTWRITEBYTECODE, each job would compile it anew."""
    for source in ("src", "agent"):
        compileall.compile_dir(ROOT / source, quiet=1)


@pytest.fixture(scope="session")
def data_if_any():
    """Real inputs and reference outputs, which are other people's and not in the repository."""
    folder = Path(os.environ.get("SEQWARRANT_TEST_DATA", ROOT.parent / "shared" / "data"))
    return folder if folder.is_dir() else None


@pytest.fixture(scope="session")
def data(data_if_any):
    return data_if_any or pytest.skip("no reference data: set SEQWARRANT_TEST_DATA")


@pytest.fixture(scope="session", autouse=True)
def home():
    """Kept between runs, so that weights are fetched once, and apart from the user's own."""
    folder = ROOT / "build" / "test-home"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEQWARRANT_HOME", str(folder))
        patch.delenv("SEQWARRANT_SITE_POLICY", raising=False)
        yield folder


@pytest.fixture(scope="session", autouse=True)
def _same_examples():
    """Hypothesis also draws the constants of every module that an earlier test has imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


def built_once(tmp_path_factory, name, build):
    """One project for all workers: the first that asks builds it, and the others wait."""
    own = tmp_path_factory.getbasetemp()
    mark = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / f"{name}.path"
    with FileLock(mark.with_suffix(".lock")):
        if not mark.exists():
            mark.write_text(str(build(tmp_path_factory.mktemp(name)).home))
    return Lab(Path(mark.read_text()))


@pytest.fixture(scope="session")
def _new_lab(tmp_path_factory, home):
    return built_once(tmp_path_factory, "new", Lab.new)


@pytest.fixture(scope="session")
def _finished_lab(tmp_path_factory, _new_lab):
    def build(folder):
        lab = _new_lab.copy(folder)
        lab.approve().ok()
        # A new interpreter: later runs must reuse its results under another hash seed.
        ended(lab.start("--cores", 2)).ok()
        return lab

    return built_once(tmp_path_factory, "finished", build)


@pytest.fixture(autouse=True)
def _usual_umask():
    """Commands run in this process, and one in a group's project widens it."""
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def lab(tmp_path, _new_lab):
    """A project with two VCF samples and one source, not yet approved."""
    return _new_lab.copy(tmp_path)


@pytest.fixture
def finished(tmp_path, _finished_lab):
    """The same, approved and run, and then copied to another place."""
    return _finished_lab.copy(tmp_path)
