"""Running a card's command. It is a list of arguments, and no shell reads it."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from itertools import product
from pathlib import Path

from seqwarrant.spec.errors import UserError
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.tool_plan import Filled
from seqwarrant.spec.tools import BLANK, OURSELVES, RESULT, Command, ToolCard, arguments
from seqwarrant.storage import digests
from seqwarrant.storage.locations import PACKAGE

Values = Mapping[str, list[str]]


def expand(command: Command, values: Values) -> Iterator[str]:
    """A part comes once for each value of its blanks. A value is never searched for blanks."""
    for part in command:
        group = list(arguments((part,)))
        blanks = list(dict.fromkeys(map("".join, BLANK.findall(" ".join(group)))))
        for chosen in product(*(values.get(blank, []) for blank in blanks)):
            known = dict(zip(blanks, chosen, strict=True))
            for argument in group:
                filled = BLANK.sub(lambda found: known[found[0][1:-1]], argument)  # noqa: B023
                if filled or not argument.endswith("?}"):
                    yield filled


def _execute(
    command: Command,
    values: Values,
    programs: Mapping[str, Path],
    folder: Path,
    printed: Path | None,
    seconds: int,
) -> None:
    name, *rest = expand(command, values)
    ours = [sys.executable, "-I" if sys.flags.isolated else "-P", str(PACKAGE / "__main__.py")]
    rest = [str(programs.get(word, word)) if word.startswith("./") else word for word in rest]
    # What the command starts in its turn is what was approved, whatever this node's PATH says.
    path = [str(place.parent) for known, place in programs.items() if "/" not in known]
    with printed.open("wb") if printed else nullcontext() as out:
        process = subprocess.Popen(
            [*(ours if name == OURSELVES else [str(programs[name])]), *rest],
            cwd=folder,
            env=os.environ | {"PATH": os.pathsep.join([*path, *os.get_exec_path()])},
            stdin=subprocess.DEVNULL,
            stdout=out,
        )
    try:
        code = process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise UserError(f"{name} ran out of time. Ask for more resources.minutes.") from None
    finally:
        process.terminate()  # First, so that it can end what it started.
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        process.kill()
    if code:
        raise UserError(f"{name} ended with status {code}. Its own words are above.")


def run(*, plan: Path, inputs: list[Path], out: Path, built: Path, threads: int) -> None:
    """`plan` is the frozen one, and `built` keeps what is built from fixed inputs."""
    covers = json.loads(plan.read_bytes())["covers"]
    filled = Filled.model_validate(covers["samples"][0])
    card = ToolCard.model_validate(covers["plan"]["tools"][filled.tool_id])
    links = {link.name: link.absolute() for link in inputs}
    programs = {name: links[bound].readlink() for name, bound in filled.programs.items()}
    asked, seconds = filled.resources.budgeted, filled.resources.minutes * 60
    values = {"threads": [str(threads)], "mem_mb": [str(asked["mem_mb"])]}
    values |= {"device": ["cuda" if asked["gpu"] else "cpu"], **filled.values}
    values |= {key: [str(links[name])] for key, name in filled.files.items()}
    values |= {key: links[name].read_text().split() for key, name in filled.words.items()}
    for key, name in filled.builds.items():
        build = card.fixed[key].build
        made_from = [covers["inputs"][n]["sha256"] for n in (name, *filled.programs.values())]
        code = covers["workflow"] if build[0] == OURSELVES else None
        folder = built.resolve() / digests.of_value([build, made_from, code])[:24]
        folder.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("a") as lock:  # Other runs wait, and then reuse it.
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (done := folder.with_suffix(".done")).exists():
                shutil.rmtree(folder)
                folder.mkdir()
                places = {"source": [str(links[name])], "out": [str(folder)]}
                _execute(build, values | places, programs, folder, None, seconds)
                done.touch()
        values[key] = [str(folder)]

    with tempfile.TemporaryDirectory(dir="work", prefix="tool.") as made:
        scratch = Path(made).absolute()
        values["result"] = [str(result := scratch / RESULT)]
        writes = any("{result}" in argument for argument in arguments(card.command))
        printed = scratch / card.stdout if card.stdout else None if writes else result
        _execute(card.command, values, programs, scratch, printed, seconds)
        if card.stdout and not writes:
            result.write_text("{}")
        for name in (RESULT, *card.outputs):
            if (scratch / name).is_symlink() or not (scratch / name).is_file():
                raise UserError(f"{card.tool_id} left no file {name}. Correct its card's command.")
        read_json(result)
        out.mkdir(exist_ok=True)
        for name in (RESULT, *card.outputs):
            shutil.move(scratch / name, out / name)
