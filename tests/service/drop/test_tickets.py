"""What becomes of a sample that fails, is held, or outlives its warrant."""

import time

from seqwarrant.governance.project import Project
from seqwarrant.service.drop import child_runs, tickets, watcher
from seqwarrant.service.drop.tickets import Ticket, Tickets
from seqwarrant.spec.sheet import Sample
from tests.builders.drop import drop, listed, once, sign


def test_a_failure_backs_off_is_set_aside_and_can_be_retried(lab, heads, monkeypatch):
    heads.codes += [137, 1, 1, 1]
    drop(lab, "a.vcf")
    assert (once(lab).code, len(heads.started)) == (4, 2)  # A kill costs no wait.
    assert (once(lab).code, len(heads.started)) == (0, 2)
    real = time.time
    for tries, later in ((3, child_runs.BACK_OFF[0]), (4, sum(child_runs.BACK_OFF)), (4, 10**6)):
        monkeypatch.setattr(time, "time", lambda later=later: real() + later)
        once(lab)
        assert len(heads.started) == tries
    row = listed(lab)["a.vcf"]
    assert (row["state"], "Snakemake failed" in row["reason"]) == ("set aside", True)
    assert "goes by 'nobody'" in once(lab, "--retry", "nobody").text
    assert "waiting" in lab.cli("watch", "--retry", row["sample"]).ok().text
    assert once(lab).ok().json["ended"][0]["state"] == "done"
    assert len(lab.ledger("filled")) == 1


def test_what_the_warrant_does_not_cover_waits_for_a_person(lab, heads):
    (lab / "drop/a.vcf").write_text((lab / "data/A.vcf").read_text().replace("chr", "scaffold"))
    drop(lab, "b.vcf", "B")
    assert once(lab).code == 4
    assert once(lab).ok().json["left"][0]["state"] == "held"
    assert (len(heads.started), len(lab.ledger("refused"))) == (1, 1)
    assert "not the folder that was signed" in once(lab, "data").text
    assert "no profile 'slrum'" in once(lab, "--profile", "slrum").text


def test_a_dismissed_sample_is_left_alone_until_it_is_retried_by_name(lab, heads):
    (lab / "drop/a.vcf").write_text((lab / "data/A.vcf").read_text().replace("chr", "scaffold"))
    assert once(lab).code == 4
    assert lab.cli("watch", "--dismiss", "a.vcf", "--json").ok().json == []
    sign(lab, runs=5)  # A held one would now be tried again.
    assert once(lab).ok().json["left"] == []
    assert listed(lab)["a.vcf"]["state"] == "dismissed"
    assert "goes by 'all'" in lab.cli("watch", "--retry", "all").text
    assert once(lab, "--retry", "a.vcf").code == 4
    assert [row["state"] for row in lab.cli("watch", "--list", "--json").json] == ["held"]


def test_a_lapsed_warrant_exits_3_and_a_new_one_lets_the_rest_go_on(lab, heads):
    sign(lab, runs=1)
    drop(lab, "a.vcf")
    drop(lab, "b.vcf", "B")
    outcome = once(lab)
    assert (outcome.code, len(outcome.json["ended"]), len(outcome.json["left"])) == (3, 1, 1)
    sign(lab, runs=2)
    heads.codes.append(1)
    watcher.Watcher(Project(lab.root), print, None, None, 4, settle=0).step()
    lab.cli("revoke").ok()
    assert lab.cli("watch").code == 3
    assert [ticket.failures for ticket in Tickets(Project(lab.root)).all()] == [0]
    sign(lab, runs=3)
    assert not once(lab).ok().json["left"]
    assert heads.started[1] == heads.started[2]


def test_the_watcher_may_put_a_ticket_away_in_the_midst_of_its_dismissal(lab, monkeypatch):
    store, write = Tickets(Project(lab.root)), tickets.write_bytes
    sample = Sample(sample="a", vcf="a.vcf")
    store.put(Ticket(key="k", file="a.vcf", sample=sample, arrived=0, state="held"))

    def overtaken(path, content):
        write(path, content)
        monkeypatch.setattr(tickets, "write_bytes", write)
        store.put(*store.all())

    monkeypatch.setattr(tickets, "write_bytes", overtaken)
    store.dismiss("a")
    assert (store.all(), store.get("k").state) == ([], "dismissed")
