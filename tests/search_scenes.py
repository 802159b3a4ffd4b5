"""Made-up scenes with known answers, for the tests of search."""

import math

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose

CAMERA = Pinhole.from_fov(320, 240, math.radians(60))
BOXES = [(30, 120, 30, 40), (110, 60, 20, 30), (160, 150, 45, 50), (250, 90, 25, 35)]


def table(boxes=BOXES, seed=0):
    """Return colour, depth and labels of upright boxes (x, y, w, h) on a receding table."""
    rng = np.random.default_rng(seed)
    depth = np.repeat(1 / np.linspace(0.6, 1.6, 240, dtype=np.float32)[:, None], 320, axis=1)
    image = rng.normal((170, 150, 130), 2, (240, 320, 3)).astype(np.uint8)
    labels = np.zeros((240, 320), int)
    for label, (x, y, width, height) in enumerate(boxes, 1):
        box = np.s_[y : y + height, x : x + width]
        image[box], depth[box], labels[box] = rng.integers(0, 120, 3), depth[y + height, 0], label
    return image, depth, labels


def texture(width, height, seed=0, grain_px=3):
    shape = height // grain_px, width // grain_px, 3
    noise = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)


def shifted_pair(shift):
    """Return the stereo pair of a textured wall at one disparity."""
    wall = texture(320 + shift, 240)
    return wall[:, :320].copy(), wall[:, shift:].copy()


def dome_colour(directions):
    """Return the colour of a dome whose red tells pan and whose green tells tilt."""
    pan, tilt = np.degrees(np.moveaxis(directions, -1, 0))
    return np.stack([128 + 100 * np.sin(np.radians(3 * pan)), 128 + tilt, 0 * pan], -1).astype("u1")


def dome_view(pose: Pose, radius=2.0, camera=CAMERA):
    """Return colour and depth along the view from the middle of that dome."""
    pixels = np.indices((camera.width, camera.height)).T
    depth = radius / np.linalg.norm(camera.rays(pixels, pose), axis=-1)
    return dome_colour(camera.directions(pixels, pose)), depth.astype(np.float32)


def save(path, picture):
    """Write RGB as it is, and depth as 16-bit millimetres."""
    is_depth = picture.dtype.kind == "f"
    pixels = np.rint(picture * 1000).astype(np.uint16) if is_depth else picture[..., ::-1]
    cv2.imwrite(str(path), pixels)
    return path
