"""Finds and builds a detector by name."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from saccadia.hal.clock import VirtualClock
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.plugins import Registry
from saccadia.robot.detectors.feed import RunningFeed
from saccadia.robot.detectors.output import Detector
from saccadia.robot.detectors.settings import DetectorSettings
from saccadia.robot.detectors.simulated import SimulatedDetector
from saccadia.robot.env.env import GazeEnv


class DetectorRequest(NamedTuple):
    """What a detector may be built from."""

    name: str
    env: GazeEnv | None
    seed: int


_Builder: TypeAlias = Callable[[DetectorRequest], Detector]


def _faces(request: DetectorRequest) -> Detector:
    from saccadia.robot.detectors.faces import FaceDetector

    return FaceDetector()


def _hugging_face(request: DetectorRequest) -> Detector:
    from saccadia.robot.detectors.hugging_face import HuggingFaceDetector

    return HuggingFaceDetector(request.name.partition(":")[2])


def _simulated(request: DetectorRequest) -> Detector:
    if request.env is None or request.env.task is None:
        raise InputError(
            "the detector simulated reads ground truth, which only a scenario or footage with"
            " boxes has: name another, such as faces or hf:MODEL"
        )
    return SimulatedDetector(request.env.boxes, request.seed)


def _own_detector(factory: Callable[..., Any]) -> _Builder:
    try:
        with suppress(ValueError):  # Compiled code may have no signature.
            inspect.signature(factory).bind()
    except TypeError:
        name = getattr(factory, "__name__", "detect")
        raise InputError(
            f"a detector's factory takes no arguments, and {name} needs some: if it is the detector"
            f" itself, name a function that returns it, such as `def make(): return {name}`"
        ) from None

    def build(request: DetectorRequest) -> Detector:
        detector: Detector = factory()
        if not callable(detector):
            raise InputError(f"{request.name} must return a callable, not {detector!r:.60}")
        return detector

    return build


DETECTORS: Registry[_Builder] = Registry(
    "detector",
    {"faces": _faces, "hf": _hugging_face, "simulated": _simulated},
    _own_detector,
    prefixes=("hf",),
)


def make_feed(settings: DetectorSettings, env: GazeEnv | None, seed: int) -> RunningFeed:
    """Build the detector that `settings` name, for a policy that runs in `env`."""
    detector = settings.detector
    if isinstance(detector, str):
        detector = DETECTORS.find(detector)(DetectorRequest(detector, env, seed))
    if known := [name.casefold() for name in getattr(detector, "class_names", ())]:
        for name in settings.classes:
            if name.casefold() not in known and not name.isdigit():
                raise unknown("class", name, set(known))
    if env is not None and isinstance(detector, SimulatedDetector):
        kinds = sorted({kind.casefold() for kind in env.kinds})
        for name in settings.classes:
            if kinds and name.casefold() not in kinds:
                raise InputError(f"unknown class {name!r}: choose from {', '.join(kinds)}")
    # Ground truth is the latest picture's, so it cannot be read later from a thread.
    if env is None or isinstance(detector, SimulatedDetector):
        return RunningFeed(detector, settings)
    rig = env.rig
    return RunningFeed(detector, settings, lambda: not isinstance(rig.devices.clock, VirtualClock))
