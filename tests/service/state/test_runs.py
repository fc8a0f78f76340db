from concurrent.futures import ThreadPoolExecutor

import pytest

from seqwarrant.governance.project import Project
from seqwarrant.registry.servers import server_cards
from seqwarrant.service.state.runs import KeyReused, RunStore
from seqwarrant.spec.tools import ToolRun


def test_a_key_gives_one_run_however_many_send_it_at_once(lab):
    runs, (local, _) = RunStore(Project(lab.root)), server_cards()
    run = ToolRun(tool_id="score", resources={"cpu": 2})
    with ThreadPoolExecutor(8) as pool:
        (run_id,) = set(
            pool.map(lambda _: runs.accept("ada", run, {}, run.resources, local, "k"), range(8))
        )
    assert runs.get(run_id).request.resources.model_fields_set == {"cpu"}
    assert runs.accept("bob", run, {}, run.resources, local, "k") != run_id
    with pytest.raises(KeyReused):
        runs.accept("ada", ToolRun(tool_id="pgx"), {}, run.resources, local, "k")
    assert runs.folder.stat().st_mode & 0o077 == 0
