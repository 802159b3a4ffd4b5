"""A user's own head, camera or backend, through the public interface."""

import json
import math
import sys
from types import ModuleType

import numpy as np
import pytest
from bench import Optics, VirtualBench

import saccadia
from saccadia import Capture, Pose
from saccadia.hal.contracts import HeadState, Health

LEFT = np.array([0.5, 0, 0, 0], np.float32)


class InstantHead:
    latest = None

    def __init__(self, spec, clock, gearing=1, password=""):
        self.pose, self.gearing, self.is_closed = Pose(), gearing, False
        InstantHead.latest = self

    def aim(self, aim):
        self.pose = aim.direction

    def state(self, time):
        return HeadState(self.pose)

    def halt(self):
        pass

    def health(self):
        return Health()

    def close(self):
        self.is_closed = True


class WideCamera:
    """It sits on the `InstantHead`, and is larger and wider than the rig's picture."""

    def __init__(self, spec, clock, fov_deg, tells=False):
        self.clock, self.optics, self.tells = clock, Optics(640, 480, fov_deg), tells

    def read(self, deadline):
        picture = self.optics.see(InstantHead.latest.pose)
        intrinsics = self.optics.camera if self.tells else None
        return Capture(picture, self.clock.now(), intrinsics=intrinsics)

    def close(self):
        pass


@pytest.fixture(autouse=True)
def own_module(monkeypatch):
    module = ModuleType("own")
    module.head, module.camera = InstantHead, WideCamera
    monkeypatch.setitem(sys.modules, "own", module)


@pytest.mark.parametrize(
    "camera",
    [{"lens_fov_deg": 80, "options": {"fov_deg": 80}}, {"options": {"fov_deg": 80, "tells": True}}],
)
def test_a_camera_plugs_in_and_its_pictures_become_the_rigs(camera):
    rig = {"calibrated": True, "camera": camera}
    with saccadia.make_env(ptu="own:head", camera="own:camera", rig=rig) as env:
        env.reset()
        observation, *_ = env.step(LEFT)
    expected = Optics().see(Pose(math.radians(4.5), 0))
    assert np.abs(observation["image"].astype(int) - expected).mean() < 3


def test_a_head_is_rehearsed_against_a_scenario_with_its_own_options(tmp_path):
    rig = {"head": {"options": {"gearing": 3, "password": "hunter2"}}, "camera": {"width": 96}}
    options = {"policy": "oracle", "seconds": 0.7, "report": False, "record": True}
    summary = saccadia.run("pursuit", ptu="own:head", rig=rig, out=tmp_path, **options)
    assert (InstantHead.latest.gearing, InstantHead.latest.is_closed) == (3, True)
    assert summary["metrics"]["time_on_target"] > 0.8
    assert not [file for file in tmp_path.iterdir() if b"hunter2" in file.read_bytes()]
    stored = json.loads((tmp_path / "summary.json").read_text())["settings"]["rig"]["head"]
    assert stored["options"] == {"gearing": 3, "password": "***"}
    with pytest.raises(saccadia.InputError, match=r"rig\.head\.options\.password= again"):
        saccadia.run(config=tmp_path / "summary.json", out=tmp_path / "again")


def test_an_option_that_the_head_does_not_take_is_named():
    rig = {"head": {"options": {"gear": 3}}}
    env = saccadia.make_env("pursuit", ptu="own:head", rig=rig, pictures=False)
    with env, pytest.raises(saccadia.InputError, match="'gear'"):
        env.reset()


def test_make_env_takes_a_backend():
    with saccadia.make_env(backend=VirtualBench(), seconds=0.5) as env:
        env.reset(seed=0)
        steps = [env.step(LEFT) for _ in range(15)]
    assert steps[-1][0]["pose"][0] > 0.1
    assert [step[3] for step in steps] == [False] * 14 + [True]
    with pytest.raises(saccadia.InputError, match="leave out fov_deg"):
        saccadia.make_env(backend=VirtualBench(), fov_deg=30)
