"""The closed loop, as a stream of steps for whatever watches it."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array
from saccadia.robot.detectors.results import DetectorResult
from saccadia.robot.env.env import GazeEnv, Info
from saccadia.robot.env.observation import Observation, View
from saccadia.robot.policies.orders import Order
from saccadia.robot.policies.policy import Decision, Event, Policy, TrackInfo


class Step(NamedTuple):
    """One turn of the loop. Nothing in it changes later, so any thread may keep it."""

    time: float
    """When the observation was made, in seconds from the episode's start."""
    observation: Observation
    order: Order | None
    """An order that the policy took just before deciding."""
    detections: DetectorResult | None
    """What the detector delivered just before that."""
    decision: Decision
    events: tuple[Event, ...]
    think_s: float
    """The real time that the policy took."""
    action: Array
    reward: float
    info: Info
    """What the env reported after the action."""
    camera: Pinhole
    """The geometry of the camera's picture in this step."""
    tracks: tuple[TrackInfo, ...]
    """What the policy knew of once it had decided."""

    @property
    def view(self) -> View:
        """The observation as a typed record."""
        return View.of(self.observation)

    @property
    def command(self) -> Pose:
        """The aim that was sent, after limiting."""
        aim: Pose = self.info["aim"]
        return aim


def closed_loop(env: GazeEnv, policy: Policy, seed: int) -> Iterator[Step]:
    """Reset the env and the policy now, and return the episode's steps, played as they are read.

    In a follow task, the policy is shown the target's box, once.
    """
    observation, info = env.reset(seed=seed)
    policy.reset()
    if "follow_box" in info:
        policy.follow(box=info["follow_box"])
    return _steps(env, policy, observation)


def _steps(env: GazeEnv, policy: Policy, observation: Observation) -> Iterator[Step]:
    now, ended, camera = 0.0, False, env.rig.spec.camera.pinhole
    while not ended:
        # A user's policy may draw on its picture; a recording needs it as it came.
        kept = {key: value.copy() for key, value in observation.items()}
        started = time.perf_counter()
        action = policy(observation)
        think_s = time.perf_counter() - started
        observation, reward, _, ended, info = env.step(action)
        did = policy.new_order, policy.detections, policy.decision, policy.events, think_s, action
        # A user's policy may keep something of its own under that name.
        tracks = tuple(track for track in policy.tracks if isinstance(track, TrackInfo))
        yield Step(now, kept, *did, reward, info, camera, tracks)
        now = info["t"]
