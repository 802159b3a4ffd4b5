"""What happens to light between the world and a picture: weather, blur, gain and noise."""

import math
from functools import lru_cache

import cv2
import numpy as np

from saccadia.hal.contracts import Capture, HeadState
from saccadia.hal.geometry import Pose
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.effects.marks import ClockStamp, DirtyLens
from saccadia.sim.effects.night import NightVision
from saccadia.sim.effects.noise import NOISE_LEVELS, Noise
from saccadia.sim.effects.scene import scene_effects
from saccadia.sim.effects.shutter import RollingShutter
from saccadia.sim.stage import Exposure
from saccadia.sim.weather import Weather

_LEAST_BLUR_PX = 0.6
_MID_GREY, _ADAPTATION_S, _GAINS = 118.0, 0.4, (0.4, 4.0)
_CLOUDS_HZ = np.array([0.07, 0.13, 0.23])
_FLICKER_DRIFT_HZ = 0.2


class Sensor:
    """One episode's sensor. Call `open` once a frame, then `develop` for each camera."""

    def __init__(self, spec: CameraSpec, weather: Weather, rng: np.random.Generator) -> None:
        self._spec, self._weather, self._rng = spec, weather, rng
        camera = spec.pinhole
        self._focal_px = camera.focal_px
        self._phases = rng.uniform(0, 2 * np.pi, len(_CLOUDS_HZ))
        self._flicker_hz = 2 * weather.mains_hz + rng.uniform(-_FLICKER_DRIFT_HZ, _FLICKER_DRIFT_HZ)
        self._noise = Noise(spec.height * spec.width * 3, rng)
        scene, night, specks, clock = rng.spawn(4)
        self._effects = scene_effects(weather, spec, scene)
        self._night = NightVision(spec.night, camera, night) if spec.night else None
        self._lens = DirtyLens(spec.specks, camera, specks) if spec.specks else None
        self._clock = ClockStamp(spec.clock, camera, clock) if spec.clock else None
        self._shutter = RollingShutter(spec.readout_s, spec.height) if spec.readout_s else None
        self._light, self._gain, self._metered_at = 1.0, 1.0, -math.inf
        self._time, self._pose, self._misexposure = 0.0, Pose(), 1.0
        self._rates = 0.0, 0.0
        """The head's pan and tilt rates."""

    def capture(self, exposure: Exposure, time: float, head: HeadState, stamp: float) -> Capture:
        """Make a whole frame, stamped `stamp`, of the light that arrived at `time`."""
        image, depth, right = exposure
        self.open(time, head)
        return Capture(
            self.develop(image),
            stamp,
            None if depth is None else self.aligned(depth),
            None if right is None else self.develop(right),
        )

    def open(self, time: float, head: HeadState) -> None:
        """Set the light and the head's motion for the frame that is exposed at `time`."""
        weather = self._weather
        self._time, self._pose, self._rates = time, head.pose, head.velocity
        self._light = 1.0
        if not self._shutter:
            self._light += weather.flicker * math.sin(2 * math.pi * self._flicker_hz * time)
        if weather.light_change:
            cloud = np.sin(2 * np.pi * _CLOUDS_HZ * time + self._phases).sum()
            self._light *= 1 - weather.light_change * (1 + math.tanh(1.5 * cloud)) / 2
        if self._night:
            self._misexposure = self._night.switch(time)

    def develop(self, image: Image) -> Image:
        """Return the picture that the sensor makes of `image`, which it may overwrite."""
        for effect in self._effects:
            image = effect.apply(image, self._time, self._pose)
        if self._night:
            image = self._night.light(image)
        if self._spec.auto_exposure and self._metered_at != self._time:
            self._meter(image)
        if self._weather.rain:
            image = self._rained_on(image)
        image = self._exposed(image)
        if self._lens:
            self._lens.shade(image)
        gain, level = self._light * self._gain * self._misexposure, self._spec.noise / NOISE_LEVELS
        noise = self._noise.take(image.shape)
        image = cv2.addWeighted(image, gain, noise, level, -128 * level, image)
        if self._night:
            image = self._night.read(image)
        if self._clock:
            self._clock.stamp(image, self._time)
        return image

    def aligned(self, layer: Array) -> Array:
        """Skew a depth map or a mask as a rolling shutter skewed the latest picture."""
        if not self._shutter:
            return layer
        return self._shutter.skewed(layer, self._flow_px(1.0), cv2.INTER_NEAREST)

    def _meter(self, image: Image) -> None:
        brightness = self._light * sum(cv2.mean(image)[:3]) / 3
        wanted = min(max(_MID_GREY / max(brightness, 1), _GAINS[0]), _GAINS[1])
        share = 1 - math.exp((self._metered_at - self._time) / _ADAPTATION_S)
        self._gain, self._metered_at = self._gain * (wanted / self._gain) ** share, self._time

    def _flow_px(self, seconds: float) -> tuple[float, float]:
        """Return how far right and down the head's turn carries the scene in `seconds`."""
        reach, (pan_rate, tilt_rate) = self._focal_px * seconds, self._rates
        return reach * pan_rate * math.cos(self._pose.tilt), reach * tilt_rate

    def _exposed(self, image: Image) -> Image:
        """Add what comes of a shutter that takes time: blur, and if it rolls, skew and bands."""
        smear_px = self._flow_px(self._spec.exposure_s)
        if math.hypot(*smear_px) > _LEAST_BLUR_PX:
            across, down = (_smear(round(4 * abs(length))) for length in smear_px)
            image = cv2.sepFilter2D(image, -1, across, down)
        if self._shutter:
            image = self._shutter.skewed(image, self._flow_px(1.0), cv2.INTER_LINEAR)
            if depth := self._weather.flicker:
                image = self._shutter.banded(image, self._time, depth, self._flicker_hz)
        return image

    def _rained_on(self, image: Image) -> Image:
        """Drops fall too fast to be seen twice, so each frame has streaks of its own."""
        height, width = image.shape[:2]
        tops, lengths = np.split(self._rng.random((self._weather.rain, 3)), [2], axis=1)
        tops = tops * (width, 1.1 * height) - (0, 0.1 * height)
        ends = tops + self._focal_px * (0.02 + 0.04 * lengths) * (0.25, 1)
        streaks = list(np.stack([tops, ends], axis=1).astype(np.int32))
        wet = cv2.polylines(image.copy(), streaks, False, (225, 230, 238), max(1, width // 400))
        return cv2.addWeighted(image, 0.72, wet, 0.28, 0)


def blank_picture(spec: CameraSpec) -> Image:
    """Return the flat grey picture of a camera that has no sensor."""
    return np.full((spec.height, spec.width, 3), 128, np.uint8)


@lru_cache(maxsize=256)
def _smear(quarter_px: int) -> Array:
    """The kernel that averages a picture over a straight slide of so many quarter pixels."""
    slide = np.linspace(-1, 1, 65) * quarter_px / 8
    taps = np.arange(-math.ceil(quarter_px / 8), math.ceil(quarter_px / 8) + 1)
    kernel: Array = np.maximum(0, 1 - np.abs(taps[:, None] - slide)).mean(axis=1)
    return kernel.astype(np.float32)
