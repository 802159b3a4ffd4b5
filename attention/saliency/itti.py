"""Static saliency after Itti, Koch and Niebur (1998): the 2011 paper's baseline.

The pyramid starts at the original's finest centre scale, since the levels below that serve only to
be shrunk. Colour is two signed opponents, red against green and blue against yellow.
"""

import cv2
import numpy as np

from saccadia.attention.saliency.maps import resize, unit_range
from saccadia.hal.support.arrays import Array, Image

LONG_SIDE_PX = 160
_LEVELS = 7
_CENTRES = (0, 1, 2)
_SURROUND_STEPS = (3, 4)
_MAP_LEVEL = 1
_DARK = 0.1
_FLAT = 1e-3
_GABORS = [
    cv2.getGaborKernel((7, 7), 1.8, angle, 4.5, 1.0, np.pi / 2, cv2.CV_32F)
    for angle in np.radians([0, 45, 90, 135])
]


def itti_koch(image: Image) -> Array:
    """Return the saliency of an RGB picture of any size: float32, 0 to 1, 80 cells long."""
    return unit_range(np.sum([_promote(part) for part in conspicuity(image)], axis=0))


def conspicuity(image: Image) -> tuple[Array, Array, Array]:
    """Return the conspicuity maps of intensity, colour and orientation, 80 cells long."""
    height, width = image.shape[:2]
    scale = LONG_SIDE_PX / max(width, height)
    rgb = resize(image, (max(1, round(width * scale)), max(1, round(height * scale))))
    red, green, blue = cv2.split(rgb.astype(np.float32) / 255)
    intensity = (red + green + blue) / 3
    # Hue cannot be seen in the dark, where dividing by intensity would only amplify noise.
    gain = (intensity > _DARK * intensity.max()) / np.maximum(intensity, _DARK)
    red_green, blue_yellow = (red - green) * gain, (blue - np.minimum(red, green)) * gain

    greys = _pyramid(intensity)
    colour = _contrast(_pyramid(red_green)) + _contrast(_pyramid(blue_yellow))
    by_angle = [_promote(_contrast([abs(cv2.filter2D(g, -1, k)) for g in greys])) for k in _GABORS]
    return _contrast(greys), colour, np.sum(by_angle, axis=0)


def _pyramid(feature: Array) -> list[Array]:
    levels = [feature]
    while len(levels) < _LEVELS:
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


def _contrast(levels: list[Array]) -> Array:
    """Sum the six promoted centre-surround differences of one feature."""
    total = np.zeros_like(levels[_MAP_LEVEL])
    for centre in _CENTRES:
        for step in _SURROUND_STEPS:
            surround = resize(levels[centre + step], levels[centre].shape[::-1])
            total += _promote(resize(cv2.absdiff(levels[centre], surround), total.shape[::-1]))
    return total


def _promote(feature: Array) -> Array:
    """Apply the operator N, which favours a map with one strong peak over one with many."""
    low, high, _, _ = cv2.minMaxLoc(feature)
    if high - low < _FLAT:
        return np.zeros_like(feature)
    feature = (feature - low) / (high - low)
    peaks = feature[(feature == cv2.dilate(feature, np.ones((3, 3), np.uint8))) & (feature > 0.1)]
    others = (float(peaks.sum()) - 1) / max(1, len(peaks) - 1)
    return feature * (1 - others) ** 2
