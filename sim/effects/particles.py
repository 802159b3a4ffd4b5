"""Small bright things in the air: snow and insects.

Both fill the whole sphere of pan and tilt, so the head meets new ones as it turns.
"""

import math

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.effects.effect import lay_over
from saccadia.sim.weather import Insects, Snow

_VIEWS = 360 * 180 // (60 * 45)
"""How many of the views for which densities are stated make up all of pan and tilt."""
_SPHERE = (-math.pi, -math.pi / 2), (math.pi, math.pi / 2)
_OPACITY = 0.8
_SUBPIXEL_BITS = 4
_FLUTTER_RAD_S, _FLUTTER_S = (1.0, 3.0), 0.05
"""A flake swings from side to side by as far as it falls in this time."""
_DART_S, _WEAVE_RAD_S, _WEAVE_S = (0.25, 0.6), (15.0, 30.0), 0.02
"""An insect weaves about its line by as far as it flies in this time."""


class Snowfall:
    """Flakes that fall, flutter and drift with the wind."""

    def __init__(
        self, snow: Snow, camera: Pinhole, exposure_s: float, rng: np.random.Generator
    ) -> None:
        self._camera, self._exposure_s = camera, exposure_s
        count = snow.flakes * _VIEWS
        self._starts = rng.uniform(*_SPHERE, (count, 2))
        nearness = rng.uniform(0.5, 1.5, count)
        self._velocities = np.outer(nearness, np.radians([snow.wind_deg_s, -snow.fall_deg_s]))
        self._sizes = math.radians(snow.size_deg) * nearness
        self._flutters = rng.uniform(*_FLUTTER_RAD_S, count)
        self._phases = rng.uniform(0, math.tau, count)

    def apply(self, image: Image, time: float, pose: Pose) -> Image:
        places = self._starts + time * self._velocities
        places[:, 0] += (
            _FLUTTER_S * self._velocities[:, 1] * np.sin(self._flutters * time + self._phases)
        )
        places[:, 1] = (places[:, 1] + math.pi / 2) % math.pi - math.pi / 2
        paths = np.stack([places - self._exposure_s * self._velocities, places])
        return _streaked(image, self._camera, pose, paths, self._sizes, np.ones(len(places)))


class Swarm:
    """Insects that dart into the light and out of it."""

    def __init__(
        self, insects: Insects, camera: Pinhole, exposure_s: float, rng: np.random.Generator
    ) -> None:
        self._insects, self._camera, self._exposure_s = insects, camera, exposure_s
        self._seed = int(rng.integers(2**63))
        self._second: int | None = None
        self._darts = np.empty((0, 0))

    def apply(self, image: Image, time: float, pose: Pose) -> Image:
        if (second := math.floor(time)) != self._second:
            self._second = second
            self._darts = np.vstack([self._darts_from(second - 1), self._darts_from(second)])
        begins, lasts = self._darts[:, :2].T
        darts = self._darts[(begins < time) & (time < begins + lasts)]
        begins, lasts, pans, tilts, headings, nearness, *weaves = darts.T
        from_middle = time - np.array([[self._exposure_s], [0]]) - begins - lasts / 2
        flown = [
            way * from_middle + _WEAVE_S * np.sin(weave * from_middle + headings)
            for way, weave in zip((np.cos(headings), np.sin(headings)), weaves, strict=True)
        ]
        speeds = math.radians(self._insects.speed_deg_s) * nearness
        paths = np.stack([pans + speeds * flown[0], tilts + speeds * flown[1]], axis=-1)
        sizes = math.radians(self._insects.size_deg) * nearness
        glow = np.minimum(1, 3 * np.cos(math.pi * from_middle[1] / lasts))
        return _streaked(image, self._camera, pose, paths, sizes, glow)

    def _darts_from(self, second: int) -> Array:
        """Draw those that begin in one second: when, how long, where, which way, and the rest."""
        rng = np.random.default_rng([self._seed, second % 2**32])
        spans = (
            (second, second + 1),
            _DART_S,
            *zip(*_SPHERE, strict=True),
            (0, math.tau),
            (0.6, 1.4),
            _WEAVE_RAD_S,
            _WEAVE_RAD_S,
        )
        lows, highs = np.transpose(spans)
        return rng.uniform(lows, highs, (rng.poisson(self._insects.darts_hz * _VIEWS), len(spans)))


def _streaked(
    image: Image, camera: Pinhole, pose: Pose, paths: Array, sizes: Array, glow: Array
) -> Image:
    """Paint white particles, each drawn out by its movement while the shutter was open.

    Args:
        image: The picture, which is overwritten.
        camera: What took it.
        pose: From where.
        paths: 2 × n × 2 pan and tilt, as the shutter opened and as it closed.
        sizes: n diameters in radians.
        glow: n shares of full brightness.
    """
    ends, widths = camera.pixels(paths, pose), sizes * camera.focal_px
    extent = np.array([camera.width, camera.height])
    # One that reaches in from further than this has come from beside or behind the camera.
    is_sane = (np.abs(ends) < 4 * extent.max()).all(axis=(0, 2))
    reaches_in = (ends.max(axis=0) > -widths[:, None]) & (
        ends.min(axis=0) < extent + widths[:, None]
    )
    seen = np.flatnonzero(is_sane & reaches_in.all(axis=1))
    if not len(seen):
        return image
    ends, widths = ends[:, seen], widths[seen]
    # The same light is spread along the streak, and over a whole pixel if it is smaller than one.
    spread = np.sqrt(widths / (widths + np.linalg.norm(ends[1] - ends[0], axis=1)))
    levels = 255 * _OPACITY * glow[seen] * spread * np.minimum(widths, 1) ** 2
    cover = np.zeros(image.shape[:2], np.uint8)
    tails, heads = np.rint(ends * 2**_SUBPIXEL_BITS).astype(int).tolist()
    for tail, head, level, width in zip(
        tails, heads, levels.tolist(), widths.tolist(), strict=True
    ):
        # An antialiased line comes out a pixel wider than it is asked to be.
        cv2.line(cover, tail, head, level, max(1, round(width - 1)), cv2.LINE_AA, _SUBPIXEL_BITS)
    soft = cv2.GaussianBlur(cover, (3, 3), 0)
    lay_over(image, cv2.cvtColor(soft, cv2.COLOR_GRAY2RGB), soft)
    return image
