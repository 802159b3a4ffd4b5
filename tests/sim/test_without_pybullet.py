"""An install that lacks PyBullet, as one of wheels alone does on most platforms."""

import sys

import gymnasium as gym
import pytest
from made_up_video import rolling_ball, write_video

from saccadia.hal.support.errors import SaccadiaError

ADVICE = "pip install pybullet"


@pytest.fixture(autouse=True)
def no_pybullet(tmp_path, monkeypatch):
    """Hide it from this process and from those that it starts."""
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pybullet'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "pybullet", None)


@pytest.mark.parametrize(
    "command", ["run bus-stop --out out", "eval bus-stop --out out", "check --ptu emulator"]
)
def test_a_scenario_says_what_to_install_and_writes_nothing(tmp_path, refusal, command):
    assert ADVICE in refusal(*command.split())
    assert not (tmp_path / "out").exists()


def test_gymnasium_says_what_to_install():
    with pytest.raises(SaccadiaError, match=ADVICE):
        gym.make("Saccadia/BusStop-v0")


@pytest.mark.parametrize(
    "source", ["--footage ball.mp4 --footage-fov 70 --fov 35", "--ptu emulator --camera ball.mp4"]
)
def test_footage_and_devices_run_and_report(tmp_path, cli, source):
    write_video(tmp_path / "ball.mp4", rolling_ball(15))
    result = cli("run", *source.split(), "--out", "out")
    assert result.returncode == 0, result.stderr
    assert "video/webm" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize("command", ["list", "emulate --seconds 0"])
def test_commands_that_draw_no_world_work(cli, command):
    result = cli(*command.split())
    assert (result.returncode, result.stderr) == (0, "")
