"""What happens to light between the world and a picture: weather, blur, gain and noise."""

import math
from functools import lru_cache
from statistics import NormalDist

import cv2
import numpy as np

from saccadia.hal.contracts import HeadState
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.weather import Weather

_LEAST_BLUR_PX = 0.6
_MID_GREY, _ADAPTATION_S, _GAINS = 118.0, 0.4, (0.4, 4.0)
_CLOUDS_HZ = np.array([0.07, 0.13, 0.23])
_MAINS_HZ = 100.0
_NOISE_LEVELS = 40
"""The bank of noise holds one standard deviation as this many levels either side of 128."""
_LEAST_BANK = 1 << 20


class Sensor:
    """One episode's sensor. Call `open` once a frame, then `develop` for each camera."""

    def __init__(self, spec: CameraSpec, weather: Weather, rng: np.random.Generator) -> None:
        self._spec, self._weather, self._rng = spec, weather, rng
        self._focal_px = spec.pinhole.focal_px
        self._phases = rng.uniform(0, 2 * np.pi, len(_CLOUDS_HZ))
        self._mains_hz = _MAINS_HZ + rng.uniform(-0.2, 0.2)
        self._noise = _noise_bank(spec.height * spec.width * 3)
        self._noise_at = 0
        self._light, self._gain, self._metered_at = 1.0, 1.0, -math.inf
        self._smear_px = 0.0, 0.0

    def open(self, time: float, head: HeadState, image: Image) -> None:
        """Set light, gain and blur for the frame that sees `image` at `time`."""
        spec, weather = self._spec, self._weather
        self._light = 1 + weather.flicker * math.sin(2 * math.pi * self._mains_hz * time)
        if weather.light_change:
            cloud = np.sin(2 * np.pi * _CLOUDS_HZ * time + self._phases).sum()
            self._light *= 1 - weather.light_change * (1 + math.tanh(1.5 * cloud)) / 2
        if spec.auto_exposure:
            brightness = self._light * sum(cv2.mean(image)[:3]) / 3
            wanted = min(max(_MID_GREY / max(brightness, 1), _GAINS[0]), _GAINS[1])
            share = 1 - math.exp((self._metered_at - time) / _ADAPTATION_S)
            self._gain, self._metered_at = self._gain * (wanted / self._gain) ** share, time
        reach = self._focal_px * spec.exposure_s
        pan_rate, tilt_rate = head.velocity
        self._smear_px = reach * pan_rate * math.cos(head.pose.tilt), reach * tilt_rate

    def develop(self, image: Image) -> Image:
        """Return the picture that the sensor makes of `image`, which it may overwrite."""
        if self._weather.rain:
            image = self._rained_on(image)
        if math.hypot(*self._smear_px) > _LEAST_BLUR_PX:
            across, down = (_smear(round(4 * abs(length))) for length in self._smear_px)
            image = cv2.sepFilter2D(image, -1, across, down)
        # Long jumps keep one frame's noise from being a shifted copy of the last, which is flow.
        room = len(self._noise) - image.size
        self._noise_at = (self._noise_at + int(room * (0.25 + self._rng.random() / 2))) % room
        noise = self._noise[self._noise_at : self._noise_at + image.size].reshape(image.shape)
        level = self._spec.noise / _NOISE_LEVELS
        return cv2.addWeighted(image, self._light * self._gain, noise, level, -128 * level, image)

    def _rained_on(self, image: Image) -> Image:
        """Drops fall too fast to be seen twice, so each frame has streaks of its own."""
        height, width = image.shape[:2]
        tops, lengths = np.split(self._rng.random((self._weather.rain, 3)), [2], axis=1)
        tops = tops * (width, 1.1 * height) - (0, 0.1 * height)
        ends = tops + self._focal_px * (0.02 + 0.04 * lengths) * (0.25, 1)
        streaks = list(np.stack([tops, ends], axis=1).astype(np.int32))
        wet = cv2.polylines(image.copy(), streaks, False, (225, 230, 238), max(1, width // 400))
        return cv2.addWeighted(image, 0.72, wet, 0.28, 0)


@lru_cache(maxsize=256)
def _smear(quarter_px: int) -> Array:
    """The kernel that averages a picture over a straight slide of so many quarter pixels."""
    slide = np.linspace(-1, 1, 65) * quarter_px / 8
    taps = np.arange(-math.ceil(quarter_px / 8), math.ceil(quarter_px / 8) + 1)
    kernel: Array = np.maximum(0, 1 - np.abs(taps[:, None] - slide)).mean(axis=1)
    return kernel.astype(np.float32)


@lru_cache(maxsize=2)
def _noise_bank(picture_bytes: int) -> Array:
    """Gaussian noise from which each frame takes a stretch, as drawing it afresh is slow."""
    quantiles = np.array([NormalDist().inv_cdf((level + 0.5) / 256) for level in range(256)])
    levels = np.rint(128 + _NOISE_LEVELS * quantiles).astype(np.uint8)
    lots = np.random.default_rng(0).bytes(picture_bytes + max(picture_bytes, _LEAST_BANK))
    return cv2.LUT(np.frombuffer(lots, np.uint8)[None], levels)[0]  # type: ignore[no-any-return]
