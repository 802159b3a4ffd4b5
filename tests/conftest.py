"""Fixtures that any test may use."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["browser"]

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public recordings, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run the real command in `tmp_path` and return the finished process."""

    def run(*arguments):
        command = [sys.executable, "-m", "saccadia", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=240)

    return run


@pytest.fixture
def refusal(cli):
    """Run a command that must refuse, and return its one line."""

    def run(*arguments):
        result = cli(*arguments)
        assert result.returncode != 0
        assert len(result.stderr.strip().splitlines()) == 1, result.stderr
        return result.stderr

    return run
