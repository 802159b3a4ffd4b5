"""Measures a rig by moving its head a little. Any scene with texture will do as a target."""

import math
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from saccadia.hal.cameras.lens import crop_scale, source_pinhole
from saccadia.hal.contracts import Aim, Backend
from saccadia.hal.geometry import AngularVelocity, Pinhole, Pose
from saccadia.hal.limits import Limits
from saccadia.hal.ptu.driver.driver import Driver
from saccadia.hal.rig import Rig
from saccadia.hal.spec import CameraSpec, RigSpec
from saccadia.hal.support.errors import DeviceError
from saccadia.robot.calibration.image_motion import CalibrationSweep, CameraFit, fit_sweep

WORKING_WIDTH = 320

REACH = math.radians(3.5)
_SPEED = math.radians(12)
_DWELL_S = 0.25
_TAIL_S = 0.6
_PATH_STEP_S = 0.004
_TIMING_S = 20.0


def calibrate(backend: Backend) -> RigSpec:
    """Return the backend's description with measured values in it, and close the backend."""
    rig = Rig(backend)
    try:
        rig.reset(np.random.default_rng(0))
        link = _time_link(rig)
        sweep = _record_sweep(rig)
        camera = rig.devices.camera
    finally:
        rig.close()
    spec, fit = backend.spec, fit_sweep(sweep)
    size = getattr(camera, "source_size", None)
    fps = (len(sweep.arrivals) - 1) / float(np.ptp(sweep.arrivals))
    timing = {"delay_s": round(fit.delay, 4), "fps": round(max(1.0, fps), 1)}
    signs = {
        "pan_sign": spec.head.pan_sign * fit.signs[0],
        "tilt_sign": spec.head.tilt_sign * fit.signs[1],
    }
    camera_values = _geometry(spec.camera, fit, size) | timing
    return spec.updated(
        {"calibrated": True, "camera": camera_values, "head": link | signs}, "the measured rig"
    )


def _time_link(rig: Rig) -> dict[str, float]:
    """Measure a PTU's pace and its delay from command to motion. Other heads have no such link."""
    head, _, clock = rig.devices
    driver = getattr(head, "driver", None)
    if not isinstance(driver, Driver):
        return {}
    driver.timing, deadline = True, clock.now() + _TIMING_S
    while driver.timing:
        _require_health(rig)
        if clock.now() > deadline:
            raise DeviceError("the head does not finish a short move: check the cable and the load")
        clock.sleep_until(clock.now() + 0.05)
    link = driver.link
    return {
        "command_s": round(max(0.0, link.service_s), 4),
        "motion_delay_s": round(link.latency(0), 4),
    }


def _record_sweep(rig: Rig) -> CalibrationSweep:
    head, camera = rig.devices.head, rig.spec.camera
    size = WORKING_WIDTH, round(WORKING_WIDTH * camera.height / camera.width)
    rig.next_frame()
    start = rig.time
    pictures, arrivals, path = [], [], [rig.state().pose]
    for ends, target, velocity in _legs(rig.limits):
        while (left := start + ends - rig.time) > 0:
            # Stop gliding early enough for the head not to sail past the leg's end.
            is_gliding = left > 0.1
            rig.aim(Aim(target.advanced(velocity, -left), velocity) if is_gliding else Aim(target))
            frame = rig.next_frame()
            _require_health(rig)
            while (time := start + len(path) * _PATH_STEP_S) < rig.time:
                path.append(head.state(time).pose)
            if frame.is_new:
                grey = cv2.cvtColor(frame.capture.image, cv2.COLOR_RGB2GRAY)
                pictures.append(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))
                arrivals.append(frame.capture.time + camera.delay_s)
    if len(pictures) < 12:
        raise DeviceError(
            f"the camera gave only {len(pictures)} frames in {rig.time - start:.0f} s"
        )
    times = start + np.arange(len(path)) * _PATH_STEP_S
    return CalibrationSweep(pictures, np.array(arrivals), np.array(path), times)


def _legs(limits: Limits) -> Iterator[tuple[float, Pose, AngularVelocity]]:
    """Yield a cross as near home as there is room, as each leg's end time, end and velocity."""
    here, time, speed = limits.home, _DWELL_S, min(_SPEED, 0.8 * limits.speed)
    yield time, here, AngularVelocity()
    low, high = np.radians([limits.pan_deg, limits.tilt_deg]).T
    margin = np.minimum(REACH, (high - low) / 2)
    centre = Pose(*np.clip(here, low + margin, high - margin).tolist())
    for offset in ((1, 0), (-1, 0), (0, 0), (0, 1), (0, -1), (0, 0)):
        there = limits.in_range(centre.offset(offset, REACH))
        if seconds := math.dist(here, there) / speed:
            velocity = AngularVelocity(
                (there.pan - here.pan) / seconds, (there.tilt - here.tilt) / seconds
            )
            yield time + seconds, there, velocity
            here, time = there, time + seconds + _DWELL_S
            yield time, here, AngularVelocity()
    yield time + _TAIL_S, here, AngularVelocity()


def _require_health(rig: Rig) -> None:
    if fault := rig.health().fault:
        raise DeviceError(fault)


def _geometry(camera: CameraSpec, fit: CameraFit, size: tuple[int, int] | None) -> dict[str, Any]:
    """Describe the camera anew. `size` is that of a real camera's own pictures."""
    focal_px = fit.focal * camera.width
    values: dict[str, Any] = {"source_size": size} if size else {}
    if not camera.stereo:
        roll_deg = camera.roll_deg + math.degrees(fit.roll)
        values["roll_deg"] = round(math.remainder(roll_deg, 360), 2) + 0.0
    if size and not camera.stereo:
        lens_px = source_pinhole(camera, size).focal_px * focal_px / camera.pinhole.focal_px
        values["lens_fov_deg"] = round(math.degrees(Pinhole(*size, lens_px).fov), 2)
        focal_px = lens_px / crop_scale(camera.model_copy(update=values), size)
        if fit.distortion and not camera.distortion:
            values["distortion"] = [round(fit.distortion, 3)]
    fov = Pinhole(camera.width, camera.height, focal_px).fov
    return values | {"fov_deg": round(math.degrees(fov), 2)}
