import math

import gymnasium as gym
import numpy as np
import pytest
from operated import SMALL, running

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.support.errors import InputError
from saccadia.robot.policies.adapter import adapt_policy
from saccadia.robot.policies.needs import needs
from saccadia.robot.policies.policy import Decision, Policy
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import make_policy


class Follower(Policy):
    def forget(self):
        self.heard = []

    def start_following(self, box, view):
        self.heard.append((box, view))

    def stop_following(self):
        self.heard.append("stop")

    def decide(self, view):
        return Decision(Aim(Pose.from_degrees(20, 0)), "its own")


class PlainFollower:
    def reset(self):
        self.heard = []

    def follow(self, box):
        self.heard.append(tuple(box))

    def resume(self):
        self.heard.append("stop")

    def __call__(self, observation):
        return np.zeros(4)


@pytest.fixture
def env():
    with make_env("pursuit", rig=SMALL) as made:
        yield made


def test_the_hook_gets_the_picture_that_the_box_is_in_as_it_came(env):
    policy = Follower(make_policy("still", env).context)
    observation, _ = env.reset(seed=0)
    policy.reset()
    policy.follow(box=(1, 2, 3, 4))
    for _ in range(9):
        action, last = policy(observation), observation
        observation, *_ = env.step(action)
    picture = last["image"].copy()
    last["image"][:] = 0
    policy.follow(pixel=(10, 20))
    policy(observation)
    (first_box, first_view), stop, (box, view) = policy.heard
    assert (first_box, first_view.frame_pose.pan, stop) == ((1, 2, 3, 4), 0, "stop")
    assert box.centre == pytest.approx((10, 20))
    assert np.array_equal(view.image, picture)
    assert view.frame_pose.pan == last["frame_pose"][0] != observation["frame_pose"][0]
    assert policy.is_following and policy.decision.reason == "its own"
    policy.hold()
    policy(observation)
    assert policy.heard[-1] == "stop" and not policy.is_following


@pytest.mark.parametrize("wrappers", [(), (gym.wrappers.FlattenObservation,)])
def test_a_plain_callable_gets_the_box_in_its_own_picture(env, wrappers):
    own = PlainFollower()
    factory = needs(image_size=(32, 12), wrappers=wrappers)(lambda context: own)
    policy = adapt_policy(factory, factory.needs, make_policy("still", env).context, {})
    observation, _ = env.reset(seed=0)
    policy.reset()
    policy.follow(box=(8, 8, 16, 100))
    policy(observation)
    policy.resume()
    policy(observation)
    assert own.heard == [(4, 2, 8, 10), "stop"]


def test_any_other_policy_looks_there_and_carries_on():
    with running("still") as (policy, advance):
        policy.follow(pixel=(15.5, 23.5))
        steps = advance(2)
        camera = policy.context.rig.camera.pinhole
        assert steps[0].decision.aim.direction == pytest.approx(
            (math.atan(16 / camera.focal_px), 0)
        )
        assert policy.order is None


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"box": (1, 1, 2, 2), "pixel": (1, 1)},
        {"box": (1, 2, 3)},
        {"box": "1234"},
        {"box": 5},
        {"box": (1, 1, 0, 5)},
        {"box": (1, math.nan, 5, 5)},
        {"box": (64, 1, 5, 5)},
        {"pixel": (640, 5)},
    ],
)
def test_a_meaningless_box_is_refused_where_it_is_given(arguments):
    with running() as (policy, _), pytest.raises(InputError):
        policy.follow(**arguments)
