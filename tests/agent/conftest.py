import subprocess

import pytest


@pytest.fixture
def starts(monkeypatch):
    """The Snakemake commands that got past the launcher's check."""
    started, popen = [], subprocess.Popen

    def start(command, **options):
        return started.append(command) if "snakemake" in command else popen(command, **options)

    monkeypatch.setattr(subprocess, "Popen", start)
    return started
