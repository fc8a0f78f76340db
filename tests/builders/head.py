"""Snakemake's own command line, in a process forked from one that has imported its libraries.

Those imports are most of what a refusal or a short run costs. The environment, the folder, the
Snakefile and the jobs are each run's own.
"""

import gc
import multiprocessing
import os
import signal
import sys

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        "snakemake.cli",
        "snakemake.report.html_reporter",
        "snakemake_executor_plugin_slurm",
        "smart_open",
        "seqwarrant.runner.wiring.hooks",
    ]
)
PATIENCE = 900  # Seconds.


def run(folder, arguments):
    """Its exit code, and all that it and its jobs printed."""
    heard, said = _forks.Pipe(duplex=False)
    process = _forks.Process(target=_head, args=(folder, arguments, dict(os.environ), said))
    process.start()
    said.close()
    with heard, open(heard.fileno(), closefd=False) as stream:
        text = stream.read()
    process.join()
    return process.exitcode, text


def _head(folder, arguments, environment, said):
    from snakemake.cli import main

    gc.freeze()  # Or its first pass copies every page of the parent.
    signal.alarm(PATIENCE)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(said.fileno(), stream.fileno())
    sys.argv[:] = ["snakemake", *arguments]
    main()
