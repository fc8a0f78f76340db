import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    """Real inputs and reference outputs, which are other people's and not in the repository."""
    folder = Path(os.environ.get("SEQWARRANT_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: set SEQWARRANT_TEST_DATA")
    return folder


@pytest.fixture(scope="session", autouse=True)
def home():
    """Kept between runs, so that weights are fetched once, and apart from the user's own."""
    folder = ROOT / "build" / "test-home"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEQWARRANT_HOME", str(folder))
        patch.delenv("SEQWARRANT_SITE_POLICY", raising=False)
        yield folder
