"""Marks that are fixed to the picture, and so turn with the head: a clock, and dirt on the lens."""

import math
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole
from saccadia.hal.spec import BurntInClock, Specks
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.effects.effect import lay_over, scaled

_FIRST_DAY, _YEAR_S = datetime(2025, 1, 1, tzinfo=UTC), 365 * 86400
_FONT, _STROKE_PX, _BORDER_PX = cv2.FONT_HERSHEY_SIMPLEX, 2, 3
"""Digits are written at the font's own size, and then scaled."""
_INSET = 0.02
_SPECK_REACH = 1.6
"""Beyond this many radii, a speck takes no light."""


class ClockStamp:
    """Writes the date and time in white, outlined in black."""

    def __init__(self, clock: BurntInClock, camera: Pinhole, rng: np.random.Generator) -> None:
        self._start = _FIRST_DAY + timedelta(seconds=rng.uniform(0, _YEAR_S))
        (length, self._digit_px), _ = cv2.getTextSize("0000-00-00 00:00:00", _FONT, 1, _STROKE_PX)
        self._written_shape = self._digit_px + 2 * _BORDER_PX, length + 2 * _BORDER_PX
        inset = round(_INSET * min(camera.width, camera.height))
        scale = min(
            clock.size * camera.height / self._digit_px,
            (camera.width - 2 * inset) / self._written_shape[1],
        )
        height, width = (max(1, round(side * scale)) for side in self._written_shape)
        top = inset if clock.corner.startswith("top") else camera.height - inset - height
        left = inset if clock.corner.endswith("left") else camera.width - inset - width
        self._window = slice(top, top + height), slice(left, left + width)
        self._text = ""

    def stamp(self, image: Image, time: float) -> None:
        """Write on `image`."""
        behind = image[self._window]
        text = f"{self._start + timedelta(seconds=time):%Y-%m-%d %H:%M:%S}"
        if text != self._text:
            ink = np.zeros(self._written_shape, np.uint8)
            origin = _BORDER_PX, _BORDER_PX + self._digit_px
            cv2.putText(ink, text, origin, _FONT, 1, 255, _STROKE_PX, cv2.LINE_AA)
            white, self._cover = (
                cv2.resize(layer, behind.shape[1::-1], interpolation=cv2.INTER_AREA)
                for layer in (ink, cv2.dilate(ink, None, iterations=_BORDER_PX - 1))  # type: ignore[call-overload]
            )
            self._text, self._colour = text, cv2.cvtColor(white, cv2.COLOR_GRAY2RGB)
        lay_over(behind, self._colour, self._cover)


class DirtyLens:
    """Specks, each of which casts a soft shadow on the sensor."""

    def __init__(self, specks: Specks, camera: Pinhole, rng: np.random.Generator) -> None:
        self._shadows: list[tuple[tuple[slice, slice], Array]] = []
        shape = camera.height, camera.width
        through = np.ones(shape, np.float32)
        for _ in range(specks.count):
            centre = rng.uniform(0.1, 0.9, 2) * shape
            radii = specks.size * camera.height / 2 * rng.uniform(0.75, 1.25, 2)
            rows, columns = (
                slice(max(0, math.floor(middle - reach)), min(side, math.ceil(middle + reach) + 1))
                for middle, reach, side in zip(centre, _SPECK_REACH * radii, shape, strict=True)
            )
            y, x = np.ogrid[rows, columns]
            spread = ((y - centre[0]) / radii[0]) ** 2 + ((x - centre[1]) / radii[1]) ** 2
            through[rows, columns] *= 1 - specks.opacity * np.exp2(-(spread**2) - spread**4 / 16)
        # Specks that overlap share one window, which bounds the cost of many.
        _, _, boxes, _ = cv2.connectedComponentsWithStats((through < 0.998).astype(np.uint8))
        for left, top, width, height, _ in boxes[1:].tolist():
            window = slice(top, top + height), slice(left, left + width)
            self._shadows.append((window, cv2.merge([through[window].copy()] * 3)))
            through[window] = 1

    def shade(self, image: Image) -> None:
        """Darken `image` behind each speck."""
        for window, through in self._shadows:
            image[window] = scaled(image[window], through)
