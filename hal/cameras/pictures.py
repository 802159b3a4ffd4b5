"""Reading of still pictures, and the limits that they share with video."""

import re
import warnings
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError

MAX_SIDE_PX = 16_384
MAX_PIXELS = 80_000_000

_NUMBERED = re.compile(r"(%\d*d|\*).*\.\w+$")


def is_sequence(path: Path) -> bool:
    """Tell whether a path stands for many pictures: a folder, `%04d.png` or `*.png`."""
    return path.is_dir() or (not path.exists() and _NUMBERED.search(str(path)) is not None)


def check_file(path: Path) -> None:
    """Refuse a path that is missing, a folder or an empty file."""
    if not path.is_file():
        raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")


def check_size(path: Path, width: int, height: int) -> None:
    """Refuse a picture past the limits of size, before it is decoded."""
    if max(width, height) > MAX_SIDE_PX or width * height > MAX_PIXELS:
        raise InputError(
            f"{path}: {width}×{height} is past the limit of {MAX_SIDE_PX:,} pixels a side"
            f" and {MAX_PIXELS:,} in all"
        )


def read_rgb(path: str | Path) -> Image:
    """Read a picture of any common format as upright uint8 RGB."""
    picture = _read(Path(path))
    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white instead of scaling it.
        picture = Pillow.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return np.array(picture.convert("RGB"))


def read_depth(path: str | Path) -> Array:
    """Read a 16-bit picture of millimetres as float32 metres; 0 is missing."""
    picture = _read(Path(path))
    if not picture.mode.startswith("I"):
        raise InputError(f"{path}: depth must be 16-bit grey in millimetres, not {picture.mode}")
    return np.asarray(picture, np.float32) / 1000


def _read(path: Path) -> Pillow.Image:
    check_file(path)
    try:
        # Pillow's own warning about size gives way to our limit, which is lower.
        with warnings.catch_warnings(action="ignore"), Pillow.open(path) as picture:
            check_size(path, *picture.size)
            return ImageOps.exif_transpose(picture)
    except UnidentifiedImageError:
        raise InputError(f"{path}: not a picture in a known format") from None
    except (OSError, SyntaxError, Pillow.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as a picture: {error}") from None
