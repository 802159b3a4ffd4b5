"""Plays the controller in closed loop, in small worlds that no benchmark uses."""

from typing import NamedTuple

import numpy as np
from worlds import RED_BALL, WALL

from saccadia.hal.geometry import separation
from saccadia.robot.policies.policy import Decision
from saccadia.scenarios.criteria import ON_TARGET, angle_to_box
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import make_policy
from saccadia.scenarios.scenario import Scenario
from saccadia.sim.truth import Truth


class Moment(NamedTuple):
    decision: Decision
    truth: Truth
    tracks: tuple

    def is_on(self, index):
        return angle_to_box(self.truth.pose, self.truth.targets[index]) <= ON_TARGET


def ball(*points, colour="red", **path):
    route = {"points": [[6, *point] for point in points], "speed_m_s": 1.0, "then": "stay", **path}
    return {**RED_BALL, "colour": colour, "texture": "patches", "worth": "always", "path": route}


def play(
    seconds,
    *actors,
    scenery=(),
    weather=None,
    camera=None,
    policy="attention",
    each=None,
    **settings,
):
    """Return every step's `Moment`. `each(policy, step)` may give orders after a step."""
    world = {"scenery": [WALL, *scenery], "actors": actors, "weather": weather or {}}
    scenario = Scenario.parse({"format": 1, "world": world, "rig": {"camera": camera or {}}})
    with make_env(scenario, seconds=seconds) as env:
        controller = make_policy(policy, env, **settings)
        observation, info = env.reset(seed=0)
        controller.reset()
        moments = []
        for step in range(round(env.rig.spec.camera.fps * seconds)):
            action = controller(observation)
            moments.append(Moment(controller.decision, info["truth"], controller.tracks))
            if each:
                each(controller, step)
            observation, _, _, _, info = env.step(action)
    return moments


def travel_deg(moments):
    poses = [moment.truth.pose for moment in moments]
    return np.degrees(sum(map(separation, poses, poses[1:])))


def targets(moments):
    return {moment.decision.target for moment in moments} - {None}
