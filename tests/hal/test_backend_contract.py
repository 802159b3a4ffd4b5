"""What every backend promises, whether it is simulated, emulated, real or of another make."""

import math
import os
from contextlib import closing
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from bench import QUICK_HEAD, NetworkCamera, Optics

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.support.errors import DeviceError
from saccadia.scenarios.envs import make_env

RIG = {"head": QUICK_HEAD, "calibrated": True}
EXAMPLE = Path(__file__).parents[2] / "examples" / "servo_head.py"
STILL = np.zeros(4, np.float32)


@pytest.fixture(params=["simulated", "footage", "emulated", "real", "dry run", "another make"])
def env(request, recording, monkeypatch):
    if request.param == "simulated":
        options = {"scenario": "pursuit"}
    elif request.param == "footage":
        options = {"footage": recording, "footage_fov_deg": 90}
    elif request.param == "emulated":
        options = {"scenario": "pursuit", "ptu": "emulator"}
    elif request.param == "real":
        port = request.getfixturevalue("emulator").port
        options = {"ptu": port, "camera": request.getfixturevalue("network_camera").url}
    elif request.param == "dry run":
        options = {"ptu": request.getfixturevalue("emulator").port, "camera": recording}
    else:
        ends = os.openpty()
        request.addfinalizer(lambda: [os.close(end) for end in ends])
        monkeypatch.setenv("MAESTRO", os.ttyname(ends[1]))
        monkeypatch.syspath_prepend(EXAMPLE.parent)
        options = {"ptu": "servo_head:ServoHead", "camera": recording}
    with closing(make_env(rig=RIG, width=96, height=64, **options)) as env:
        yield env


def pose_of(observation, key="pose"):
    return Pose(*observation[key].tolist())


def test_the_contract(env):
    observation, info = env.reset(seed=0)
    assert separation(pose_of(observation), Pose()) < math.radians(0.35)

    for action in [(1, 0.3, 0, 0)] * 10 + [(math.nan, math.inf, 0, math.nan)]:
        before, earlier = pose_of(observation), info["t"]
        observation, _, _, _, info = env.step(np.array(action, np.float32))
        assert observation in env.observation_space
        assert info["t"] > earlier
        assert info["fault"] == ""
        assert separation(info["aim"], before) <= math.radians(9.1)
        assert np.abs(observation["velocity"]).max() <= math.radians(60.01)
    assert observation["pose"][0] > observation["frame_pose"][0] - 1e-3 > math.radians(3)
    assert info["commands_sent"] > 0

    for _ in range(20):
        observation, *_ = env.step(STILL)
    assert not observation["velocity"].any()
    assert observation["frame_pose"] == pytest.approx(observation["pose"], abs=1e-3)

    observation, info = env.reset(seed=0)
    assert separation(pose_of(observation, "frame_pose"), Pose()) < math.radians(0.35)
    assert info["t"] == 0
    env.close()
    env.close()


def test_the_example_head_is_short():
    assert len(EXAMPLE.read_text().splitlines()) < 50


def test_without_a_rig_file_a_reversed_axis_and_the_scale_are_put_right(make_emulator, clock):
    unit, optics = make_emulator(pan_sign=-1), Optics(fov_deg=40)
    camera = NetworkCamera(lambda: optics.see(unit.state(clock.now() - 0.05).pose), clock)
    options = {"ptu": unit.port, "camera": camera.url, "rig": {"head": QUICK_HEAD}}
    with closing(camera), gym.make("saccadia:Saccadia/Real-v0", **options) as env:
        assert env.unwrapped.rig.spec.camera.fov_deg == pytest.approx(40, rel=0.03)
        env.reset()
        for _ in range(10):
            env.step(np.array([0.5, 0, 0, 0], np.float32))
        assert unit.state(clock.now()).pose.pan > math.radians(3)
        with env.spec.make() as second, pytest.raises(DeviceError, match="another program"):
            second.reset()
