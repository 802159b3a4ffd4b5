"""The way in to a real rig, which never closes the loop on a guess."""

import math
from contextlib import closing
from weakref import WeakValueDictionary

import numpy as np

from saccadia.hal.clock import WallClock
from saccadia.hal.devices import is_recording, open_head
from saccadia.hal.real import RealBackend
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError

_AT_END_DEG = 0.5
_measured: WeakValueDictionary[str, RealBackend] = WeakValueDictionary()


def real_backend(spec: RigSpec) -> RealBackend:
    """Return the backend for the head and camera that `spec` names.

    A rig that is not calibrated is measured first, so go by the backend's `spec` from then on.
    """
    if spec.camera.stereo:
        spec = spec.updated({"camera": {"baseline_m": spec.camera.stereo.baseline_m}})
    if is_recording(spec.camera):
        return RealBackend(_for_recording(spec))
    if spec.calibrated:
        return RealBackend(spec)
    # Gymnasium's checker makes a second env while the first still holds the port.
    twin = _measured.get(key := spec.model_dump_json())
    if twin and twin.is_open:
        return RealBackend(twin.spec)
    backend = _measured[key] = RealBackend(measure(spec))
    return backend


def measure(spec: RigSpec) -> RigSpec:
    """Calibrate a real rig where its head stands, with pictures large enough for that."""
    from saccadia.robot.calibration.calibration import REACH, WORKING_WIDTH, calibrate

    if is_recording(spec.camera):
        raise InputError(f"{spec.camera.source} is a video file: the camera must be on the head")
    size = {"width": spec.camera.width, "height": spec.camera.height}
    factor = math.ceil(WORKING_WIDTH / spec.camera.width)
    larger = spec.updated({"camera": {name: side * factor for name, side in size.items()}})
    backend = RealBackend(larger)
    clock = WallClock()
    with closing(open_head(spec, clock, np.random.default_rng(0))) as head:
        pan_deg, tilt_deg = head.state(clock.now()).pose.degrees()
    nearby = {
        "pan_deg": room_to_measure(pan_deg, spec.limits.pan_deg, math.degrees(REACH)),
        "tilt_deg": room_to_measure(tilt_deg, spec.limits.tilt_deg, math.degrees(REACH)),
    }
    backend.spec = larger.model_copy(update={"limits": spec.limits.model_copy(update=nearby)})
    measured = calibrate(backend).model_dump(exclude_unset=True, exclude={"limits"})
    return spec.updated(measured).updated({"camera": size})


def room_to_measure(
    angle: float, permitted: tuple[float, float], reach: float
) -> tuple[float, float]:
    """Return the range in which an axis that stands at `angle` may move before its sign is known.

    With the other sign the permitted range is mirrored. The axis stays inside each of the two that
    it stands in, unless that leaves too little room to tell which is true.
    """
    low, high = angle - reach, angle + reach
    for start, end in (permitted, (-permitted[1], -permitted[0])):
        if start - _AT_END_DEG <= angle <= end + _AT_END_DEG:
            low, high = max(low, start), min(high, end)
    if high - low < reach / 2 and permitted[0] != -permitted[1]:
        return angle - reach / 3, angle + reach / 3
    return low, high


def _for_recording(spec: RigSpec) -> RigSpec:
    from saccadia.hal.cameras.video import Video

    if spec.camera.right_source is not None:
        raise InputError("a stereo pair needs two live cameras, not a video file")
    fps = Video(str(spec.camera.source)).fps
    return spec.updated({"camera": {"fps": min(240.0, max(1.0, fps))}})
