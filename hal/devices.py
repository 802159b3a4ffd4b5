"""Opens the head or camera that a rig names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from saccadia.hal.cameras.pictures import is_sequence
from saccadia.hal.clock import Clock
from saccadia.hal.contracts import Camera, Head
from saccadia.hal.spec import CameraSpec, RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.plugins import Registry, call_factory, is_reference

EMULATOR = "emulator"
"""The name of a port that has an emulated unit of its own."""

HeadOpener: TypeAlias = Callable[[RigSpec, Clock, np.random.Generator], Head]
CameraOpener: TypeAlias = Callable[[RigSpec, Clock, Head], Camera]


def _serial_head(spec: RigSpec, clock: Clock, rng: np.random.Generator) -> Head:
    from saccadia.hal.ptu.driver.serial_head import SerialHead

    return SerialHead(str(spec.head.port), spec, clock)


def _emulated_head(spec: RigSpec, clock: Clock, rng: np.random.Generator) -> Head:
    from saccadia.hal.ptu.emulator.emulated_head import EmulatedHead

    return EmulatedHead(spec, clock, rng)


def _own_head(
    factory: Callable[..., Any], spec: RigSpec, clock: Clock, rng: np.random.Generator
) -> Head:
    head: Head = call_factory(factory, "head", spec, clock, options=spec.head.options)
    return head


def _live_camera(spec: RigSpec, clock: Clock, head: Head) -> Camera:
    from saccadia.hal.cameras.live_camera import LiveCamera

    return LiveCamera(spec.camera, clock, head)


def _file_camera(spec: RigSpec, clock: Clock, head: Head) -> Camera:
    from saccadia.hal.cameras.file_camera import FileCamera
    from saccadia.hal.cameras.video import Video

    return FileCamera(Video(str(spec.camera.source)), spec.camera, clock, head)


def _own_camera(factory: Callable[..., Any], spec: RigSpec, clock: Clock, head: Head) -> Camera:
    from saccadia.hal.cameras.plugin_camera import PluginCamera

    camera = call_factory(factory, "camera", spec, clock, options=spec.camera.options)
    return PluginCamera(camera, spec.camera)


HEADS = Registry[HeadOpener](
    "head", {EMULATOR: _emulated_head}, lambda factory: partial(_own_head, factory), _serial_head
)
CAMERAS = Registry[CameraOpener](
    "camera", {}, lambda factory: partial(_own_camera, factory), _live_camera
)


def open_head(spec: RigSpec, clock: Clock, rng: np.random.Generator) -> Head:
    """Connect to the head at `spec.head.port`."""
    return HEADS.find(str(spec.head.port))(spec, clock, rng)


def open_camera(spec: RigSpec, clock: Clock, head: Head) -> Camera:
    """Open the camera at `spec.camera.source`."""
    if _is_on_disk(spec.camera.right_source):
        raise InputError("a stereo pair needs two live cameras, not a video file")
    opener = _file_camera if is_recording(spec.camera) else CAMERAS.find(str(spec.camera.source))
    return opener(spec, clock, head)


def is_serial(port: str) -> bool:
    """Tell a device or pyserial URL from the emulator and from another make of head."""
    return not is_reference(port) and HEADS.find(port) is _serial_head


def is_recording(spec: CameraSpec) -> bool:
    """Tell a video file or an image sequence from a live camera."""
    return _is_on_disk(spec.source)


def _is_on_disk(source: int | str | None) -> bool:
    """OpenCV would play any of these as if it were live, and the head would chase its picture."""
    if not isinstance(source, str):
        return False
    if source.startswith("file:"):
        return True
    return "://" not in source and (Path(source).is_file() or is_sequence(Path(source)))
