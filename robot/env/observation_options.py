"""The optional observations. None reads ground truth, so each is the same on a real rig."""

from typing import Annotated, Any

import cv2
import numpy as np
from gymnasium import spaces
from pydantic import Field

from saccadia.hal.cameras.stereo import stereo_depth
from saccadia.hal.contracts import Capture
from saccadia.hal.spec import MAX_PICTURE_SIDE, RigSpec
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.settings import Settings
from saccadia.robot.env.observation import Observation, View
from saccadia.robot.env.saliency_observation import SaliencyObservation, candidates_space, map_space

FURTHEST_M = 1000.0

_Side = Annotated[int, Field(ge=8, le=MAX_PICTURE_SIDE)]


class ObservationOptions(Settings):
    """What an observation holds beyond the entries that every one has."""

    depth: bool = False
    """Adds `depth`: metres along the view for each pixel, 0 where it is missing."""
    image_size: tuple[_Side, _Side] | None = None
    """Scales `image` and `depth` to this width and height, keeping the camera's whole view."""
    saliency_map: bool = False
    """Adds `saliency_map`: the motion saliency of the latest picture."""
    candidates: int = Field(default=0, ge=0, le=32)
    """Adds `candidates`: this many peaks of that map, best first."""


class OptionalObservations:
    """Adds to an observation whatever the options ask for and it does not yet have.

    Args:
        rig: The rig's description.
        options: What is wanted.
        given: The space of the observations that it will be called with.
    """

    def __init__(self, rig: RigSpec, options: ObservationOptions, given: spaces.Space[Any]) -> None:
        assert isinstance(given, spaces.Dict)
        entries = dict(given.spaces)
        if options.depth and "depth" not in entries:
            raise InputError("this policy needs depth: make the env with depth=True")
        self._size = options.image_size
        if self._size:
            width, height = self._size
            entries["image"] = spaces.Box(0, 255, (height, width, 3), np.uint8)
            if "depth" in entries:
                entries["depth"] = depth_space(width, height)
        if options.saliency_map:
            entries["saliency_map"] = map_space()
        if options.candidates:
            entries["candidates"] = candidates_space(options.candidates, rig)
        self.space = spaces.Dict(entries)
        """The space of the observations that it returns."""
        self._rig = rig
        self._adds_map = options.saliency_map and "saliency_map" not in given.spaces
        has_candidates = entries.get("candidates") == given.spaces.get("candidates")
        self._candidates = 0 if has_candidates else options.candidates
        self.reset()

    def reset(self) -> None:
        """Begin an episode."""
        self._motion = (
            SaliencyObservation(self._rig) if self._adds_map or self._candidates else None
        )

    def __call__(self, observation: Observation) -> Observation:
        """Return the observation in `space`."""
        sensed = dict(observation)
        if self._motion is not None:
            view = View.of(observation)
            self._motion.update(view)
            if self._adds_map:
                sensed["saliency_map"] = self._motion.saliency_map()
            if self._candidates:
                sensed["candidates"] = self._motion.candidates(self._candidates, view)
        if self._size:
            sensed["image"] = cv2.resize(sensed["image"], self._size, interpolation=cv2.INTER_AREA)
            if "depth" in sensed:
                # Averaging would invent depths between a near thing and a far or missing one.
                nearest = cv2.INTER_NEAREST_EXACT
                sensed["depth"] = cv2.resize(sensed["depth"], self._size, interpolation=nearest)
        return sensed


def depth_space(width: int, height: int) -> spaces.Box:
    """Return the space of `depth`."""
    return spaces.Box(0, FURTHEST_M, (height, width))


def depth_of(capture: Capture, rig: RigSpec) -> Array:
    """Return a new array of the depth that a capture has, or that its stereo pair gives."""
    camera = rig.camera
    if capture.depth is not None:
        depth = capture.depth
    elif capture.right_image is not None:
        focal_px = camera.pinhole.focal_px
        depth = stereo_depth(capture.image, capture.right_image, focal_px, camera.baseline_m)
    else:
        return np.zeros(capture.image.shape[:2], np.float32)
    return np.where((depth > 0) & (depth <= FURTHEST_M), depth, 0).astype(np.float32, copy=False)
