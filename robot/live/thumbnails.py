"""Pictures made small enough for a page."""

import base64

import cv2

from saccadia.hal.support.arrays import Image


def fitted(width: int, height: int, box: tuple[int, int]) -> tuple[int, int]:
    """Return the largest size of this shape within `box`, in even numbers as video needs."""
    scale = min(box[0] / width, box[1] / height)
    return 2 * max(1, round(width * scale / 2)), 2 * max(1, round(height * scale / 2))


def shrunk(image: Image, side: int) -> Image:
    """Return `image` with neither side longer than `side`."""
    height, width = image.shape[:2]
    if max(height, width) <= side:
        return image
    return cv2.resize(image, fitted(width, height, (side, side)))


def to_jpeg(image: Image, quality: int) -> bytes:
    """Compress an RGB or grey picture."""
    pixels = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def data_uri(media_type: str, content: bytes) -> str:
    """Return an address that holds `content` itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
