"""Procedural textures. Each is a pure function of its name and colour, and repeats seamlessly."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal, TypeAlias

import cv2
import numpy as np
from PIL import ImageColor

from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.shapes.mesh import Material

Texture: TypeAlias = Literal[
    "plain", "glow", "plaster", "asphalt", "paving", "brick", "wood", "grass", "leaves", "patches",
    "stripes", "books",
]  # fmt: skip

_SIDE = 128
_RAMP = (np.arange(_SIDE) + 0.5) / _SIDE


def rgb(colour: str) -> Array:
    """Turn a CSS colour, such as "#80a0c0" or "teal", into three levels from 0 to 255."""
    return np.array(ImageColor.getrgb(colour)[:3], np.float32)


def mottle(rng: np.random.Generator, across: int, down: int | None = None) -> Array:
    """Return smooth, repeating noise of about unit spread, with so many blotches each way."""
    cells = rng.standard_normal((down or across, across), np.float32)
    x, y = np.meshgrid(_RAMP * across, _RAMP * len(cells))
    where = np.dstack([x, y]).astype(np.float32)
    return cv2.remap(cells, where, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)


def to_picture(levels: Array) -> Image:
    """Round grey levels to a picture."""
    return np.clip(levels + 0.5, 0, 255).astype(np.uint8)


@lru_cache(maxsize=256)
def paint(colour: str, texture: Texture = "plain") -> Material:
    """Return `colour` with a texture's light and shade on it."""
    if texture in ("plain", "glow"):
        return Material(to_picture(rgb(colour)[None, None]), glows=texture == "glow")
    pattern, repeat_m = _PATTERNS[texture]
    shade = pattern(np.random.default_rng(ImageColor.getrgb(colour)))
    return Material(to_picture(np.atleast_3d(shade) * rgb(colour)), repeat_m)


def lettering(text: str, colour: str, aspect: float) -> Material:
    """Return a sign of `colour`, `aspect` times as wide as high, with `text` across it."""
    ground = rgb(colour)
    picture = to_picture(np.tile(ground, (64, round(64 * min(max(aspect, 0.25), 12)), 1)))
    ink = (30, 32, 38) if ground.mean() > 150 else (250, 248, 240)
    write(picture, text, (0.08, 0.16, 0.92, 0.84), ink)
    return Material(picture)


def write(
    picture: Image, text: str, window: tuple[float, float, float, float], ink: tuple[int, int, int]
) -> None:
    """Centre `text` in a window given as left, top, right and bottom shares of `picture`."""
    left, top, right, bottom = np.multiply(window, picture.shape[1::-1] * 2)
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, 1, 2)
    scale = min((right - left) / max(width, 1), (bottom - top) / max(height, 1))
    origin = round((left + right - width * scale) / 2), round((top + bottom + height * scale) / 2)
    cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_DUPLEX, scale, ink, 2, cv2.LINE_AA)


def sky() -> Image:
    """Return an equirectangular picture of a fair day."""
    rng = np.random.default_rng(3)
    height = np.linspace(1, -1, 512, dtype=np.float32)[:, None, None].clip(0)
    clear = rgb("#dbe7f0") + (rgb("#5b93d6") - rgb("#dbe7f0")) * np.minimum(1, 2.4 * height) ** 0.7
    vapour = mottle(rng, 12, 22) + 0.5 * mottle(rng, 30, 44) + 0.25 * mottle(rng, 60, 64)
    cloud = cv2.resize(vapour, (1024, 512), interpolation=cv2.INTER_CUBIC)[..., None]
    cover = np.clip(0.7 * (cloud - 0.3), 0, 0.9) * np.minimum(1, 14 * height)
    return to_picture(clear + (250 - clear) * cover)


def _courses(rng: np.random.Generator, across: int, down: int, joint: float) -> Array:
    """Blocks of uneven tone, each row set off by half a block, with joints of tone `joint`."""
    y = _RAMP[:, None] * down
    x = _RAMP * across + y.astype(int) % 2 / 2
    tones = rng.normal(1, 0.05, (down, across))[y.astype(int), x.astype(int) % across]
    is_joint = (x % 1 < 1.2 * across / _SIDE) | (y % 1 < 1.2 * down / _SIDE)
    return np.where(is_joint, joint, tones) + 0.025 * mottle(rng, 24)


def _books(rng: np.random.Generator) -> Array:
    spines = np.sort(rng.integers(0, 26, _SIDE))
    tints = rng.uniform(0.5, 1.2, (26, 1)) * rng.uniform(0.7, 1.25, (26, 3))
    return np.broadcast_to(tints[spines], (_SIDE, _SIDE, 3))


_PATTERNS: dict[str, tuple[Callable[[np.random.Generator], Array], float | None]] = {
    "plaster": (lambda rng: 1 + 0.018 * mottle(rng, 7) + 0.018 * mottle(rng, 30), 2.5),
    "asphalt": (lambda rng: 1 + 0.04 * mottle(rng, 5) + 0.04 * mottle(rng, 36), 5.0),
    "paving": (lambda rng: _courses(rng, 4, 6, 0.8), 3.0),
    "brick": (lambda rng: _courses(rng, 5, 14, 1.2), 1.6),
    "wood": (lambda rng: 1 + 0.06 * mottle(rng, 3, 28) + 0.03 * mottle(rng, 9, 60), 1.4),
    "grass": (lambda rng: 1 + 0.06 * mottle(rng, 6) + 0.08 * mottle(rng, 34), 6.0),
    "leaves": (lambda rng: 1 + 0.16 * mottle(rng, 14, 9) + 0.2 * mottle(rng, 44, 24), 1.5),
    "patches": (lambda rng: 0.85 + 0.38 * np.tanh(3 * mottle(rng, 9, 5)), None),
    "stripes": (lambda rng: np.where(_RAMP * 4 % 1 < 0.5, 1.2, 0.6)[:, None] + 0 * _RAMP, None),
    "books": (_books, 1.0),
}
