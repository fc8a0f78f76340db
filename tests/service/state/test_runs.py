import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


@pytest.fixture
def queue(lab):
    """A store, and a way to put one run in it for each letter of its owners."""
    runs, run = RunStore(Project(lab.root)), ToolRun(tool_id="score")

    def submit(owners, server=0, uploads=()):
        card = server_cards()[server]
        return [runs.accept(owner, run, dict(uploads), run.resources, card) for owner in owners]

    return runs, submit


def begin_next(runs):
    (run,) = runs.next_in_line()
    assert runs.begin(run.run_id)
    return run.run_id


def test_people_take_turns_and_each_one_s_runs_keep_their_order(queue):
    runs, submit = queue
    ids, order = submit("aaaabbc"), []
    while runs.next_in_line():
        runs.end(run_id := begin_next(runs), "COMPLETED")
        order.append(ids.index(run_id))
    assert order == [0, 4, 6, 1, 5, 2, 3]


def test_a_free_place_goes_to_whoever_has_the_fewest_runs_going(queue):
    runs, submit = queue
    submit("aaaa")
    begin_next(runs), begin_next(runs)
    later = submit("bb")
    assert [begin_next(runs), begin_next(runs)] == later


def test_each_server_has_a_line_of_its_own(queue):
    runs, submit = queue
    here, there = submit("aa"), submit("ab", server=1)
    assert {run.run_id for run in runs.next_in_line()} == {here[0], there[0]}


def test_an_upload_is_needed_until_its_run_ends(queue):
    runs, submit = queue
    (run_id,) = submit("a", uploads={"u1": "file"})
    assert ([run.run_id for run in runs.needing("u1")], runs.needing("u2")) == ([run_id], [])
    runs.cancel(run_id)
    assert not runs.needing("u1")


def test_a_thread_that_ends_leaves_no_file_open(lab, request):
    """The server's pool drops its idle threads, and a server may not collect garbage for days."""
    runs, counts = RunStore(Project(lab.root)), []
    gc.disable()
    request.addfinalizer(gc.enable)
    for _ in range(20):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(runs.get, "absent").result() is None
        counts.append(len([*Path("/dev/fd").iterdir()]))
    assert counts[-1] <= counts[0]
