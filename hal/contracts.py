"""What a head, a camera and a backend must do, and the records that cross between them.

Times are seconds on the backend's clock. Angles are radians.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from saccadia.hal.clock import Clock
from saccadia.hal.geometry import AngularVelocity, Pinhole, Pose
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array, Image


class Aim(NamedTuple):
    """Where the head should point at `time`, and how that point moves on from there."""

    direction: Pose
    velocity: AngularVelocity = AngularVelocity()
    time: float = 0.0


class HeadState(NamedTuple):
    """Where the head points and how fast each axis turns."""

    pose: Pose
    velocity: AngularVelocity = AngularVelocity()


class Health(NamedTuple):
    """How a head's link is doing. `fault` says what is wrong now, and is empty when all is well."""

    commands_sent: int = 0
    errors: int = 0
    fault: str = ""


@dataclass(frozen=True)
class Capture:
    """One picture as a camera delivers it: upright and undistorted."""

    image: Image
    time: float
    """When it was exposed: its arrival less the camera's delay."""
    depth: Array | None = None
    """Float32 metres along the view, aligned with `image`; 0 is missing."""
    right_image: Image | None = None
    """The second picture of a rectified stereo pair."""
    intrinsics: Pinhole | None = None
    """Its size and focal length, if those are not the rig's, as after a zoom."""
    base_rpy: tuple[float, float, float] | None = None
    """The roll, pitch and yaw of the head's base in the world, as ROS has them, if known."""


@dataclass(frozen=True)
class Frame:
    """A capture paired with the head's pose at its exposure."""

    capture: Capture
    pose: Pose
    is_new: bool
    intrinsics: Pinhole
    """The capture's own, or else the rig's."""

    def seen_by(self, camera: Pinhole) -> "Frame":
        """Return this frame as `camera` would have taken it. What it did not cover is black."""
        if camera == self.intrinsics:
            return self
        mapping = self.intrinsics.homography(Pose(), camera, Pose())
        warp = partial(cv2.warpPerspective, M=mapping, dsize=(camera.width, camera.height))
        depth, right = self.capture.depth, self.capture.right_image
        capture = replace(
            self.capture,
            image=warp(self.capture.image),
            depth=None if depth is None else warp(depth, flags=cv2.INTER_NEAREST),
            right_image=None if right is None else warp(right),
            intrinsics=None,
        )
        return Frame(capture, self.pose, self.is_new, camera)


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
    """Something that supplies devices: a simulation, or real hardware.

    A simulation also has `truth(time)`, which gives the env its ground truth.
    """

    @property
    def spec(self) -> RigSpec:
        """The rig's description, known before anything connects."""

    def start(self, rng: np.random.Generator) -> Devices:
        """Begin an episode. All randomness descends from `rng`."""

    def close(self) -> None:
        """Halt the head and release everything. A second call does nothing."""
