"""The search plan for one picture: from colour and depth to a tour of gaze gates."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from saccadia.attention.search.gates import MAX_GATES, RemainingUtility, choose_gates
from saccadia.attention.search.scene import Scene
from saccadia.attention.search.settings import SearchSettings
from saccadia.attention.search.tour import saccades, short_tour
from saccadia.attention.search.utility import Analysis, analyse, finish
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.limits import Limits
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError

_SATURATION = 2.0
"""Low, so that each thing in a picture gets a gate before the most patterned gets several."""
_FAMILIARITY = 0.75
"""High, since a picture's things are wider than the fovea and one gate on each is enough."""
_ANY_DIRECTION = Limits(tilt_deg=(-89, 89))


class PlannedGate(NamedTuple):
    """A place to look: a row of gates.csv."""

    x: int
    y: int
    depth_m: float
    """Along the view; 0 is missing."""
    pan_deg: float
    tilt_deg: float
    utility: float
    """The share of the picture's expected utility that this gate uses up."""


class Rotation(NamedTuple):
    """One saccade of the tour: a row of tour.csv."""

    gate: int
    """The gate that it leads to, counted from 1."""
    turn_pan_deg: float
    turn_tilt_deg: float
    pan_deg: float
    """Where it ends."""
    tilt_deg: float


@dataclass(frozen=True)
class Plan:
    """Gates in visiting order, from the picture's centre, and the maps that they came from."""

    gates: list[PlannedGate]
    analysis: Analysis

    @property
    def share(self) -> float:
        """The share of the expected utility that the gates use up."""
        return sum(gate.utility for gate in self.gates)

    def rotations(self, limits: Limits = _ANY_DIRECTION) -> list[Rotation]:
        """Return the tour as saccades within the amplitude limit, which is 9° by default."""
        rotations, pose = [], Pose()
        for number, gate in enumerate(self.gates, 1):
            for stop in saccades(pose, Pose.from_degrees(gate.pan_deg, gate.tilt_deg), limits):
                turn = stop.offset(pose, -1)
                rotations.append(Rotation(number, *turn.degrees(), *stop.degrees()))
                pose = stop
        return rotations


def plan_search(
    image: Image,
    depth: Array | None = None,
    *,
    fov_deg: float,
    gates: int | None = None,
    settings: SearchSettings | None = None,
) -> Plan:
    """Plan where to look in one picture.

    Args:
        image: uint8 RGB.
        depth: Aligned with `image`: float metres or uint16 millimetres, with 0 or NaN where it
            is missing. None plans from colour alone.
        fov_deg: The picture's horizontal view.
        gates: How many gates; by default the fewest that use up `settings.share` of the utility.
        settings: The model's constants.
    """
    settings = settings or SearchSettings()
    camera = picture_camera(image, fov_deg)
    if gates is not None and not 1 <= gates <= MAX_GATES:
        raise InputError(f"gates must be from 1 to {MAX_GATES}, not {gates}")
    if depth is not None:
        depth = in_metres(depth, camera)
        if not depth.any():
            raise InputError("every depth is missing: leave the depth out to plan from colour")
    scene = Scene.of_picture(image, depth, camera, settings.fovea)
    # Relief picks out things that fit in the fovea, and would pass over a picture's wider ones.
    analysis = finish(analyse(scene, settings.updated({"relief": 0}), _SATURATION))
    remaining = RemainingUtility(analysis, settings.fovea, familiarity=_FAMILIARITY)
    chosen = choose_gates(remaining, settings.share, gates)

    cells = np.array([(gate.column, gate.row) for gate in chosen])
    pixels = ((cells + 0.5) * np.divide(image.shape[1::-1], scene.seen.shape[::-1])).astype(int)
    directions = camera.directions(pixels, Pose())
    planned = []
    for index in short_tour(Pose(), directions):
        x, y = pixels[index].tolist()
        depth_m = 0.0 if depth is None else float(depth[y, x])
        pan_deg, tilt_deg = Pose(*directions[index]).degrees()
        planned.append(PlannedGate(x, y, depth_m, pan_deg, tilt_deg, chosen[index].utility))
    return Plan(planned, analysis)


def picture_camera(image: Image, fov_deg: float) -> Pinhole:
    """Check a picture and its horizontal view, and return the camera that took it."""
    if image.dtype != np.uint8 or image.shape[2:] != (3,):
        raise InputError(f"a picture is uint8, height × width × 3, not {image.dtype} {image.shape}")
    height, width = image.shape[:2]
    camera = {"width": width, "height": height, "fov_deg": fov_deg}
    return CameraSpec.parse(camera, "the picture").pinhole


def in_metres(depth: Array, camera: Pinhole) -> Array:
    """Check a depth picture against its camera, and return float32 metres with 0 for missing."""
    if depth.dtype.itemsize == 1:
        raise InputError("the depth picture is 8-bit: it must be 16-bit, in millimetres")
    if depth.ndim != 2:
        raise InputError(f"depth must have one channel, not the shape {depth.shape}")
    if depth.shape != (camera.height, camera.width):
        raise InputError(
            f"the depth picture is {depth.shape[1]}×{depth.shape[0]}, "
            f"but the colour picture is {camera.width}×{camera.height}"
        )
    metres = depth.astype(np.float32)
    if depth.dtype.kind != "f":
        # Many sensors write the largest 16-bit value for what is out of range.
        metres *= (depth < 65535) / np.float32(1000)
    metres[~((metres > 1e-6) & (metres < math.inf))] = 0
    return metres
