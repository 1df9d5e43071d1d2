import os
import subprocess
from pathlib import Path

import pytest

from studies import Balls

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("LIMN_CLI", ROOT / "build/bin/limn-cli")).resolve()


@pytest.fixture(scope="session")
def cli(program):
    def run(*words, status=0, warns=""):
        done = subprocess.run([program, *map(str, words)], capture_output=True, text=True)
        assert done.returncode == status and warns in done.stderr, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def balls():
    return Balls()


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def examples(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs/example")
