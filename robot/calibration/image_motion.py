"""Works out a camera's geometry and delay from how its picture moved while the head turned."""

import cmath
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from saccadia.hal.cameras.corners import grid_corners, track_corners
from saccadia.hal.geometry import Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import DeviceError

LONGEST_DELAY_S = 1.5

_PAIR_S = 0.3
_CELL_PX = 28
_FEWEST_CORNERS = 8
_CLEAR_DISTORTION = 0.03


class CalibrationSweep(NamedTuple):
    """Grey pictures with their times of arrival, and the head's (n, 2) path with its times."""

    pictures: list[Image]
    arrivals: Array
    path: Array
    path_times: Array

    def poses(self, delay: float) -> Array:
        """Return the pose at each picture's exposure, if that was `delay` before its arrival."""
        times = self.arrivals - delay
        return np.stack([np.interp(times, self.path_times, axis) for axis in self.path.T], axis=1)


class CameraFit(NamedTuple):
    """How the pictures differ from what the rig's description says."""

    focal: float
    """In picture widths."""
    roll: float
    """Radians clockwise that would make the picture upright."""
    delay: float
    distortion: float
    """OpenCV's k1."""
    signs: tuple[int, int]


def fit_sweep(sweep: CalibrationSweep) -> CameraFit:
    """Fit the camera, raising `DeviceError` if the picture did not follow the head."""
    path = _picture_path(sweep.pictures)
    gap = max(1, round(_PAIR_S / float(np.median(np.diff(sweep.arrivals)))))
    guess = _rough_fit(sweep, path, gap)
    pairs = []
    for first in range(0, len(path) - gap, max(1, gap // 3)):
        last = first + gap
        before, after = _track(
            sweep.pictures[first], sweep.pictures[last], path[last] - path[first]
        )
        pairs.append((first, last, before, after))

    def misfit(values: Array) -> Array:
        focal, roll, delay, distortion = (*values, 0.0)[:4]
        poses = sweep.poses(delay) * guess.signs
        errors = []
        for first, last, *points in pairs:
            before, after = (_ideal(each / focal, roll, distortion) for each in points)
            start, end = (rotation_camera_to_base(Pose(*poses[i])) for i in (first, last))
            x, y, z = end.T @ start @ np.stack([before.real, before.imag, np.ones(len(before))])
            errors.append((x + 1j * y) / z - after)
        pixels: Array = np.concatenate(errors).view(float) * focal * sweep.pictures[0].shape[1]
        return pixels

    # Whatever moved by itself is an outlier, which this loss all but ignores.
    options = {"loss": "cauchy", "f_scale": 0.3, "x_scale": 0.01, "max_nfev": 30}
    values = least_squares(misfit, guess[:4], **options).x
    if abs(values[3]) < _CLEAR_DISTORTION or values[0] > 2:
        values = [*least_squares(misfit, values[:3], **options).x, 0.0]
    focal, roll, delay, distortion = map(float, values)
    return CameraFit(focal, roll, min(LONGEST_DELAY_S, max(0.0, delay)), distortion, guess.signs)


def _picture_path(pictures: list[Image]) -> Array:
    """Return how far the scene has slid by each picture, as complex picture widths."""
    shifts, blank = [0j], 0
    for earlier, later in pairwise(pictures):
        before, after = _track(earlier, later, 0j)
        if len(before) < _FEWEST_CORNERS:
            shifts.append(0j)
            blank += 1
        else:
            shifts.append(
                complex(np.median((after - before).real), np.median((after - before).imag))
            )
    if blank > len(pictures) / 3:
        raise DeviceError(
            "the picture has too little detail to tell how it moves: take off the lens cap, "
            "focus, add light, or turn the base to face something with texture"
        )
    return np.cumsum(shifts)


def _rough_fit(sweep: CalibrationSweep, path: Array, gap: int) -> CameraFit:
    """Find the delay at which the picture's slide is most nearly linear in the head's turn."""
    slides = path[gap:] - path[:-gap]
    # Away from the horizon, pan slides the picture less.
    scales = math.cos(sweep.path[:, 1].mean()), 1

    def regress(delay: float) -> tuple[float, float, Array]:
        poses = sweep.poses(delay)
        turns = (poses[gap:] - poses[:-gap]) * scales
        gains = np.linalg.lstsq(turns, slides, rcond=1e-2)[0]
        return float(np.sum(np.abs(turns @ gains - slides) ** 2)), delay, gains

    delays = np.arange(0, LONGEST_DELAY_S, 0.01).tolist()
    unexplained, delay, (pan, tilt) = min(map(regress, delays), key=lambda fit: fit[0])
    if unexplained >= 0.3 * np.sum(np.abs(slides) ** 2) or max(abs(pan), abs(tilt)) < 0.1:
        raise DeviceError(
            "the picture does not move with the head, so the camera is not on the head, "
            "or is another one: fix it to the head, or try another --camera"
        )
    # An axis that the limits hold still is taken to be as described.
    is_still = np.ptp(sweep.path, axis=0) < math.radians(0.5)
    pan, tilt = tilt / 1j if is_still[0] else pan, pan * 1j if is_still[1] else tilt
    if abs((tilt / pan if pan else 0j).imag) < 0.75 or abs(tilt) > abs(pan) / 0.75:
        axis = "tilt" if abs(tilt) < abs(pan) else "pan"
        raise DeviceError(
            f"the {axis} axis turns the picture less than it should: look for a stalled motor, "
            "a loose mount or a stretched picture"
        )
    # A half turn of the picture looks just like two reversed axes. The smaller roll is taken,
    # but a camera on its side is taken to be on an upright head.
    pan_sign = -1 if abs(cmath.phase(pan)) > 0.75 * math.pi else 1
    tilt_sign = pan_sign if (tilt / pan).imag > 0 else -pan_sign
    return CameraFit(abs(pan), -cmath.phase(pan * pan_sign), delay, 0.0, (pan_sign, tilt_sign))


def _track(earlier: Image, later: Image, shift: complex) -> tuple[Array, Array]:
    """Return matching points of two pictures, as complex picture widths from the centre."""
    height, width = earlier.shape
    guess = np.array([shift.real, shift.imag], np.float32) * width
    matches = track_corners(earlier, later, grid_corners(earlier, _CELL_PX), guess)
    centre = complex(width - 1, height - 1) / 2
    before, after = (points.astype(float) @ (1, 1j) for points in matches)
    return (before - centre) / width, (after - centre) / width


def _ideal(points: Array, roll: float, distortion: float) -> Array:
    """Undistort and roll complex points that are given in focal lengths."""
    ideal = points
    for _ in range(4):
        ideal = points / np.maximum(0.2, 1 + distortion * np.abs(ideal) ** 2)
    return ideal * cmath.exp(1j * roll)
