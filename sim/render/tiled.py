"""The fast renderer: warped tiles of scenery, with actors' impostors laid over them by depth."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.render.impostors import CLEAR, CLEAR_WORD, Impostor
from saccadia.sim.render.layout import Layout, LayoutBuilder
from saccadia.sim.render.tiles import Tiles, range_code
from saccadia.sim.render.warping import footprints
from saccadia.sim.world.actors import ActorPose
from saccadia.sim.world.scenery import Scenery

_PREPARED_PIXELS = 800_000
"""About half a second's worth of tiles."""
_CODE_SLACK = 1
"""Scenery hides an actor only if it is nearer by more than the rounding of their range codes."""


class TiledRenderer:
    """Draws what a camera at `eye` sees. Poses are in the world's frame."""

    def __init__(self, scenery: Scenery, camera: Pinhole, eye: Array) -> None:
        self._camera = camera
        self._tiles = Tiles(scenery, camera, eye)
        self._layout_builder = LayoutBuilder(scenery.scene, camera, eye)
        self._backdrop: tuple[Pose, Image, Array] | None = None
        x, y = (
            np.arange(side, dtype=np.float32) - (side - 1) / 2
            for side in (camera.width, camera.height)
        )
        self._range_per_depth = np.sqrt(1 + (x**2 + y[:, None] ** 2) / camera.focal_px**2)

    def prepare(self, pose: Pose, thoroughly: bool) -> None:
        """Do ahead of time what views around `pose` will need."""
        self._tiles.prepare(pose, _PREPARED_PIXELS * (4 if thoroughly else 1))

    def draw(
        self, pose: Pose, actor_poses: Sequence[ActorPose], depth: bool
    ) -> tuple[Image, Array | None]:
        """Return the RGB picture and, if asked for, float32 metres along the view."""
        view, codes = self._scenery_from(pose)
        depths = self._tiles.ranges(pose) / self._range_per_depth if depth else None
        if layout := self._layout_builder.lay_out(rotation_camera_to_base(pose), actor_poses):
            view = view.copy()
            self._overlay(layout, view, codes, depths)
        return cv2.cvtColor(view, cv2.COLOR_RGBA2RGB), depths

    def draw_pair(
        self, pose: Pose, actor_poses: Sequence[ActorPose], baseline_m: float
    ) -> tuple[Image, Array, Image]:
        """Return the picture, its depth, and the picture from `baseline_m` to the right."""
        left, depths = self.draw(pose, actor_poses, depth=True)
        assert depths is not None
        disparity = self._camera.focal_px * baseline_m / np.maximum(depths, 0.05)
        return left, depths, _from_the_right(left, disparity)

    def members(self, pose: Pose, actor_poses: Sequence[ActorPose]) -> Array:
        """Return the `ActorPose.member` that covers most of each pixel, or −1, as int32."""
        members = np.full((self._camera.height, self._camera.width), -1, np.int32)
        layout = self._layout_builder.lay_out(rotation_camera_to_base(pose), actor_poses)
        if layout is None:
            return members
        through = np.ones(members.shape, np.float32)
        patches = self._patches(layout, self._scenery_from(pose)[1])
        for member, parts in groupby(patches, lambda patch: layout.members[patch[0]]):
            # Where two parts meet, neither need cover half of a pixel alone.
            windows = []
            for _, window, _, patch in parts:
                through[window] *= patch[..., 3] / np.float32(255)
                windows.append(window)
            for window in windows:
                members[window][through[window] < 0.5] = member
                through[window] = 1
        return members

    def _scenery_from(self, pose: Pose) -> tuple[Image, Array]:
        """Return the view without actors, which must not be written to, and its range codes."""
        if self._backdrop is None or self._backdrop[0] != pose:
            colours = self._tiles.colours(pose)
            self._backdrop = pose, colours, cv2.extractChannel(colours, 3)
        return self._backdrop[1:]

    def _overlay(self, layout: Layout, view: Image, codes: Array, depths: Array | None) -> None:
        for index, window, warp, patch in self._patches(layout, codes):
            behind = view[window]
            through = cv2.cvtColor(cv2.extractChannel(patch, 3), cv2.COLOR_GRAY2RGBA)
            cv2.add(cv2.multiply(behind, through, through, 1 / 255), patch, behind)
            if depths is not None:
                _merge_depth(layout.impostors[index], warp, depths[window])

    def _patches(
        self, layout: Layout, codes: Array
    ) -> Iterator[tuple[int, tuple[slice, slice], Array, Image]]:
        """Yield each impostor's index, window, warp, and what scenery leaves of it there."""
        for index, box, warp in footprints(layout.quads, self._camera.width, self._camera.height):
            impostor, (left, top, right, bottom) = layout.impostors[index], box
            if impostor.is_flat and cv2.determinant(warp) < 1e-9:
                continue  # It shows its back.
            window, size = (slice(top, bottom), slice(left, right)), (right - left, bottom - top)
            patch = cv2.warpPerspective(impostor.rgba, warp, size, None, cv2.INTER_LINEAR, 0, CLEAR)
            scenery, limit = codes[window], layout.codes[index] - _CODE_SLACK
            if impostor.is_flat and 8 * size[0] > self._camera.width:
                limits = self._codes_across(warp, layout.quads[index], window)
                np.putmask(patch.view(np.uint32), scenery < limits, CLEAR_WORD)
            elif cv2.minMaxLoc(scenery)[0] < limit:
                np.putmask(patch.view(np.uint32), scenery < limit, CLEAR_WORD)
            yield index, window, warp, patch

    def _codes_across(self, warp: Array, quad: Array, window: tuple[slice, slice]) -> Array:
        """Return a wide panel's range code in each column: one end of a bus is much nearer."""
        stretch = self._range_per_depth[window]
        row = len(stretch) // 2
        across, down, offset = cv2.invert(warp)[1][2].tolist()
        nearness = across * np.arange(stretch.shape[1]) + (down * row + offset)
        furthest = max(quad[2, 3:].tolist())
        codes = range_code(stretch[row] / np.maximum(nearness, 1 / furthest))
        return np.maximum(codes, _CODE_SLACK) - np.uint8(_CODE_SLACK)


