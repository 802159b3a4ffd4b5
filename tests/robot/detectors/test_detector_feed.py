import sys
import threading
from itertools import islice

import numpy as np
import pytest
from operated import SMALL

from saccadia.hal.support.errors import InputError
from saccadia.robot.detectors.feed import RunningFeed
from saccadia.robot.detectors.settings import DetectorSettings
from saccadia.robot.env.observation import View
from saccadia.robot.loop import closed_loop
from saccadia.robot.policies.adapter import adapt_policy
from saccadia.robot.policies.needs import needs
from saccadia.robot.policies.policy import Policy
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import make_policy


def corner(image):
    image[:] = 0
    return [(4, 4, 16, 20, 0.9, "cat")]


@pytest.fixture
def env():
    with make_env("pursuit", rig=SMALL) as made:
        yield made


def play(env, policy, steps):
    return list(islice(closed_loop(env, policy, 0), steps))


@pytest.mark.parametrize(
    ("hz", "delay_s", "arrivals"),
    [(10, 0, [0, 3, 6, 9, 12]), (10, 0.1, [3, 6, 9, 12]), (10, 0.2, [6, 12]), (3, 0.1, [3, 13])],
)
def test_a_result_arrives_after_its_delay_with_its_own_picture_s_pose(env, hz, delay_s, arrivals):
    policy = make_policy("sweep", env, detector=corner, detector_hz=hz, detector_delay_s=delay_s)
    steps = play(env, policy, 14)
    assert [index for index, step in enumerate(steps) if step.detections] == arrivals
    result, shown = steps[arrivals[-1]].detections, steps[arrivals[-1] - round(30 * delay_s)].view
    assert result.pose == shown.frame_pose
    waited_s = (13 - arrivals[-1]) / 30 + delay_s
    assert result.time == pytest.approx(policy.time - waited_s - shown.frame_age, abs=1e-4)


def test_in_real_time_the_loop_does_not_wait_for_the_detector(env):
    released = threading.Event()

    def slow(image):
        assert released.wait(30)
        return corner(image)

    feed, view = RunningFeed(slow, DetectorSettings(), lambda: True), View.of(env.reset()[0])
    assert [feed.poll(view, time) for time in range(3)] == [None] * 3
    released.set()
    while (result := feed.poll(view, 3)) is None:
        pass
    assert result.time == -view.frame_age and view.image.any()


class Plain:
    def on_detections(self, result):
        self.heard = result

    def __call__(self, observation):
        return np.zeros(4)


class Subclass(Policy):
    def decide(self, view):
        self.heard = self.detections
        return self.decision


@pytest.mark.parametrize("build", [lambda context: Plain(), Subclass])
def test_a_user_s_policy_gets_boxes_in_its_own_pixels(env, build):
    built = []
    factory = needs(image_size=(32, 24))(lambda context: built.append(build(context)) or built[0])
    policy = adapt_policy(factory, factory.needs, make_policy("still", env).context, {})
    policy.use_detector(RunningFeed(corner, DetectorSettings()))
    play(env, policy, 4)
    assert built[0].heard.boxes == (((2, 2, 6, 8), 0.9, "cat"),)


def test_attention_turns_to_a_detected_thing_that_does_not_move():
    with make_env("quiet-room", rig=SMALL) as env:
        steps = play(env, make_policy("attention", env, detector=corner), 30)
    assert min(steps[-1].view.pose.degrees()) > 3


def test_faces_takes_a_picture_of_any_size(env):
    steps = play(env, make_policy("still", env, detector="faces", classes="face"), 4)
    assert steps[-1].detections.boxes == ()


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"detector": "face"}, "did you mean 'faces'"),
        ({"detector": 3}, "a name or a callable"),
        ({"detector": "hf:"}, "needs a model's name"),
        ({"detector": "hf:folder"}, "needs the extra `detect`"),
        ({"detector": "hf:owner/model"}, "needs the extra `detect`"),
        ({"detector": "builtins:dict"}, "must return a callable"),
        ({"detector": "numpy:flipud"}, r"def make\(\): return flipud"),
        ({"detector": "faces", "classes": ["person"]}, "unknown class 'person'"),
        ({"detector": "simulated", "classes": "persn"}, "class 'persn': choose from .*person"),
        ({"detector": "simulated", "classes": 0}, "unknown class '0'"),
        ({"detector": "faces", "detector_hz": 0}, "detector_hz"),
        ({"classes": ["person"]}, "classes needs a detector"),
    ],
)
def test_a_bad_detector_is_refused(env, monkeypatch, keys, complaint):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=complaint):
        make_policy("tracker", env, **keys)


def test_simulated_takes_a_scenario_s_own_class_and_one_that_is_only_absent():
    with make_env("open-search", rig=SMALL) as env:
        make_policy("still", env, detector="simulated", classes="Target,person")


def test_simulated_needs_ground_truth(env):
    with pytest.raises(InputError, match="reads ground truth"):
        make_policy("kalman-detector", make_policy("still", env).context)
