"""What a head, a camera and a backend must do, and the records that cross between them.

Times are seconds on the backend's clock. Angles are radians.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from saccadia.hal.clock import Clock
from saccadia.hal.geometry import Pose
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array, Image


class Aim(NamedTuple):
    """Where the head should point at `time`, and how that point moves on from there."""

    direction: Pose
    velocity: Pose = Pose()
    time: float = 0.0


class HeadState(NamedTuple):
    """Where the head points and how fast each axis turns."""

    pose: Pose
    velocity: Pose = Pose()


class Health(NamedTuple):
    """How a head's link is doing. `fault` says what is wrong now, and is empty when all is well."""

    commands_sent: int = 0
    errors: int = 0
    fault: str = ""


@dataclass(frozen=True)
class Capture:
    """One picture as a camera delivers it: upright, undistorted and of the rig's size."""

    image: Image
    time: float
    """When it was exposed: its arrival less the camera's delay."""
    depth: Array | None = None
    """Float32 metres along the view, aligned with `image`; 0 is missing."""
    right_image: Image | None = None
    """The second picture of a rectified stereo pair."""


@dataclass(frozen=True)
class Frame:
    """A capture paired with the head's pose at its exposure."""

    capture: Capture
    pose: Pose
    is_new: bool


class Head(Protocol):
    """A pan-tilt unit. No method blocks, other than `close`.

    One that knows its own range may give it as `reach`: its lowest pose, then its highest.
    """

    def aim(self, aim: Aim) -> None:
        """Follow `aim`, which the rig has already limited."""

    def state(self, time: float) -> HeadState:
        """Estimate the state at `time`: now, or up to two seconds ago."""

    def halt(self) -> None:
        """Stop moving."""

    def health(self) -> Health:
        """Report on the link; raise `DeviceError` for a fault that must end the run."""

    def close(self) -> None:
        """Halt and release the device."""


class Camera(Protocol):
    """A source of pictures. Its frames pace the control loop."""

    def read(self, deadline: float) -> Capture:
        """Wait for an unread picture, but not past `deadline`, then return the newest.

        Raises:
            EOFError: The source was a video, and it has ended.
        """

    def close(self) -> None:
        """Release the device."""


class Devices(NamedTuple):
    """A head, the camera on it, and the clock that both go by."""

    head: Head
    camera: Camera
    clock: Clock


class Backend(Protocol):
    """Something that supplies devices: a simulation, or real hardware."""

    @property
    def spec(self) -> RigSpec:
        """The rig's description, known before anything connects."""

    def start(self, rng: np.random.Generator) -> Devices:
        """Begin an episode. All randomness descends from `rng`."""

    def close(self) -> None:
        """Halt the head and release everything. A second call does nothing."""
