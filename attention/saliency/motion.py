"""From pictures to motion saliency, while the camera moves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import Field

from saccadia.attention.saliency import egomotion
from saccadia.attention.saliency.cleanup import (
    LONGEST_REPEAT_S,
    Repeats,
    noise_by_brightness,
    unexplained,
    without_bands,
)
from saccadia.attention.saliency.flow import (
    CellFlow,
    cell_centres,
    cell_means,
    farneback_flow,
    sparse_flow,
)
from saccadia.attention.saliency.rarity import Rarity
from saccadia.attention.zones import Zone, ignored
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.settings import Settings

CELL_PX = 5
"""The side of a cell, in all but tiny pictures."""
SHORTEST_STEP_S = 1 / 45
"""Faster frames are passed over: between them, slow things move by less than noise."""

_SACCADE = math.radians(30)
_READOUT_SHARE = 0.8
"""Of the time between frames."""
_FEWEST_MOVING = 6
_MOST_LEFTOVER = 0.05
"""The most of the width that a resting head's pose is out by."""
_WORKING_PIXELS = 320 * 240
_POSE_MEMORY_S = 0.2
"""How long the picture's correction to the reported pose lasts."""
_LANDMARK_GRADIENT = 1.0


class MotionSettings(Settings):
    """How motion is measured."""

    flow: Literal["sparse", "farneback"] = "sparse"
    """Lucas-Kanade at the cells that changed, or the paper's dense flow."""
    pyramid_levels: int = Field(default=2, ge=0, le=5)
    """Each one doubles the fastest motion that sparse flow can measure."""
    remove_camera_motion: bool = True
    noise_floor: float = Field(default=2.2, ge=0, le=50)
    """A cell moves only if it changes by this many times the noise; 0 has no floor at all."""
    cleanup: bool = False
    """Whether to pass over repeated frames, and to take gain and noise place by place."""
    slowest_deg_s: float = Field(default=0.5, ge=0, le=50)
    """Slower motion counts as none."""


@dataclass(frozen=True)
class Motion:
    """What moved between two frames, on a grid of cells that covers the later one."""

    grid: Pinhole
    """The camera that has one pixel a cell."""
    pose: Pose
    """The camera's pose, refined from the picture; straight ahead when there is no head."""
    dt: float
    colours: Image
    """Each cell's RGB."""
    cells: Array
    """Flat indices of the n moving cells."""
    directions: Array
    """Their n × 2 pan and tilt."""
    rates: Array
    """Their n × 2 pan and tilt rates against the scenery."""
    change: Array
    """By how many grey levels each one changed."""
    reliability: Array
    """From 0 to 1: how much of each one's change its flow explains."""
    conspicuity: Array
    """2 × rows × columns in [0, 1]: the rarity of direction, then of speed."""
    scenery_shift: Array
    """The homography, in cells, by which the scenery moved across the picture."""
    turn_rate: Array
    """How fast the head says that it turned, in pan and tilt."""

    @property
    def is_saccade(self) -> bool:
        """Whether the head turned so fast that blur, readout and vignetting can pass for motion."""
        return math.hypot(*self.turn_rate.tolist()) > _SACCADE

    @property
    def saliency(self) -> Array:
        """The fused map: the mean of the two conspicuity maps."""
        fused: Array = (self.conspicuity[0] + self.conspicuity[1]) / 2
        return fused

    @property
    def moving(self) -> Array:
        """`cells` as a mask of rows × columns."""
        mask = np.zeros((self.grid.height, self.grid.width), bool)
        mask.ravel()[self.cells] = True
        return mask

    @property
    def rate_map(self) -> Array:
        """`rates` as rows × columns × 2, zero where nothing moves."""
        rates = np.zeros((self.grid.height * self.grid.width, 2), np.float32)
        rates[self.cells] = self.rates
        return rates.reshape(self.grid.height, self.grid.width, 2)

    def at(self, kept: Array) -> Self:
        """Return the motion of those of its n cells that a mask keeps."""
        names = "cells", "directions", "rates", "change", "reliability"
        return replace(self, **{name: getattr(self, name)[kept] for name in names})


