import subprocess

import pytest

from seqwarrant.spec.policy import Policy
from tests.builders.project import seqwarrant


def init(lab, content):
    (lab.home / "given.pub").write_bytes(content)
    return seqwarrant(lab.home, "init", "other", "--approver", "ada=given.pub")


@pytest.mark.parametrize("form", ["PowerShell", "PuTTY"])
def test_a_public_key_is_read_as_windows_saves_it(lab, form):
    text = (lab.home / "ada.pub").read_text()
    if form == "PuTTY":
        text = subprocess.check_output(["ssh-keygen", "-e", "-f", lab.home / "ada.pub"], text=True)
    init(lab, text.replace("\n", "\r\n").encode("utf-16")).ok()
    made, first = (Policy.read(p / "config/policy.yaml") for p in (lab.home / "other", lab.root))
    assert made.approvers == first.approvers


def test_no_key_is_picked_from_two_or_from_a_wrapped_line(lab):
    ada, bob = ((lab.home / f"{name}.pub").read_bytes() for name in ("ada", "bob"))
    assert "holds several keys" in init(lab, ada + bob).text
    assert "line 2 holds no SSH public key" in init(lab, ada[:60] + b"\n" + ada[60:]).text
    assert not (lab.home / "other").exists()
