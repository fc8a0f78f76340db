import pytest

from seqwarrant.governance.project import Project
from seqwarrant.registry.servers import cores, server_cards
from seqwarrant.registry.tools import tool_cards
from seqwarrant.service.tools.placement import place
from seqwarrant.service.tools.project import service_project
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.tools import ToolRun
from tests.builders.submissions import servers_file

FAR = {"adapter_type": "http", "url": "https://tools.example.org", "token_variable": "FAR"}


def cards(lab, **servers):
    listed = ({"server_id": k, "adapter_type": "local"} | card for k, card in servers.items())
    return server_cards(servers_file(lab, *listed))


def offering(tool_id, *features):
    return {"capabilities": {"tools": [{"tool_id": tool_id, "features": list(features)}]}}


def test_the_defaults_are_this_machine_and_then_slurm():
    local, slurm = server_cards()
    assert (local.resources.cpu, slurm.adapter_type) == (cores(), "slurm")


def test_a_run_goes_to_the_first_server_that_fits_or_each_gives_its_reasons(lab):
    service = service_project(Project(lab.root), None)
    card = tool_cards()["score"].model_copy(update={"requirements": ("avx",)})
    run = ToolRun(tool_id="score", inputs={"vcf": "u1"}, resources={"cpu": 1})
    able = offering("score", "avx")
    *unfit, fit = cards(
        lab,
        a=offering("blastn", "avx"),
        b={},
        c=able | {"resources": {"ram_gb": 3}},  # The card's default is 4.
        d=able | {"storage": {"max_input_gb": "1e-9"}},
        e=able | {"policies": {"data_classes": ["public"]}},
        f=offering("*", "avx") | {"resources": {"ram_gb": 4}},
    )
    uploads = {"u1": lab / "data/A.vcf"}
    assert place(run, card, [*unfit, fit], service, uploads).server == fit
    assert [problem.code for problem in place(run, card, unfit, service, uploads).problems] == [
        "tool_not_offered",
        "missing_feature",
        "insufficient_resources",
        "insufficient_storage",
        "policy_denied",
    ]


def test_nothing_goes_to_another_service_under_the_default_policy(lab, monkeypatch):
    monkeypatch.delenv("FAR", raising=False)
    service = service_project(Project(lab.root), None)
    run = ToolRun(tool_id="score", inputs={"vcf": str(lab / "data/A.vcf")})
    placed = place(run, tool_cards()["score"], cards(lab, far=FAR), service, {})
    said = " ".join(problem.message for problem in placed.problems)
    assert placed.server is None
    for reason in ("variable FAR", "upload vcf", "research data leave", "forbids the network"):
        assert reason in said


@pytest.mark.parametrize(
    ("card", "says"),
    [
        (FAR | {"url": "http://tools.example.org"}, "https://"),
        (FAR | {"url": "https://ada:x@tools.example.org"}, "token_variable"),
        ({"adapter_type": "profile"}, "needs profile"),
        ({"profile": "slurm"}, "no use for profile"),
    ],
)
def test_a_faulty_card_is_refused_with_the_fix(lab, card, says):
    with pytest.raises(UserError, match=f"servers.yaml.*{says}"):
        cards(lab, one=card)
