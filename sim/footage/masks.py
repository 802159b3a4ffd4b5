"""Reads foreground masks, and links their blobs from frame to frame."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from saccadia.hal.cameras.pictures import check_file
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError

MAX_MASK_BYTES = 4_000_000_000

_LEAST_AREA = 0.001
"""A blob that covers less of the picture than this is no target."""
_GAP = 0.01
"""Pieces within this share of the picture's width are one blob."""


def read_blobs(path: Path, size: tuple[int, int], frame_count: int) -> tuple[Array, list[Array]]:
    """Return rows as `read_boxes` does, and each row's outline in shares of the picture."""
    masks = _load(path)
    height, width = masks.shape[1:]
    if len(masks) != frame_count:
        raise InputError(f"{path}: {len(masks)} masks for the video's {frame_count} frames")
    if abs(width / height * size[1] / size[0] - 1) > 0.03:
        raise InputError(f"{path}: {width}×{height} masks do not fit a {size[0]}×{size[1]} video")
    # Where 255 marks the foreground, lower values mark shadows and uncertain edges.
    least = 255 if masks.max() == 255 else 1
    blobs = sorted(_linked(masks, least), key=lambda blob: (blob[1], blob[0]))
    scale = np.tile(np.divide(size, (width, height)), 2)
    rows = [(frame, id_, *scale * cv2.boundingRect(outline)) for frame, id_, outline in blobs]
    outlines = [(outline[:, 0] + 0.5) / (width, height) for _, _, outline in blobs]
    return np.reshape(rows, (-1, 6)), outlines


def _load(path: Path) -> Array:
    check_file(path)
    try:
        loaded = np.load(path, mmap_mode="r")
        if not isinstance(loaded, np.ndarray):
            with loaded:
                if sum(entry.file_size for entry in loaded.zip.infolist()) > MAX_MASK_BYTES:
                    raise InputError(f"{path}: past the limit of {MAX_MASK_BYTES:,} bytes unpacked")
                loaded = loaded[loaded.files[0] if len(loaded.files) == 1 else "masks"]
    except InputError:
        raise
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path}: not a .npy array, or a .npz with one named `masks`") from None
    masks: Array = loaded
    if masks.ndim != 3 or not masks.size or masks.dtype.kind not in "biu":
        raise InputError(
            f"{path}: masks are whole numbers, frames × height × width,"
            f" not {masks.dtype} of shape {masks.shape}"
        )
    return masks


def _linked(masks: Array, least: int) -> Iterator[tuple[int, int, Array]]:
    """Yield each blob's frame, id and contour. It inherits the id that it overlaps most."""
    side = 2 * round(_GAP * masks.shape[2] / 2) + 1
    kernel = np.ones((side, side), np.uint8)
    earlier, count = np.full(masks.shape[1:], -1, np.int32), 0
    for frame, mask in enumerate(masks):
        closed = cv2.morphologyEx((mask >= least).astype(np.uint8), cv2.MORPH_CLOSE, kernel)
        contours = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        ids, taken = np.full_like(earlier, -1), {-1}
        for contour in sorted(contours, key=cv2.contourArea, reverse=True):
            if cv2.contourArea(contour) < _LEAST_AREA * mask.size:
                break
            x, y, w, h = cv2.boundingRect(contour)
            under, areas = np.unique(earlier[y : y + h, x : x + w], return_counts=True)
            heirs = [int(id_) for id_ in under[np.argsort(-areas)] if id_ not in taken]
            identity, count = (heirs[0], count) if heirs else (count, count + 1)
            taken.add(identity)
            cv2.drawContours(ids, [contour], 0, (identity,), cv2.FILLED)
            yield frame, identity, contour
        earlier = ids
