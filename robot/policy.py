"""What every gaze policy shares: its view of the rig, and its account of itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from gymnasium import spaces

from saccadia.attention.modes import Mode
from saccadia.hal.arrays import Array
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.spec import RigSpec
from saccadia.robot.observation import Observation, View, to_action


@dataclass(frozen=True)
class PolicyContext:
    """All that a policy may know of its env."""

    observation_space: spaces.Space[Any]
    action_space: spaces.Space[Any]
    rig: RigSpec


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
    """A number that stays the same while the same thing is attended; None for nothing."""


class Policy(ABC):
    """Maps observations to actions. A subclass supplies `decide`, and `forget` if it has state."""

    def __init__(self, context: PolicyContext) -> None:
        self.context = context
        self.decision = Decision(Aim(Pose()), "not started")
        """The latest decision."""
        self.time = 0.0
        """Seconds since `reset`, as the observations tell them."""

    def reset(self) -> None:
        """Begin an episode."""
        self.time = 0.0
        self.forget()

    def __call__(self, observation: Observation) -> Array:
        """Return the action for `observation`."""
        view = View.of(observation)
        self.time += view.dt
        self.decision = self.decide(view)
        return to_action(self.decision.aim, view.pose, self.context.rig.limits)

    @abstractmethod
    def decide(self, view: View) -> Decision:
        """Choose where to look."""

    def forget(self) -> None:  # noqa: B027
        """Drop what was learnt in this episode."""
