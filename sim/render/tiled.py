"""The fast renderer: warped tiles of scenery, with actors' cards laid over them by depth."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.hal.arrays import Array, Image
from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base
from saccadia.sim.cast import Figure
from saccadia.sim.render.cards import Card, Viewpoint, cards_of
from saccadia.sim.render.tiles import Tiles, range_code
from saccadia.sim.render.warping import Landing, landings
from saccadia.sim.scenery import Scenery

_CLEAR = (0, 0, 0, 255)
_CODE_SLACK = 1.5


class _Look(NamedTuple):
    """The cards that show one actor at present."""

    key: tuple[str, Viewpoint]
    cards: list[Card]
    sheets: Array


class TiledRenderer:
    """Draws what a camera at `eye` sees. Poses are in the world's frame."""

    def __init__(self, scenery: Scenery, camera: Pinhole, eye: Array) -> None:
        self._studio, self._camera, self._eye = scenery.studio, camera, eye.tolist()
        self._tiles = Tiles(scenery, camera, eye)
        self._looks: dict[int, _Look] = {}
        self._backdrop: tuple[Pose, Image, Array] | None = None
        self._depth_per_range: Array | None = None

    def prepare(self, pose: Pose) -> None:
        """Do ahead of time what views around `pose` will need."""
        self._tiles.prepare(pose)

    def draw(
        self, pose: Pose, figures: Sequence[Figure], depth: bool
    ) -> tuple[Image, Array | None]:
        """Return the RGB picture and, if asked for, float32 metres along the view."""
        camera = self._camera
        if self._backdrop is None or self._backdrop[0] != pose:
            scenery = self._tiles.colours(pose)
            self._backdrop = pose, scenery, cv2.extractChannel(scenery, 3)
        view, codes = self._backdrop[1].copy(), self._backdrop[2]
        depths = self._scenery_depths(pose) if depth else None
        cards, projected = self._project(pose, figures)
        furthest = range_code(np.abs(projected[:, 2, 3:]).max(axis=1) * 1.5).tolist()
        for landing in landings(projected, camera.width, camera.height):
            index, window, size, homography = landing
            card = cards[index]
            if not card.thickness_m and _shows_its_back(homography):
                continue
            patch = cv2.warpPerspective(card.rgba, homography, size, borderValue=_CLEAR)
            if cv2.minMaxLoc(codes[window])[0] < furthest[index]:
                patch[codes[window] < self._codes_across(card, projected[index], landing)] = _CLEAR
            behind = view[window]
            through = cv2.cvtColor(cv2.extractChannel(patch, 3), cv2.COLOR_GRAY2RGBA)
            cv2.add(cv2.multiply(behind, through, scale=1 / 255), patch, behind)
            if depths is not None:
                _merge_depth(card, landing, depths)
        return cv2.cvtColor(view, cv2.COLOR_RGBA2RGB), depths

    def draw_pair(
        self, pose: Pose, figures: Sequence[Figure], baseline_m: float
    ) -> tuple[Image, Array, Image]:
        """Return the picture, its depth, and the picture from `baseline_m` to the right.

        The right picture is the left one, shifted by each pixel's true disparity. What only the
        right camera could see is filled from the surface behind.
        """
        left, depths = self.draw(pose, figures, depth=True)
        assert depths is not None
        height, width = depths.shape
        rows, columns = np.mgrid[:height, :width]
        disparity = self._camera.focal_px * baseline_m / np.maximum(depths, 0.05)
        seen = np.full((height, width + 1), -1, np.float32)
        np.maximum.at(seen, (rows, np.rint(columns - disparity).astype(int).clip(-1)), disparity)
        known = np.where(seen[:, :width] >= 0, columns, width - 1)
        seen = seen[rows, np.minimum.accumulate(known[:, ::-1], axis=1)[:, ::-1]].clip(0)
        source = (columns + seen).astype(np.float32), rows.astype(np.float32)
        return left, depths, cv2.remap(left, *source, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)

    def _scenery_depths(self, pose: Pose) -> Array:
        if self._depth_per_range is None:
            pixels = np.dstack(np.mgrid[: self._camera.height, : self._camera.width][::-1])
            lengths = np.linalg.norm(self._camera.rays(pixels, Pose()), axis=-1)
            self._depth_per_range = (1 / lengths).astype(np.float32)
        depths: Array = self._tiles.ranges(pose) * self._depth_per_range
        return depths

    def _project(self, pose: Pose, figures: Sequence[Figure]) -> tuple[list[Card], Array]:
        """Return the cards of the figures in view, furthest first, and their sheets in pixels."""
        camera, (eye_x, eye_y, eye_z) = self._camera, self._eye
        axes = rotation_camera_to_base(pose)
        (rx, dx, fx), (ry, dy, fy), (_, dz, fz) = axes.tolist()
        wide, high = camera.width / 2 / camera.focal_px, camera.height / 2 / camera.focal_px
        wide_slant, high_slant = math.hypot(1, wide), math.hypot(1, high)
        in_view = []
        for figure in figures:
            size = figure.model.size
            x, y, z = figure.x - eye_x, figure.y - eye_y, figure.z - eye_z + size[2] / 2
            ahead, radius = fx * x + fy * y + fz * z, 0.55 * math.hypot(*size)
            if (
                abs(rx * x + ry * y) < wide * ahead + wide_slant * radius
                and abs(dx * x + dy * y + dz * z) < high * ahead + high_slant * radius
            ):
                in_view.append((-math.hypot(x, y, z), figure))
        cards: list[Card] = []
        sheets, motions, turns, counts = [], [], [], []
        for _, (member, model, x, y, z, heading, swing) in sorted(in_view):
            x, y, z, cos, sin = (
                x - eye_x,
                y - eye_y,
                z - eye_z,
                math.cos(heading),
                math.sin(heading),
            )
            viewpoint = Viewpoint.of(
                model, -cos * x - sin * y, sin * x - cos * y, -z, camera.focal_px
            )
            look = self._looks.get(member)
            if look is None or look.key != (model.key, viewpoint):
                own = cards_of(self._studio, model, viewpoint)
                stack = np.array([card.sheets for card in own]).reshape(-1, 3, 28)
                self._looks[member] = look = _Look((model.key, viewpoint), own, stack)
            cards += look.cards
            sheets.append(look.sheets)
            counts.append(len(look.cards))
            motions.append((cos, -sin, 0, x, sin, cos, 0, y, 0, 0, 1, z))
            for card in look.cards:
                turns += 1.0, math.cos(card.gain * swing), math.sin(card.gain * swing)
        if not cards:
            return [], np.empty((0, 3, 7))
        swung = (np.array(turns).reshape(-1, 1, 3) @ np.concatenate(sheets)).reshape(-1, 4, 7)
        to_pixels = camera.matrix @ axes.T @ np.array(motions).reshape(-1, 3, 4)
        return cards, to_pixels.repeat(counts, axis=0) @ swung

    def _codes_across(self, card: Card, projected: Array, landing: Landing) -> Array:
        """Return the range code of a card's near surface in each column of its window."""
        corners = projected[:, 3:]
        ranges = np.linalg.norm(self._camera.inverse_matrix @ corners, axis=0)
        codes = range_code(ranges - card.thickness_m) - _CODE_SLACK
        ends = (corners[0, :2] / np.maximum(corners[2, :2], 1e-3)).tolist()
        left, right = sorted(
            zip(ends, (min(codes[0], codes[3]), min(codes[1], codes[2])), strict=True)
        )
        columns = np.arange(landing.window[1].start, landing.window[1].stop)
        return np.interp(columns, (left[0], right[0]), (left[1], right[1]))


def _shows_its_back(homography: Array) -> bool:
    (a, b, c), (d, e, f), (g, h, i) = homography.tolist()
    return bool(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 1e-9)


def _merge_depth(card: Card, landing: Landing, depths: Array) -> None:
    _, window, (width, height), homography = landing
    relief = cv2.warpPerspective(
        card.relief, homography, (width, height), flags=cv2.INTER_NEAREST, borderValue=(np.inf,)
    )
    across, down, offset = cv2.invert(homography)[1][2].tolist()
    nearness = across * np.arange(width) + (down * np.arange(height) + offset)[:, None]
    np.minimum(depths[window], relief / np.maximum(nearness, 1e-6), out=depths[window])
