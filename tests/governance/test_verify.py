import pytest


def test_a_copied_project_verifies(finished):
    verdict = finished.cli("verify", "--json").ok().json
    assert (verdict["warrants"], verdict["results"]) == (1, len(finished.results()))


@pytest.mark.parametrize(
    ("path", "old", "new", "fault"),
    [
        ("results/variants.tsv", "missense", "nonsense", "variants.tsv changed after it was made"),
        ("audit/ledger.jsonl", "completed", "Completed", "was altered"),
    ],
)
def test_an_edit_is_named(finished, path, old, new, fault):
    finished.replace(path, old, new)
    outcome = finished.cli("verify")
    assert outcome.code == 1
    assert fault in outcome.text


def test_what_is_made_by_hand_has_no_warrant(finished):
    (finished / "results/mine.vcf").write_text("")
    assert finished.cli("verify", "--json").json["faults"] == [
        "results/mine.vcf has no warrant: no recorded job made it."
    ]


def test_the_record_names_no_file_of_the_users(finished):
    records = [*(finished / "audit").rglob("*.json*"), *(finished / "logs").rglob("*.log")]
    assert len(records) > 10
    for record in records:
        assert "data/" not in record.read_text()
        assert "pytest-" not in record.read_text()