class MotionSaliency:
    """Turns a stream of pictures from one camera into `Motion`.

    Pictures are first reduced to about 320×240, so the cost hardly depends on their size. Motion
    in the `ignore` zones is dropped before it can make anything else seem common.
    """

    def __init__(
        self, settings: MotionSettings, camera: Pinhole, ignore: Sequence[Zone] = ()
    ) -> None:
        self._settings, self._ignore = settings, ignore
        reduction = max(1, round(math.sqrt(camera.width * camera.height / _WORKING_PIXELS)))
        self._cell_px = CELL_PX if max(camera.width, camera.height) >= 200 * reduction else 3
        columns, rows = (
            max(2, round(side / reduction / self._cell_px))
            for side in (camera.width, camera.height)
        )
        self.grid = camera.resized(columns, rows)
        self._camera = camera.resized(columns * self._cell_px, rows * self._cell_px)
        self._to_cells = self.grid.matrix @ self._camera.inverse_matrix
        self._from_cells = np.linalg.inv(self._to_cells)
        self._centres = cell_centres(np.arange(rows * columns), columns, self._cell_px)
        self._from_middle = np.abs(np.linspace(-1, 1, rows, dtype=np.float32))[:, None]
        self.reset()

    def reset(self) -> None:
        """Forget the past, as at a scene cut."""
        floor = 0.25 if self._settings.noise_floor else 0.0
        self._rarity = Rarity((self.grid.height, self.grid.width), floor)
        self._before: Image | None = None
        self._reported = Pose()
        self._correction = np.zeros(2)
        self._slide_px = np.zeros(2)
        self._moving = np.empty(0, np.intp)
        self._waited = self._repeated_s = 0.0
        self._repeats = Repeats()

    def update(self, image: Image, dt: float, pose: Pose | None = None) -> Motion | None:
        """Take in an RGB picture, exposed `dt` seconds after the last, from `pose` if known.

        Returns:
            None for the first picture, and for one that follows too soon to tell anything new.
        """
        self._waited += dt
        if self._before is not None and self._waited < SHORTEST_STEP_S:
            return None
        dt, self._waited = self._waited, 0.0
        size = (self._camera.width, self._camera.height)
        if image.shape[1::-1] != size:
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        after: Image = cv2.GaussianBlur(grey, (self._cell_px, self._cell_px), 0)
        may_repeat = self._settings.cleanup and dt < LONGEST_REPEAT_S
        if may_repeat and self._before is not None and np.array_equal(after, self._before):
            self._waited = dt
            return None
        before, self._before = self._before, after
        pose_before, self._reported = self._reported, pose or Pose()
        if before is None:
            return None

        across, down = (
            cell_means(cv2.convertScaleAbs(gradient), self._cell_px) / np.float32(8)
            for gradient in cv2.spatialGradient(after)
        )
        homography = guess = np.eye(3)
        if self._settings.remove_camera_motion:
            guess = self._camera.homography(pose_before, self._camera, self._reported)
            homography = self._refine(
                guess, before, after, np.minimum(across, down), pose is not None, dt
            )
        refined = Pose(*(self._correction + self._reported).tolist())
        flow, change, reliability = self._flow(before, after, across + down, homography, guess)

        energy = float(reliability @ np.square(change)) * (len(change) > _FEWEST_MOVING)
        if self._settings.cleanup and self._repeats.is_repeat(energy, dt - self._repeated_s):
            self._waited = self._repeated_s = dt
            return None
        self._repeated_s = 0.0
        centres = self._centres[flow.cells]
        directions, origins = self._camera.directions(
            np.stack((centres, centres - flow.shift_px)), refined
        )
        rates = ((directions - origins + np.pi) % (2 * np.pi) - np.pi) / dt
        fast = np.hypot(*rates.T) >= math.radians(self._settings.slowest_deg_s)
        if self._settings.cleanup:
            # What outruns the flow has moved all the same.
            fast |= np.isinf(flow.mismatch)
        if self._ignore:
            fast &= ~ignored(self._ignore, directions)
        self._moving, rates, reliability = flow.cells[fast], rates[fast], reliability[fast]
        reliable = reliability > 0.3
        conspicuity = self._rarity.update(
            self._moving[reliable], rates[reliable], dt, self._slide_px / self._cell_px
        )
        middle = self._cell_px // 2
        colours = image[middle :: self._cell_px, middle :: self._cell_px].copy()
        return Motion(
            self.grid,
            refined,
            dt,
            colours,
            self._moving,
            directions[fast],
            rates,
            change[fast],
            reliability,
            conspicuity,
            self._to_cells @ homography @ self._from_cells,
            np.subtract(self._reported, pose_before) / dt,
        )

    def _refine(
        self, guess: Array, before: Image, after: Image, texture: Array, has_head: bool, dt: float
    ) -> Array:
        """Return the scenery's motion across the picture, and correct the pose by it."""
        texture = texture - _LANDMARK_GRADIENT
        texture.ravel()[self._moving] *= 0.1
        points = egomotion.landmarks(texture, self._cell_px)
        caution = (2.0, 0.6) if has_head else (0.5, 0.0)
        if self._settings.cleanup:
            before, after = without_bands(before), without_bands(after)
        leftover = egomotion.leftover_motion(before, after, guess, points, *caution)
        self._correction *= math.exp(-dt / _POSE_MEMORY_S)
        if leftover is None or (has_head and self._is_too_far(leftover, guess)):
            return guess
        if has_head:
            # Scenery that slid right or down means a head further left or up than reported.
            slip = self._slide(leftover) / self._camera.focal_px
            self._correction += slip / (math.cos(self._reported.tilt), 1)
        refined: Array = leftover @ guess
        return refined

    def _is_too_far(self, leftover: Array, guess: Array) -> bool:
        """Tell landmarks that are on a fast mover. A pose is furthest out while the head turns."""
        turn_px = max(math.hypot(*self._slide(guess)), math.hypot(*self._slide_px))
        most_px = self._camera.width * _MOST_LEFTOVER + turn_px / 2
        return self._settings.cleanup and math.hypot(*self._slide(leftover)) > most_px

    def _slide(self, homography: Array) -> Array:
        """Return how many pixels `homography` moves the picture's centre."""
        centre = self._camera.matrix[:, 2]
        moved = homography @ centre
        slide: Array = moved[:2] / moved[2] - centre[:2]
        return slide

    def _flow(
        self, before: Image, after: Image, gradient: Array, homography: Array, guess: Array
    ) -> tuple[CellFlow, Array, Array]:
        """Return flow, change and reliability at the cells that changed by more than noise."""
        slide_px = self._slide(homography)
        jerk_px, self._slide_px = math.dist(slide_px, self._slide_px), slide_px
        known = _known_cells(
            gradient.shape, self._to_cells @ homography @ self._from_cells, slide_px
        )
        if self._settings.cleanup:
            views = egomotion.turn(before, homography), egomotion.turn(before, guess)
            before, difference = unexplained(views, after, self._cell_px, math.hypot(*slide_px))
        else:
            before = egomotion.align(before, after, homography)
            difference = cv2.absdiff(before, after)
        changed, change = known, np.full(gradient.shape, 255, np.float32)
        if self._settings.noise_floor:
            change = cell_means(difference.astype(np.float32), self._cell_px)
            noise: Array | float = max(0.5, egomotion.median(change[::2, ::2]))
            if self._settings.cleanup:
                usual = noise_by_brightness(change, cell_means(after, self._cell_px))
                noise = np.maximum(usual, noise)
            # Edges change when alignment is a little off, and when a saccade's blur comes or goes.
            slack_px: Array | float = 0.06 + 0.015 * math.hypot(*slide_px) + 0.03 * jerk_px
            if self._settings.cleanup:
                # A rolling shutter shears the picture as the head speeds up or slows down.
                slack_px = slack_px + _READOUT_SHARE * jerk_px * self._from_middle
            changed = known & (change > self._settings.noise_floor * noise + slack_px * gradient)
        if self._settings.flow == "sparse":
            flow = sparse_flow(before, after, changed, self._cell_px, self._settings.pyramid_levels)
        else:
            dense = farneback_flow(before, after, self._cell_px)
            flow = CellFlow(*(values[changed.ravel()] for values in dense))
        own = change.ravel()[flow.cells]
        around = cv2.blur(change, (3, 3)).ravel()[flow.cells] + own
        return flow, own, (1 - flow.mismatch * 2 / around).clip(0, 1)


def _known_cells(shape: tuple[int, ...], scenery_shift: Array, slide_px: Array) -> Array:
    """Mark the cells that were wholly in the earlier picture too."""
    known = np.ones(shape, np.float32)
    if abs(slide_px).max() < 0.1:
        return known > 0
    return cv2.warpPerspective(known, scenery_shift, shape[::-1]) > 0.99
