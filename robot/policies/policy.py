"""What every gaze policy shares: its view of the rig, its account of itself, and its orders."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium import spaces

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.robot.detectors.feed import DetectorFeed
from saccadia.robot.detectors.results import DetectorResult
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import Observation, View, check_observation, to_action
from saccadia.robot.policies.orders import LOOK_S, Order, box_to_follow, checked_pixel

_ARRIVED = math.radians(1)


@dataclass(frozen=True)
class PolicyContext:
    """All that a policy may know of its env."""

    observation_space: spaces.Space[Any]
    action_space: spaces.Space[Any]
    rig: RigSpec

    @property
    def picture_size(self) -> tuple[int, int]:
        """The width and height of the observation's picture, which `image_size` may change."""
        space, camera = self.observation_space, self.rig.camera
        image = space.get("image") if isinstance(space, spaces.Dict) else None
        if image is None or image.shape is None:
            return camera.width, camera.height
        return image.shape[1], image.shape[0]


class Decision(NamedTuple):
    """An aim, and why it was chosen."""

    aim: Aim
    """Where the head should point now. It may be any distance away."""
    reason: str
    mode: Mode = Mode.FIXATION
    probabilities: tuple[float, ...] | None = None
    """The probability of each `Mode`; None when `mode` is certain."""
    saliency: Array | None = None
    """A map in [0, 1], of any size, that covers the latest picture."""
    candidates: tuple[Pose, ...] = ()
    """The directions that were considered, best first."""
    target: int | None = None
    """A number that stays the same while the same thing is attended.

    It is None for nothing, and from a policy that does not tell one thing from another.
    """

    @property
    def mode_probabilities(self) -> tuple[float, ...]:
        """The probability of each `Mode`, also when `mode` is certain."""
        if self.probabilities is None:
            return tuple(float(mode == self.mode) for mode in Mode)
        return self.probabilities


class Event(NamedTuple):
    """A turn in what the policy attends to."""

    kind: Literal["saccade", "target_acquired", "target_lost"]
    time: float
    """Seconds since `reset`."""
    pan_deg: float
    tilt_deg: float
    """With `pan_deg`: the saccade's goal, or where the target is or was last."""
    target: int | None
    reason: str


class TrackInfo(NamedTuple):
    """One thing that a policy knows of."""

    id: int
    """It means this thing for as long as it is known, and is never given to another."""
    pan_deg: float
    tilt_deg: float
    box: Box | None
    """In pixels of the latest picture; None out of view."""
    label: str | None
    """Its class, if a detector has given one."""
    distance_m: float | None
    """None without depth."""


