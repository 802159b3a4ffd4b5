"""The policies that look, on cameras and streams that no scenario gives them."""

import cv2
import numpy as np
import pytest
from gymnasium import spaces

from saccadia.hal.contracts import Capture, Frame, HeadState
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.spec import RigSpec
from saccadia.robot.env.observation import action_space, base_spaces, observe
from saccadia.robot.policies.policy import PolicyContext
from saccadia.scenarios.registry import make_policy


def stream(width, height):
    """Yield a mover, through a stalled clock, a long gap, blank pictures, snow and wild turns."""
    rng = np.random.default_rng(0)
    wall = cv2.resize(rng.integers(0, 256, (height // 4, width // 4, 3), np.uint8), (width, height))
    snow = rng.integers(0, 256, wall.shape, np.uint8)
    odd_pictures = {22: 0 * wall, 23: 0 * wall, 24: wall | 255, 25: snow, 26: ~snow}
    odd_steps = {14: 0.0, 15: 0.0, 18: 60.0}
    pose = Pose()
    for step in range(36):
        moving = cv2.circle(wall.copy(), (width // 4 + step % 20, height // 2), 6, (255, 0, 0), -1)
        pose = {29: Pose(2.7, 0.5), 32: Pose(-0.4, -0.8)}.get(step, pose)
        frame = Frame(
            Capture(odd_pictures.get(step, moving), 0.0),
            pose,
            step != 20,
            Pinhole(width, height, width),
        )
        yield observe(frame, HeadState(pose), 0.06, odd_steps.get(step, 1 / 30))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("width", "height", "fov_deg"), [(32, 32, 60), (33, 47, 2), (32, 400, 60), (700, 32, 140)]
)
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("attention", {}),
        ("attention", {"preset": "viewer"}),
        ("attention", {"idle": "search", "idle_after_s": 0}),
        ("paper", {}),
        ("argmax", {}),
        ("tracker", {}),
    ],
)
def test_actions_stay_sound_and_a_reset_forgets_everything(width, height, fov_deg, name, settings):
    rig = RigSpec.parse({"camera": {"width": width, "height": height, "fov_deg": fov_deg}})
    context = PolicyContext(spaces.Dict(base_spaces(rig)), action_space(), rig)
    policy = make_policy(name, context, **settings)
    first = [policy(observation) for observation in stream(width, height)]
    assert all(action in context.action_space for action in first)
    policy.reset()
    assert np.array_equal([policy(observation) for observation in stream(width, height)], first)
