import subprocess

import pytest

from seqwarrant.governance.auditing.trust import read_trusted
from seqwarrant.spec.errors import UserError
from tests.conftest import ROOT

KEYS = ROOT / "tests/stored/keys"
ADA, BOB = (" ".join((KEYS / f"{n}.pub").read_text().split()[:2]) for n in ("ada", "bob"))
BLOCK = f"""---- BEGIN SSH2 PUBLIC KEY ----
Comment: "Ada \\
L"
{ADA[12:50]}
{ADA[50:]}
---- END SSH2 PUBLIC KEY ----
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{ADA} Ada L\n{BOB} Bob",
        f"# Ours\n\nAda L {ADA}\nBob {BOB}\n",
        f"{ADA} Ada L\n\ufeff{BOB} Bob",
        f"{BLOCK}{BOB} Bob",
    ],
)
def test_keys_are_read_however_they_were_saved(tmp_path, text, encoding):
    (tmp_path / "keys").write_text(text, encoding, newline="\r\n")
    assert read_trusted([tmp_path / "keys"]) == {ADA: "Ada L (keys)", BOB: "Bob (keys)"}


def test_a_folder_gives_its_public_keys_and_nothing_else(tmp_path):
    command = ["ssh-keygen", "-e", "-f", KEYS / "ada.pub"]
    (tmp_path / "ada.PUB").write_bytes(subprocess.check_output(command))
    (tmp_path / "bob.pub.txt").write_text(BOB)
    for other in ("._ada.pub", "export.zip"):
        (tmp_path / other).write_text("no key")
    assert read_trusted([tmp_path]).keys() == {ADA, BOB}
    assert len(read_trusted([tmp_path, KEYS / "cyd.pub"])) == 3
    with pytest.raises(UserError, match=r"holds no \.pub file"):
        read_trusted([KEYS.parent])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "holds no key"),
        (f"{BLOCK}bob", "line 7 holds no SSH public key"),
        (f"{ADA} ada{BOB}", "several keys"),
        (f"@revoked {ADA}", "limits its key with @revoked"),
        (f'ada valid-before="20200101" {ADA}', "limits its key with valid-before"),
        ("PuTTY-User-Key-File-3: ssh-ed25519", "private key"),
    ],
)
def test_what_is_no_plain_public_key_is_refused(tmp_path, text, says):
    (tmp_path / "keys").write_text(text)
    with pytest.raises(UserError, match=says):
        read_trusted([tmp_path / "keys"])
