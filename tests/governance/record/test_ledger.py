import subprocess
import sys
import time

import pytest

from seqwarrant.governance.record.ledger import Ledger
from seqwarrant.spec.errors import UserError


@pytest.fixture
def path(tmp_path):
    ledger = Ledger(tmp_path / "ledger.jsonl")
    for number in range(4):
        ledger.append("note", number=number)
    return ledger.path


def test_any_changed_byte_breaks_the_chain(path):
    content = path.read_bytes()
    for at in range(len(content) - 1):
        path.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        assert Ledger(path).read()[1], at


@pytest.mark.parametrize("order", [(1, 2, 3), (0, 2, 3), (0, 2, 1, 3), (0, 1, 1, 2, 3)])
def test_dropped_and_reordered_lines_break_the_chain(path, order):
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[index] for index in order))
    with pytest.raises(UserError, match="does not follow"):
        Ledger(path).entries()


def test_a_torn_last_line_is_set_aside_and_recorded(path):
    path.write_bytes(path.read_bytes() + b'{"format":1,"se')
    assert Ledger(path).append("note")["event"] == "note"
    assert [entry["event"] for entry in Ledger(path).entries()[4:]] == ["torn", "note"]
    assert [file.read_bytes() for file in (path.parent / "torn").iterdir()] == [b'{"format":1,"se']


def test_writers_at_once_lose_nothing(path):
    script = (
        "import sys, pathlib; from seqwarrant.governance.record.ledger import Ledger\n"
        "ledger = Ledger(pathlib.Path(sys.argv[1]))\n"
        "for _ in range(50): ledger.append('note')"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, path]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert [entry["seq"] for entry in Ledger(path).entries()] == list(range(1, 155))


def test_a_writer_killed_at_any_moment_loses_nothing_that_it_was_told_is_written(path):
    script = (
        "import sys, pathlib; from seqwarrant.governance.record.ledger import Ledger\n"
        "ledger = Ledger(pathlib.Path(sys.argv[1]))\n"
        "while True: print(ledger.append('note', text='x' * 200_000)['hash'], flush=True)"
    )
    told = set()
    for pause in (0, 0.001, 0.003, 0.007):
        writer = subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE)
        told.add(writer.stdout.readline().strip())
        time.sleep(pause)
        writer.kill()
        told |= {line for line in writer.communicate()[0].split() if len(line) == 64}
    Ledger(path).append("note")
    assert told <= {entry["hash"].encode() for entry in Ledger(path).entries()}
