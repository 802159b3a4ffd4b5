"""The self-test of a rig: each part in turn, until one is found wanting."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress

import numpy as np

from saccadia.hal.clock import Clock, WallClock
from saccadia.hal.contracts import Camera, Head
from saccadia.hal.devices import is_recording, is_serial, open_camera, open_head
from saccadia.hal.ptu.driver.driver import NoAnswerError
from saccadia.hal.ptu.driver.serial_head import SerialHead
from saccadia.hal.spec import BAUD_RATES, RigSpec
from saccadia.hal.support.errors import DeviceError

_WATCH_S = 1.5
_CALIBRATE = "run `saccadia calibrate`, and give the file that it writes as --rig"


def check_devices(spec: RigSpec, reset: bool) -> Iterator[str]:
    """Yield what is well with a real head and its camera, if it has one.

    Args:
        spec: The rig.
        reset: Whether to recalibrate the head, which sweeps its whole range.

    Raises:
        DeviceError: Says what is wrong, and what to do.
    """
    clock = WallClock()
    with closing(_connect(spec, clock, reset)) as head:
        yield from _describe(head, spec)
        if spec.camera.source is not None:
            with closing(open_camera(spec, clock, head)) as camera:
                if is_recording(spec.camera):
                    raise DeviceError(
                        f"{spec.camera.source} is a video file, so the camera is not on the head: "
                        "it will do for a dry run with `saccadia run`, but cannot be checked"
                    )
                yield _watch(camera, clock)


def check_motion(described: RigSpec, measured: RigSpec) -> Iterator[str]:
    """Compare a rig with its description, in the manner of `check_devices`."""
    yield "mount: the picture moves with the head"
    said, found = described.camera, measured.camera
    roll = math.remainder(found.roll_deg - said.roll_deg, 360)
    if abs(roll) > 45:
        raise DeviceError(f"the camera is on its side, rolled by {roll:.0f}°: {_CALIBRATE}")
    flipped = [
        axis
        for axis in ("pan", "tilt")
        if getattr(measured.head, f"{axis}_sign") != getattr(described.head, f"{axis}_sign")
    ]
    if len(flipped) == 2:
        raise DeviceError(
            f"pan and tilt are both reversed: {_CALIBRATE}; add --upside-down if the picture is"
        )
    if flipped:
        raise DeviceError(f"the {flipped[0]} axis is reversed: {_CALIBRATE}")
    yield "axes: positive pan looks left, and positive tilt up"
    if described.calibrated:
        view = (found.lens_fov_deg if said.lens_fov_deg else None) or found.fov_deg
        for name, change, tolerance, unit in (
            ("field of view", 100 * (view / (said.lens_fov_deg or said.fov_deg) - 1), 5, "%"),
            ("roll", roll, 2, "°"),
            ("delay", 1000 * (found.delay_s - said.delay_s), 30, " ms"),
        ):
            if abs(change) > tolerance:
                raise DeviceError(
                    f"the camera's {name} is {change:+.0f}{unit} off the rig file's: {_CALIBRATE}"
                )
    yield f"view: {found.fov_deg:.1f}° wide, {1000 * found.delay_s:.0f} ms late"


def _connect(spec: RigSpec, clock: Clock, reset: bool) -> Head:
    port = str(spec.head.port)
    if not is_serial(port):
        return open_head(spec, clock, np.random.default_rng(0))
    try:
        return SerialHead(port, spec, clock, reset=reset)
    except NoAnswerError as error:
        silence = error.detail
    # A network port has no baud rate to try.
    for baud in () if port.lower().startswith("socket://") else BAUD_RATES[::-1]:
        if baud != spec.head.baud:
            with suppress(NoAnswerError):
                other = spec.updated({"head": {"baud": baud, "run_baud": None}})
                SerialHead(port, other, clock, silence_s=0).close()
                raise DeviceError(
                    f"{port}: the unit answers at {baud} baud, not {spec.head.baud}: "
                    f"add `--set rig.head.baud={baud}`, or put that in the rig file"
                )
    raise DeviceError(
        f"{silence}, and the unit is silent at every other baud rate: check its power, the cable, "
        "that this is its port, and that its unit ID is 0"
    )


def _describe(head: Head, spec: RigSpec) -> Iterator[str]:
    if not (isinstance(head, SerialHead) and head.driver.controller):
        yield f"head: {spec.head.port} is connected"
        return
    link, info = head.driver.link, head.driver.controller.info
    yield f"head: {info.version.split(',')[0]}"
    if info.user_limits:
        yield "limits: user limits are in force in the unit, and the head stays within them"
    for name, axis in zip(("pan", "tilt"), info.axes, strict=True):
        low, high, top, step = (
            math.degrees(counts * axis.step) for counts in (axis.low, axis.high, axis.max_speed, 1)
        )
        yield f"{name}: {low:.1f}° to {high:.1f}° in steps of {step:.4f}°, up to {top:.0f}°/s"
    yield f"link: {1 / max(link.round_trip(7), 1e-3):.0f} commands a second"


def _watch(camera: Camera, clock: Clock) -> str:
    end, times = clock.now() + _WATCH_S, set()
    while clock.now() < end:
        times.add(camera.read(end).time)
    if len(times) < 2:
        raise DeviceError("the camera gave one frame and then no frames: reconnect or restart it")
    return f"camera: {(len(times) - 1) / (max(times) - min(times)):.0f} frames a second"