class Policy(ABC):
    """Maps observations to actions. A subclass supplies `decide`, and `forget` if it has state.

    Orders (`follow`, `look_at`, `hold`, `home`, `resume`) may come from any thread. The newest is
    taken at the next step, and replaces the one in force. `decide` still runs meanwhile, so that
    the policy keeps up with the scene.
    """

    glance_s = 0.3
    """How long a policy that cannot follow looks at the box instead, besides the way there."""

    decision: Decision
    """The latest decision."""
    time: float
    """Seconds since `reset`, as the observations tell them."""
    events: tuple[Event, ...]
    """What happened in the latest step."""
    tracks: tuple[TrackInfo, ...]
    """What it knows of, if it keeps tracks."""
    order: Order | None
    """The order in force, with its direction settled."""
    new_order: Order | None
    """The order taken in the latest step, as it was given."""
    _seen: View | None
    detector: DetectorFeed | None = None
    """Where `detections` come from."""
    detections: DetectorResult | None
    """What arrived from the detector in the latest step, if anything did."""

    def __init__(self, context: PolicyContext) -> None:
        self.context = context
        self._listeners: list[Callable[[Event], object]] = []
        # Appending to a deque and popping from it are atomic, so orders need no lock.
        self._waiting: deque[Order] = deque(maxlen=1)
        self._begin()

    def reset(self) -> None:
        """Begin an episode, free of the last one's order."""
        self._begin()
        if self.detector is not None:
            self.detector.reset()
        self.forget()

    def use_detector(self, feed: DetectorFeed) -> None:
        """Take `detections` from `feed`, and begin afresh."""
        self.detector = feed
        self.reset()

    def __call__(self, observation: Observation) -> Array:
        """Return the action for `observation`."""
        check_observation(observation, self.context.observation_space)
        view = View.of(observation)
        self.time += view.dt
        if self.detector is not None:
            self.detections = self.detector.poll(view, self.time)
        self._take_order(view)
        # The policy or its caller may draw on the picture before an order refers to it.
        self._seen = replace(view, image=view.image.copy())
        before, self.decision = self.decision, self._overruled(self.decide(view), view.pose)
        self.events = tuple(self._changes(before))
        for event in self.events:
            for listener in self._listeners:
                listener(event)
        return to_action(self.decision.aim, view.pose, self.context.rig.limits)

    @abstractmethod
    def decide(self, view: View) -> Decision:
        """Choose where to look."""

    def forget(self) -> None:  # noqa: B027
        """Drop what was learnt in this episode."""

    def start_following(self, box: Box, view: View) -> None:
        """Take up an order to follow, just before `decide`. Override this to be able to follow.

        By default the head looks there briefly, and the policy then carries on as it would.

        Args:
            box: What to follow, in pixels of `view.image`.
            view: The picture that the box is in, with its `frame_age` as it is by now. It is
                the one before that which `decide` gets next, or that very one after `reset`.
        """
        rig, (height, width) = self.context.rig, view.image.shape[:2]
        box = box.scaled(rig.camera.width / width, rig.camera.height / height)
        direction = box.direction(rig.camera.pinhole, view.frame_pose)
        way_s = separation(direction, view.pose) / rig.limits.speed
        self._enforce(Order("look", direction, self.glance_s + way_s), view.pose)

    def stop_following(self) -> None:  # noqa: B027
        """Hear that the order to follow has ended, by `resume` or by any other order."""

    @property
    def is_following(self) -> bool:
        """Whether an order to follow is in force."""
        return self.order is not None and self.order.kind == "follow"

    def follow(
        self,
        box: Sequence[float] | None = None,
        *,
        pixel: Sequence[float] | None = None,
        track: int | None = None,
    ) -> None:
        """Stay with an (x, y, w, h) box, an (x, y) pixel or one of `tracks`, until another order.

        Pixels are those of the latest picture that it has seen, or after `reset`, of the first.
        """
        in_view = {known.id: known.box for known in self.tracks if known.box}
        shown = box_to_follow(box, pixel, track, in_view, self.context.picture_size)
        self.give(Order("follow", box=shown))

    def look_at(
        self,
        pan_deg: float | None = None,
        tilt_deg: float | None = None,
        seconds: float | None = LOOK_S,
        *,
        pixel: tuple[float, float] | None = None,
    ) -> None:
        """Look in a direction, or at an (x, y) pixel of the latest picture, then resume.

        `seconds` includes the way there; None is until the next order.
        """
        if pixel is None and pan_deg is not None and tilt_deg is not None:
            direction = Pose.from_degrees(pan_deg, tilt_deg)
        elif pixel is not None and pan_deg is None and tilt_deg is None:
            camera, seen = self.context.rig.camera.pinhole, self._seen
            pose = self.context.rig.limits.home if seen is None else seen.frame_pose
            point = np.array(checked_pixel(pixel, (camera.width, camera.height)))
            direction = Pose(*camera.directions(point, pose).tolist())
        else:
            raise InputError("look_at takes pan_deg and tilt_deg, or else pixel=(x, y)")
        self.give(Order("look", direction, seconds))

    def hold(self, seconds: float | None = None) -> None:
        """Stay still until `resume`, or for `seconds`."""
        self.give(Order("hold", None, seconds))

    def home(self, seconds: float | None = None) -> None:
        """Go home, and stay there until `resume`, or for `seconds`."""
        self.give(Order("home", self.context.rig.limits.home, seconds))

    def resume(self) -> None:
        """Hand the head back to the policy."""
        self.give(Order("resume"))

    def give(self, order: Order) -> None:
        """Leave any order for the next step."""
        order.check()
        self._waiting.append(order)

    def on_event(self, listener: Callable[[Event], object]) -> None:
        """Call `listener` with each event from now on. It runs in the loop, so keep it quick."""
        self._listeners.append(listener)

    def _begin(self) -> None:
        self.decision = Decision(Aim(Pose()), "not started")
        self.time = 0.0
        self.events = self.tracks = ()
        self.order = self.new_order = None
        self._order_ends = math.inf
        self.detections = None
        self._seen = None

    def _take_order(self, view: View) -> None:
        new = self.new_order = self._waiting.popleft() if self._waiting else None
        if new is None and self.time < self._order_ends:
            return
        if self.is_following:
            self.stop_following()
        if new is None or new.kind == "resume":
            self.order = None
            return
        self._enforce(new, view.pose)
        if new.box is not None:
            if (seen := self._seen) is not None:
                view = replace(seen, frame_age=seen.frame_age + view.dt)
            self.start_following(new.box, view)

    def _enforce(self, order: Order, pose: Pose) -> None:
        goal = None if order.box else self.context.rig.limits.in_range(order.direction or pose)
        self.order = order._replace(direction=goal)
        self._order_ends = self.time + (order.seconds or math.inf)

    def _overruled(self, decision: Decision, pose: Pose) -> Decision:
        if self.order is None or (goal := self.order.direction) is None:
            return decision
        on_the_way = self.order.kind != "hold" and not has_arrived(pose, goal)
        mode = Mode.SACCADE if on_the_way else Mode.FIXATION
        return decision._replace(
            aim=Aim(goal), reason=self.order.reason, mode=mode, probabilities=None, target=None
        )

    def _changes(self, before: Decision) -> Iterator[Event]:
        now = self.decision
        switched = now.target != before.target
        if switched and before.target is not None:
            place = before.aim.direction.degrees()
            yield Event("target_lost", self.time, *place, before.target, now.reason)
        if now.mode == Mode.SACCADE and (before.mode != Mode.SACCADE or switched or self.new_order):
            yield Event("saccade", self.time, *now.aim.direction.degrees(), now.target, now.reason)
        if switched and now.target is not None:
            place = now.aim.direction.degrees()
            yield Event("target_acquired", self.time, *place, now.target, now.reason)


def has_arrived(pose: Pose, goal: Pose) -> bool:
    """Tell whether the head is so near a fixed goal that its saccade is over."""
    return separation(pose, goal) <= _ARRIVED
