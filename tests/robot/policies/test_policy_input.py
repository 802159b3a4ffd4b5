"""What a policy does when it is handed something other than it needs."""

from types import SimpleNamespace

import numpy as np
import pytest

import saccadia


@pytest.fixture(scope="module")
def env():
    with saccadia.make_env("pursuit", width=96, height=72) as env:
        yield env


@pytest.mark.parametrize("name", ["attention", "tracker", "search"])
@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("image", np.zeros((72, 96), np.uint8), r"must be uint8 of shape \(72, 96, 3\)"),
        ("image", np.zeros((72, 96, 3), np.float32), "not float32"),
        ("image", np.zeros((480, 640, 3), np.uint8), r"not uint8 of shape \(480, 640, 3\)"),
        ("pose", np.array([np.nan, 0]), "pose is not finite"),
        ("frame_pose", np.array([0, np.inf]), "frame_pose is not finite"),
        ("dt", None, "needs 'dt'"),
    ],
)
def test_a_wrong_observation_is_refused_and_does_no_harm(env, name, key, value, cause):
    policy, (observation, _) = saccadia.make_policy(name, env), env.reset(seed=0)
    with pytest.raises(saccadia.InputError, match=cause):
        policy(observation | {key: value})
    assert np.isfinite(policy(observation)).all()


@pytest.mark.parametrize("option", ["cue", "saliency"])
@pytest.mark.parametrize(
    "boxes",
    [
        [(10, 20, 40, 60)],
        np.array([[50, 40, 12, 20, 0.9, 0], [5, 4, 12, 20, 0.8, 1]]),
        [[0.1, 0.2, 0.3, 0.6]],
        np.empty((0, 4)),
        SimpleNamespace(xyxy=np.zeros((1, 4))),
    ],
)
def test_boxes_are_not_taken_for_a_map(env, option, boxes):
    policy = saccadia.make_policy("attention", env, **{option: lambda picture: boxes})
    observation, _ = env.reset(seed=0)
    with pytest.raises(saccadia.InputError, match="returns boxes, not a map"):
        for _ in range(3):
            observation, *_ = env.step(policy(observation))