def _merge_depth(impostor: Impostor, warp: Array, depths: Array) -> None:
    height, width = depths.shape
    relief = cv2.warpPerspective(
        impostor.relief, warp, (width, height), None, cv2.INTER_NEAREST, 0, (np.inf,)
    )
    # The last row of the inverse homography is one over the depth of the impostor's plane.
    across, down, offset = cv2.invert(warp)[1][2].tolist()
    columns, rows = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)
    nearness = across * columns + (down * rows + offset)[:, None]
    cv2.min(depths, relief / np.maximum(nearness, 1e-6), depths)


def _from_the_right(left: Image, disparity: Array) -> Image:
    """Shift each pixel by its disparity. What only the right camera sees is taken from behind."""
    height, width = disparity.shape
    # An object's soft edge goes with the object.
    disparity = cv2.dilate(disparity, np.ones((1, 3), np.uint8))
    rows, columns = np.indices((height, width), np.float32)
    starts = np.arange(height)[:, None] * (width + 1)
    # The spare first column collects what falls off the left edge; the nearest surface wins.
    seen = np.full((height, width + 1), -1, np.float32)
    landed = starts + np.maximum(columns - disparity + 1.5, 0).astype(int)
    np.maximum.at(seen.ravel(), landed.ravel(), disparity.ravel())
    known = np.where(seen < 0, width, np.arange(width + 1))
    next_known = np.minimum.accumulate(known[:, :0:-1], axis=1)[:, ::-1]
    # A gap mirrors the background on its right, which lies at the next known pixel.
    sources = 2 * next_known - columns + np.maximum(seen.ravel()[starts + next_known], 0) - 2
    return cv2.remap(
        left, sources.astype(np.float32), rows, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
    )
