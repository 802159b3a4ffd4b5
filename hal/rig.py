"""A head and camera used together: every aim is limited, every picture gets its pose."""

import logging
import math

import numpy as np

from saccadia.hal.contracts import Aim, Backend, Devices, Frame, HeadState, Health
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.mount import MountCheck
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError, InputError
from saccadia.hal.support.redact import redact

_STALE_S = 1.2
_AT_HOME = math.radians(0.35)
_STUCK_S = 15.0
_SETTLING_S = 0.3
_log = logging.getLogger(__name__)


class Rig:
    """The only way from a policy to a head, whichever backend supplies it.

    Args:
        backend: Supplies the devices.
        check_mount: Whether to end the run if the picture does not move as the head does.
    """

    def __init__(self, backend: Backend, *, check_mount: bool = False) -> None:
        self.backend = backend
        self.limits = backend.spec.limits
        """The rig's limits; once it is started, no wider than the head's own range."""
        self._intrinsics = backend.spec.camera.pinhole
        self._checks_mount = check_mount
        self._mount: MountCheck | None = None
        self.overruns = 0
        """How many steps of this episode took longer than a frame to ask for."""
        self._devices: Devices | None = None
        self._stepped_at = 0.0
        self._captured_at = -np.inf
        self._fresh_at = 0.0
        self._camera_fault = ""

    @property
    def spec(self) -> RigSpec:
        """The rig's description."""
        return self.backend.spec

    @property
    def devices(self) -> Devices:
        """The present episode's devices."""
        if self._devices is None:
            raise InputError("the rig is not started: call reset() first")
        return self._devices

    @property
    def time(self) -> float:
        """When the latest frame was handed over, on the devices' clock."""
        return self._stepped_at

    def reset(self, rng: np.random.Generator) -> Frame:
        """Begin an episode at home, or at the backend's `start_pose`; return its first frame."""
        earlier, self._devices = self._devices, self.backend.start(rng)
        self.overruns = 0
        self._captured_at = -np.inf
        self._camera_fault = ""
        reach = getattr(self._devices.head, "reach", None)
        self.limits = self.spec.limits.narrowed(*reach) if reach else self.spec.limits
        self._mount = MountCheck(self.spec, self._devices.head) if self._checks_mount else None
        start = self.limits.in_range(getattr(self.backend, "start_pose", None) or Pose())
        self._go_to(start, in_use=earlier is not None and earlier.head is self._devices.head)
        self._stepped_at = self._fresh_at = self.devices.clock.now()
        return self.next_frame()

    def state(self) -> HeadState:
        """Estimate the head's state at `time`."""
        return self.devices.head.state(self._stepped_at)

    def health(self) -> Health:
        """Report on the head and the camera; raise `DeviceError` if the run cannot go on."""
        health = self.devices.head.health()
        if self._camera_fault:
            return health._replace(
                fault="; ".join(filter(None, (health.fault, self._camera_fault)))
            )
        return health

    def aim(self, aim: Aim) -> Aim:
        """Limit `aim`, send it, and return what was sent. Without pictures, the head stays put."""
        head, _, clock = self.devices
        clock.sleep_until(self._stepped_at + self.spec.think_s)
        pose = self.state().pose
        if self._camera_fault:
            return Aim(pose, time=self._stepped_at)
        sent = self._limited(aim, pose)
        if self._mount is not None:
            sent = self._limited(self._mount.guard(sent, pose), pose)
        head.aim(sent)
        return sent

    def next_frame(self) -> Frame:
        """Wait for the camera's next picture, or repeat the last if that is late."""
        head, camera, clock = self.devices
        period = 1 / self.spec.camera.fps
        self.overruns += clock.now() > self._stepped_at + period
        capture = camera.read(self._stepped_at + 1.5 * period)
        self._stepped_at = clock.now()
        is_new, self._captured_at = capture.time > self._captured_at, capture.time
        self._watch_camera(is_new)
        pose = head.state(capture.time).pose
        frame = Frame(capture, pose, is_new, capture.intrinsics or self._intrinsics)
        if is_new and self._mount is not None:
            try:
                self._mount.update(frame)
            except DeviceError:
                head.halt()
                raise
        return frame

    def close(self) -> None:
        """Halt the head and release the devices."""
        self._devices = None
        self.backend.close()

    def _limited(self, aim: Aim, pose: Pose) -> Aim:
        direction = self.limits.reachable(aim.direction, pose)
        return Aim(direction, self.limits.in_speed(aim.velocity), self._stepped_at)

    def _watch_camera(self, is_new: bool) -> None:
        if is_new:
            if self._camera_fault:
                _log.warning("the camera is back")
            self._fresh_at, self._camera_fault = self._stepped_at, ""
            return
        camera = self.spec.camera
        is_stale = self._stepped_at - self._fresh_at > max(_STALE_S, 3 / camera.fps)
        if is_stale and not self._camera_fault:
            name = "camera" if camera.source is None else f"camera {redact(str(camera.source))}"
            self._camera_fault = f"{name}: no new picture; it is frozen, lost or not on the head"
            _log.warning("%s; the head is halted until it is back", self._camera_fault)
            self.devices.head.halt()

    def _go_to(self, start: Pose, in_use: bool) -> None:
        """Lead the head to `start`. One that is `in_use` may have a command still on its way."""
        head, _, clock = self.devices
        limits = self.limits
        progress_at = clock.now()
        nearest, settled_at = math.inf, progress_at + _SETTLING_S * in_use
        while True:
            now = clock.now()
            pose, velocity = head.state(now)
            distance = separation(pose, start)
            if distance < _AT_HOME and math.hypot(*velocity) < _AT_HOME and now >= settled_at:
                break
            if distance < nearest - _AT_HOME:
                nearest, progress_at = distance, now
            fault = head.health().fault
            if now > progress_at + _STUCK_S:
                head.halt()
                raise DeviceError(f"the head cannot go home: {fault or 'it comes no nearer'}")
            head.aim(Aim(limits.reachable(start, pose), time=now))
            clock.sleep_until(now + 1 / 30)
        if nearest < math.inf:
            # The first picture should show the view from there.
            clock.sleep_until(now + self.spec.camera.delay_s + 1 / self.spec.camera.fps)
