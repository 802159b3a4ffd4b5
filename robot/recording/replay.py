"""Runs a policy over a recording, and compares its commands with the recorded ones."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.limits import Limits
from saccadia.hal.support.arrays import Array
from saccadia.robot.detectors.feed import RelayedFeed
from saccadia.robot.env.observation import View, to_aim
from saccadia.robot.policies.policy import Policy
from saccadia.robot.recording.reader import RecordedStep


class Command(NamedTuple):
    """What a policy asked for in one step, after limiting."""

    direction: Pose
    mode: str
    reason: str


class Comparison(NamedTuple):
    """One step as it was recorded, and as the replayed policy would have had it."""

    time: float
    recorded: Command
    replayed: Command
    same: bool
    """Whether the two actions agree bit for bit, velocities included."""

    @property
    def apart_deg(self) -> float:
        """The angle between the two aims."""
        return math.degrees(separation(self.recorded.direction, self.replayed.direction))


def compare(steps: Iterable[RecordedStep], policy: Policy, limits: Limits) -> Iterator[Comparison]:
    """Give `policy` the observations and orders that were recorded under `limits`.

    The pictures stay those of the recorded head, whatever the policy asks for. A policy whose
    detector is a `RelayedFeed` is given the recorded detections.
    """
    policy.reset()
    for step in steps:
        pose = View.of(step.observation).pose
        if step.order is not None:
            policy.give(step.order)
        if isinstance(policy.detector, RelayedFeed):
            policy.detector.arriving = step.detections
        action = policy(step.observation)
        decision, own_limits = policy.decision, policy.context.rig.limits
        recorded = Command(_aimed(step.action, pose, limits), step.mode, step.reason)
        replayed = Command(_aimed(action, pose, own_limits), decision.mode.label, decision.reason)
        same = np.array_equal(action, step.action, equal_nan=True)
        yield Comparison(step.time, recorded, replayed, same and recorded[0] == replayed[0])


def _aimed(action: Array, pose: Pose, limits: Limits) -> Pose:
    return limits.reachable(to_aim(action, pose, limits).direction, pose)
