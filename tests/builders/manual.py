"""The manual's pages, and a reader who types their commands."""

import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.builders.project import Outcome, seqwarrant

ROOT = Path(__file__).parents[2]
_FILES = [ROOT / "config/README.md", *ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
PAGES = {str(path.relative_to(ROOT)): path.read_text() for path in sorted(_FILES)}
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)


def blocks(page):
    """Each fenced block's language and text."""
    return _FENCE.findall(PAGES[page])


def prose(page):
    return _FENCE.sub("", PAGES[page])


def commands(page):
    """Each on one line, without its comment or cron's schedule."""
    return [
        line.split(maxsplit=5)[5] if language == "cron" else line.partition("  #")[0].strip()
        for language, text in blocks(page)
        if language in ("sh", "cron")
        for line in re.sub(r"\\\n\s*", "", text).splitlines()
    ]


def pipeline(command):
    """The words of each program that a command line starts."""
    programs = [[]]
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for word in lexer:
        if set(word) <= set(lexer.punctuation_chars):
            programs.append([])
        elif programs[-1] or not re.match(r"\w+=", word):
            programs[-1].append(word)
    return list(filter(None, programs))


class _Terminal(io.StringIO):
    def isatty(self):
        return True


class Reader:
    """Types a page's commands in order, and answers yes when asked.

    `names` turns the page's examples into the test's own files and values. A command that starts
    like one of `skipped` is passed over.
    """

    def __init__(self, page, folder, names, skipped, monkeypatch):
        self.left = [command for command in commands(page) if not command.startswith(skipped)]
        self.folder, self.names, self._patch = folder, names, monkeypatch
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def take(self):
        example = re.compile("|".join(map(re.escape, self.names)))
        return example.sub(lambda found: str(self.names[found[0]]), self.left.pop(0))

    def through(self, start):
        """Up to the next command that starts so, whose outcome is returned."""
        while not self.left[0].startswith(start):
            self._run(self.take())
        return self._run(self.take())

    def finish(self):
        return [self._run(self.take()) for _ in range(len(self.left))]

    def _run(self, command):
        programs = pipeline(command)
        if len(programs) > 1 or programs[0][0] not in ("cd", "export", "seqwarrant"):
            return self._shell(command)
        program, *words = self._shell(rf"printf '%s\0' {command}").stdout.split("\0")[:-1]
        if program == "cd":
            self.folder = (self.folder / words[0]).resolve()
        elif program == "export":
            self._patch.setenv(*words[0].split("=", 1))
        else:
            self._patch.setattr("sys.stdin", _Terminal("y\n"))
            return seqwarrant(self.folder, *words).ok()
        return None

    def _shell(self, command):
        bash = ["bash", "-o", "pipefail", "-c", command]
        done = subprocess.run(bash, cwd=self.folder, capture_output=True, text=True, timeout=900)
        return Outcome(done.returncode, done.stdout + done.stderr, done.stdout).ok()
