"""An operator's orders, which overrule a policy for a while."""

import math
from typing import Literal, NamedTuple

from saccadia.hal.geometry import Pose
from saccadia.hal.support.errors import InputError

LOOK_S = 5.0
"""How long a look lasts unless told otherwise: time to cross the D46's range and see."""


class Order(NamedTuple):
    """Something that the head is told to do."""

    kind: Literal["look", "hold", "home", "resume"]
    direction: Pose | None = None
    """Where to point; None for wherever the head is when the order is taken."""
    seconds: float | None = None
    """How long it lasts from when it is taken; None for until the next order."""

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
