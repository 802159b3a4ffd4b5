"""Light that differs across the scene: the shadows of clouds, and pools of lamplight."""

import math

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.effects.effect import scaled
from saccadia.sim.weather import CloudShadow, Lamp, Weather

_GRID = 48
"""Light is smooth, so it is worked out at this many points each way, and interpolated."""
_STEEPEST_DRIFT = math.radians(40)
_EDGE_SPAN = 2 * math.atanh(0.8)
"""An edge's width is counted from 10% of the shadow's depth to 90%."""


class Lighting:
    """Relights a picture that was taken in full daylight."""

    def __init__(self, weather: Weather, camera: Pinhole, rng: np.random.Generator) -> None:
        self._weather, self._camera = weather, camera
        columns, rows = (
            (np.arange(_GRID) + 0.5) * side / _GRID - 0.5 for side in (camera.width, camera.height)
        )
        self._pixels = np.stack(np.meshgrid(columns, rows), axis=-1)
        slope = rng.uniform(-_STEEPEST_DRIFT, _STEEPEST_DRIFT)
        self._drift = rng.choice([-1, 1]) * np.array([math.cos(slope), math.sin(slope)])
        self._phase = rng.uniform(0, math.tau)

    def apply(self, image: Image, time: float, pose: Pose) -> Image:
        weather = self._weather
        lit = [lamp for lamp in weather.lamps if lamp.state(time)[0]]
        if not (lit or weather.cloud_shadow):
            return cv2.convertScaleAbs(image, image, weather.daylight)
        light = np.full((_GRID, _GRID), weather.daylight, np.float32)
        if weather.cloud_shadow:
            light *= self._sunshine(weather.cloud_shadow, time, pose)
        if lit:
            rays = self._camera.rays(self._pixels, pose)
            light += sum(_pool(lamp, rays) for lamp in lit)
        return scaled(image, cv2.resize(cv2.merge([light] * 3), image.shape[1::-1]))

    def _sunshine(self, shadow: CloudShadow, time: float, pose: Pose) -> Array:
        along_deg = np.degrees(self._camera.directions(self._pixels, pose) @ self._drift)
        phases = math.pi * (along_deg - shadow.speed_deg_s * time) / shadow.width_deg + self._phase
        past_edge_deg = np.sin(phases) * shadow.width_deg / math.pi
        shade: Array = (1 + np.tanh(_EDGE_SPAN * past_edge_deg / shadow.edge_deg)) / 2
        return 1 - shadow.depth * shade


def _pool(lamp: Lamp, rays: Array) -> Array:
    """Return the light that a lamp adds along (..., 3) rays: a Gaussian on the plane it faces."""
    seen = rays @ rotation_camera_to_base(lamp.centre)
    wide, high = (side / 2 for side in lamp.extent)
    spread = (seen[..., 0] / wide) ** 2 + (seen[..., 1] / high) ** 2
    pool: Array = np.exp2(-np.minimum(spread / np.maximum(seen[..., 2], 1e-6) ** 2, 30))
    return lamp.brightness * pool
