"""A box in a picture."""

from typing import NamedTuple

import numpy as np

from saccadia.hal.geometry import AngularSize, Pinhole, Pose


class Box(NamedTuple):
    """A top left corner, a width and a height, in pixels from the picture's top left corner."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, pixel: tuple[float, float], w: float, h: float) -> "Box":
        """Build the box whose `centre` is `pixel`."""
        return cls(pixel[0] + 0.5 - w / 2, pixel[1] + 0.5 - h / 2, w, h)

    @property
    def centre(self) -> tuple[float, float]:
        """The pixel at its middle."""
        return self.x + self.w / 2 - 0.5, self.y + self.h / 2 - 0.5

    def scaled(self, across: float, down: float) -> "Box":
        """Return this box in a picture that is stretched by these factors."""
        return Box(self.x * across, self.y * down, self.w * across, self.h * down)

    def within(self, width: int, height: int) -> "Box | None":
        """Return the part that lies in a picture of this size; None if no part does."""
        left, top = max(self.x, 0.0), max(self.y, 0.0)
        right, bottom = min(self.x + self.w, width), min(self.y + self.h, height)
        return Box(left, top, right - left, bottom - top) if left < right and top < bottom else None

    def direction(self, camera: Pinhole, pose: Pose) -> Pose:
        """Return the direction of its centre, in a picture taken from `pose`."""
        return Pose(*camera.directions(np.array(self.centre), pose).tolist())

    def angular_size(self, camera: Pinhole) -> AngularSize:
        """Return the angles that its width and height span."""
        x, y = self.x - camera.width / 2, self.y - camera.height / 2
        edges = np.arctan(np.array([[x, x + self.w], [y, y + self.h]]) / camera.focal_px)
        return AngularSize(*np.diff(edges)[:, 0].tolist())
