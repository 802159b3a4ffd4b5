"""Night mode: the infrared filter is lifted, and the camera's own beam lights the scene."""

import math

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole
from saccadia.hal.spec import NightMode
from saccadia.hal.support.arrays import Image
from saccadia.sim.effects.effect import scaled
from saccadia.sim.effects.noise import NOISE_LEVELS, Noise

_INFRARED = np.array([[0.5, 0.4, 0.1]], np.float32)
"""What red, green and blue suggest about how much infrared a surface returns."""
_BEAM_PEAK = 1.2
_SWITCH_STOPS = 0.8
"""How far exposure is out just after a switch: over on entering night mode, under on leaving."""
_GRAIN_LEVEL = 100
_SMOOTHING_LOSS = 0.375
"""What is left of white noise after the 3×3 blur that stands for the camera's own denoising."""


class NightVision:
    """Call `switch` once a frame, `light` before the sensor's gain, and `read` after it."""

    def __init__(self, night: NightMode, camera: Pinhole, rng: np.random.Generator) -> None:
        self._night, self._is_on = night, False
        self._noise = Noise(3 * camera.width * camera.height, rng)
        half_width = night.beam_width * camera.width / 2
        across, down = (
            np.exp2(-(((np.arange(side) + 0.5 - share * side) / half_width) ** 2))
            for side, share in zip((camera.width, camera.height), night.beam_at, strict=True)
        )
        self._beam = (_BEAM_PEAK * np.outer(down, across)).astype(np.float32)
        deviations = night.grain * np.sqrt(np.arange(256) / _GRAIN_LEVEL)
        self._grain_at_level = (deviations / NOISE_LEVELS / _SMOOTHING_LOSS).astype(np.float32)

    def switch(self, time: float) -> float:
        """Enter or leave night mode as is due, and return the factor by which exposure is out."""
        self._is_on, since_s = self._night.state(time)
        unsettled = math.exp(-since_s / self._night.settle_s) if self._night.settle_s else 0.0
        return math.exp2(unsettled * (_SWITCH_STOPS if self._is_on else -_SWITCH_STOPS))

    def light(self, image: Image) -> Image:
        """Return the scene as the beam shows it."""
        if not self._is_on:
            return image
        return cv2.cvtColor(scaled(cv2.transform(image, _INFRARED), self._beam), cv2.COLOR_GRAY2RGB)

    def read(self, image: Image) -> Image:
        """Return the picture without colour, and with the grain of counting few photons."""
        if not self._is_on:
            return image
        grey = cv2.extractChannel(image, 1)
        grain = cv2.GaussianBlur(self._noise.take(grey.shape), (3, 3), 0).astype(np.float32) - 128
        grain *= cv2.LUT(grey, self._grain_at_level)
        return cv2.cvtColor(cv2.add(grey, grain, dtype=cv2.CV_8U), cv2.COLOR_GRAY2RGB)
