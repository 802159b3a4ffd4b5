"""The geometry of a run's charts. They are SVG, so that a playhead can follow the video."""

import math
from typing import Any, NamedTuple

import numpy as np

from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array

_SCAN_PATH_SHAPE = 1.42
_LEAST_SPAN_DEG = 10.0


class ChartAxis(NamedTuple):
    """A span of values, from the left or top of a chart to its right or bottom."""

    start: float
    end: float

    def place(self, values: Any) -> Any:
        """Return where `values` fall, from 0 to 100."""
        return (values - self.start) / (self.end - self.start) * 100

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Return the places and labels of round values."""
        low, high = sorted(self)
        power = 10 ** math.floor(math.log10((high - low) / most))
        step = next(k * power for k in (1, 2, 5, 10, 20) if (high - low) / (k * power) <= most)
        values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(round(self.place(value), 2), f"{value:g}".replace("-", "−")) for value in values]


def scan_path(poses_deg: Array, probabilities: Array) -> dict[str, Any]:
    """Lay out the head's path as it would be seen from behind the camera, a line for each mode."""
    low, high = poses_deg.min(0), poses_deg.max(0)
    width = 1.15 * max(*(high - low) * (1, _SCAN_PATH_SHAPE), _LEAST_SPAN_DEG)
    pan, tilt = (low + high) / 2
    x = ChartAxis(pan + width / 2, pan - width / 2)
    y = ChartAxis(tilt + width / 2 / _SCAN_PATH_SHAPE, tilt - width / 2 / _SCAN_PATH_SHAPE)
    points = _points(x.place(poses_deg[:, 0]), y.place(poses_deg[:, 1]))
    lines = {mode.label: "" for mode in reversed(Mode)}
    for mode, start, end in zip(probabilities.argmax(1), points, points[1:], strict=False):
        lines[Mode(mode).label] += f"M{start}L{end}"
    return {"x": x, "y": y, "lines": lines, "shape": _SCAN_PATH_SHAPE}


def timeline(times: Array, poses_deg: Array, probabilities: Array) -> dict[str, Any]:
    """Lay out pan and tilt, and the stacked mode probabilities, against time."""
    x = ChartAxis(0.0, max(times[-1], 0.1))
    margin = max(0.08 * np.ptp(poses_deg), 1.0)
    y = ChartAxis(poses_deg.max() + margin, poses_deg.min() - margin)
    places = x.place(times)
    pan, tilt = ("M" + " ".join(_points(places, y.place(angles))) for angles in poses_deg.T)
    # Each band is drawn from its top to the floor, over the taller ones.
    tops = 100 - 100 * probabilities.cumsum(1)
    bands = {
        mode.label: f"M0 100 {' '.join(_points(places, tops[:, mode]))}V100"
        for mode in reversed(Mode)
    }
    return {"x": x, "y": y, "pan": pan, "tilt": tilt, "bands": bands, "shares": ChartAxis(1.0, 0.0)}


def _points(x: Array, y: Array) -> list[str]:
    return [f"{a:.2f} {b:.2f}" for a, b in zip(x.tolist(), y.tolist(), strict=True)]
