"""The way in to a real rig, which never closes the loop on a guess."""

import math
from weakref import WeakValueDictionary

from saccadia.hal.errors import InputError
from saccadia.hal.real import RealBackend, is_recording
from saccadia.hal.spec import RigSpec

_measured: WeakValueDictionary[RigSpec, RealBackend] = WeakValueDictionary()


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
    twin = _measured.get(spec)
    if twin and twin.is_open:
        return RealBackend(twin.spec)
    backend = _measured[spec] = RealBackend(measure(spec))
    return backend


def measure(spec: RigSpec) -> RigSpec:
    """Calibrate a real rig, with pictures large enough for that whatever size `spec` asks for."""
    from saccadia.robot.calibration import WORKING_WIDTH, calibrate

    if is_recording(spec.camera):
        raise InputError(f"{spec.camera.source} is a video file: the camera must be on the head")
    size = {"width": spec.camera.width, "height": spec.camera.height}
    factor = math.ceil(WORKING_WIDTH / spec.camera.width)
    larger = spec.updated({"camera": {name: side * factor for name, side in size.items()}})
    return calibrate(RealBackend(larger)).updated({"camera": size})


def _for_recording(spec: RigSpec) -> RigSpec:
    from saccadia.hal.video import Video

    if spec.camera.right_source is not None:
        raise InputError("a stereo pair needs two live cameras, not a video file")
    fps = Video(str(spec.camera.source)).fps
    return spec.updated({"camera": {"fps": min(240.0, max(1.0, fps))}})
