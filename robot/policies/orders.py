"""An operator's orders, which overrule a policy for a while."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Literal, NamedTuple

from saccadia.hal.geometry import Pose
from saccadia.hal.support.errors import InputError
from saccadia.robot.env.box import Box

LOOK_S = 5.0
"""How long a look lasts unless told otherwise: time to cross the D46's range and see."""
_PIXEL_BOX_SHARE = 0.1
"""The side of the box that a pixel stands for, as a share of the picture's width."""


class Order(NamedTuple):
    """Something that the head is told to do."""

    kind: Literal["look", "hold", "home", "resume", "follow"]
    direction: Pose | None = None
    """Where to point; None for wherever the head is when the order is taken."""
    seconds: float | None = None
    """How long it lasts from when it is taken; None for until the next order."""
    box: Box | None = None
    """What to follow, in pixels of the latest picture."""

    @property
    def reason(self) -> str:
        """The order in words."""
        if self.kind == "look" and self.direction is not None:
            return "told to look at pan {:.1f}°, tilt {:.1f}°".format(*self.direction.degrees())
        return "told to go home" if self.kind == "home" else f"told to {self.kind}"

    def check(self) -> None:
        """Refuse an order that means nothing."""
        if self.direction is not None and not all(map(math.isfinite, self.direction)):
            raise InputError(f"cannot look at {self.direction.degrees()}: not a direction")
        if self.seconds is not None and not self.seconds > 0:
            raise InputError(f"an order lasts for more than 0 seconds, not {self.seconds}")
        if (self.kind == "follow") != (self.box is not None):
            raise InputError("an order to follow has a box, and no other order has")


def checked_pixel(pixel: Sequence[float], size: tuple[int, int]) -> tuple[float, float]:
    """Return a user's (x, y), if it lies in a picture of this width and height."""
    x, y = _numbers(pixel, "pixel", "xy")
    if not (-1 <= x <= size[0] and -1 <= y <= size[1]):
        raise InputError(f"{pixel} is outside the {size[0]}×{size[1]} picture")
    return x, y


def box_to_follow(
    box: Sequence[float] | None,
    pixel: Sequence[float] | None,
    track: int | None,
    tracks: Mapping[int, Box],
    size: tuple[int, int],
) -> Box:
    """Return the box that a user means, as far as it is in the picture.

    A pixel means the smallest of the `tracks` that holds it, or else a small box round it.
    """
    if sum(given is not None for given in (box, pixel, track)) != 1:
        raise InputError("follow takes one of box=(x, y, w, h), pixel=(x, y) and track=ID")
    if box is not None:
        whole = Box(*_numbers(box, "box", "xywh"))
    elif pixel is not None:
        x, y = checked_pixel(pixel, size)
        side = max(4.0, _PIXEL_BOX_SHARE * size[0])
        holding = (b for b in tracks.values() if 0 <= x - b.x <= b.w and 0 <= y - b.y <= b.h)
        whole = min(holding, key=lambda b: b.w * b.h, default=Box.around((x, y), side, side))
    elif isinstance(track, Integral) and track in tracks:
        whole = tracks[int(track)]
    else:
        ids = ", ".join(map(str, tracks)) or "none"
        raise InputError(f"no track {track!r:.20} is in view; those in view are: {ids}")
    if 0 < max(whole) <= 1:
        raise InputError(f"a box is in pixels, not in shares of the picture as {tuple(whole)} is")
    if min(whole.w, whole.h) <= 0:
        raise InputError(f"a box's width and height must be over 0, not {whole.w:g}×{whole.h:g}")
    if (seen := whole.within(*size)) is None:
        raise InputError(f"{tuple(whole)} is outside the {size[0]}×{size[1]} picture")
    return seen


def _numbers(values: Sequence[float], what: str, names: str) -> list[float]:
    try:
        numbers = [] if isinstance(values, str) else [float(value) for value in values]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != len(names) or not all(map(math.isfinite, numbers)):
        given = " ".join(repr(values).split())
        raise InputError(f"a {what} is the finite numbers ({', '.join(names)}), not {given:.60}")
    return numbers
