"""A search that is planned while its mosaic grows, a piece at each control step.

Counting steps, not time, keeps the result the same on any machine.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from saccadia.attention.search.gates import RemainingUtility
from saccadia.attention.search.mosaic import Mosaic
from saccadia.attention.search.settings import SearchSettings
from saccadia.attention.search.tour import first_stop
from saccadia.attention.search.utility import Steps, analyse
from saccadia.attention.zones import Zone, ignored
from saccadia.hal.geometry import Pinhole, Pose, to_directions
from saccadia.hal.limits import Limits
from saccadia.hal.support.arrays import Array

_GROWTH = 1.005
_STALE_STEPS = 300
"""The plan is made anew when the mosaic has grown, or else after this many steps."""
_LOOKS_A_STEP = 10
_OUTLOOKS = 4
"""Beside its gates, a tour has so many places from which to see more."""
_SURVEY = 10.0
"""A wholly unseen view is worth a gate with this multiple of the mean utility."""
_START_AND_STOP_S = 0.3
_LEFT_OVER = 0.01
"""When only this share of the utility is left, and all has been seen, the search begins again."""
_OVERLAY_WIDTH = 48


class Explorer:
    """Holds a search's mosaic, plan and memory, and names the next gate.

    Args:
        settings: The model's constants.
        camera: The camera.
        limits: The head's range and speed.
        ignore: Where no gate may go.
    """

    def __init__(
        self, settings: SearchSettings, camera: Pinhole, limits: Limits, ignore: Sequence[Zone] = ()
    ) -> None:
        self._settings, self._camera, self._limits = settings, camera, limits
        low, high = np.radians([limits.pan_deg, limits.tilt_deg]).T
        margin = 2 * settings.fovea
        self.mosaic = mosaic = Mosaic(Pose(*(low - margin)), Pose(*(high + margin)), settings.fovea)
        self._permitted = np.outer(
            np.abs(mosaic.tilts - mosaic.tilts.clip(low[1], high[1])) <= mosaic.cell,
            np.abs(mosaic.pans - mosaic.pans.clip(low[0], high[0])) <= mosaic.cell,
        )
        if ignore:
            directions = to_directions(mosaic.rays).reshape(-1, 2)
            self._permitted &= ~ignored(ignore, directions).reshape(mosaic.seen.shape)
        self._view = [
            max(2, round(0.9 * a / mosaic.cell)) for a in (camera.fov, camera.vertical_fov)
        ]
        self._lattice = _lattice(
            mosaic.cell_at(Pose(*high)), mosaic.cell_at(Pose(*low)), self._view
        )
        height = max(1, round(_OVERLAY_WIDTH * camera.height / camera.width))
        self._overlay = camera.resized(_OVERLAY_WIDTH, height)
        self._overlay_pixels = np.indices((_OVERLAY_WIDTH, height)).T
        self._looks: list[tuple[int, int]] = []
        self._remaining: RemainingUtility | None = None
        self._planning: Steps[None] | None = None
        self._planned_cells = self._plan_age = 0
        self._top_gain = 1.0
        # OpenCV builds its colour tables at their first use, which would stall a step.
        cv2.cvtColor(mosaic.colour[:1], cv2.COLOR_RGB2Lab)

    def work(self) -> None:
        """Do one step's share of the planning."""
        self._plan_age += 1
        if self._planning is None:
            growth = 0 if self._plan_age > _STALE_STEPS else _GROWTH
            if np.count_nonzero(self.mosaic.seen) > growth * self._planned_cells:
                self._planning = self._plan()
        if self._planning is not None and next(self._planning, "done"):
            self._planning = None

    def looked(self, direction: Pose) -> None:
        """Remember a finished dwell."""
        self._looks.append(self.mosaic.cell_at(direction))
        if self._remaining is not None:
            self._remaining.look(*self._looks[-1])
        if len(self._looks) > (self._settings.memory_gates or math.inf):
            self._plan_age = _STALE_STEPS

    def next_gate(self, pose: Pose) -> Pose | None:
        """Return the first stop of a short tour of the best gates; None until there is a plan."""
        remaining, mosaic = self._remaining, self.mosaic
        if remaining is None:
            return None
        gates = remaining.peaks(self._settings.tour_gates)
        outlooks, revealed = self._outlooks(pose)
        if not len(outlooks) and (not len(gates) or self._is_spent(remaining)):
            self._looks, self._remaining, self._planning = [], None, self._plan()
            return None
        cells = np.concatenate([gates, outlooks])
        gains = np.append(remaining.gain[*gates.T], revealed * _SURVEY / self._planned_cells)
        stop_s = self._settings.dwell_s + _START_AND_STOP_S
        first = first_stop(pose, mosaic.directions(cells), gains, stop_s, self._limits.speed)
        cell = np.array(remaining.settle(*cells[first])) if first < len(gates) else cells[first]
        return self._limits.in_range(Pose(*mosaic.directions(cell).tolist()))

    def gain_in_view(self, pose: Pose) -> Array | None:
        """Return what is left to gain, in [0, 1], as a map that covers the picture from `pose`."""
        if self._remaining is None:
            return None
        cells = self.mosaic.pixels(self._overlay.directions(self._overlay_pixels, pose))
        x, y = cv2.split(cells.astype(np.float32))
        gain: Array = cv2.remap(self._remaining.gain, x, y, cv2.INTER_LINEAR) / self._top_gain
        return np.minimum(gain, 1)

    def _plan(self) -> Steps[None]:
        scene = self.mosaic.scene()
        self._planned_cells, self._plan_age = int(np.count_nonzero(scene.seen)), 0
        yield
        analysis = yield from analyse(scene, self._settings)
        yield
        remaining = RemainingUtility(analysis, self._settings.fovea, self._permitted & scene.seen)
        top_gain = float(remaining.gain.max())
        if self._settings.memory_gates:
            del self._looks[: -self._settings.memory_gates]
        # Looks that end meanwhile join the list, so the loop catches them too.
        for count, look in enumerate(self._looks, 1):
            remaining.look(*look)
            if count % _LOOKS_A_STEP == 0:
                yield
        self._remaining, self._top_gain = remaining, top_gain or 1.0

    def _outlooks(self, pose: Pose) -> tuple[Array, Array]:
        """Return a few unseen cells to survey from, and the unseen share of the view from each."""
        unseen = self._permitted & ~self.mosaic.seen
        cells = self._lattice[unseen[*self._lattice.T]]
        if not len(cells):
            return cells, np.empty(0)
        shares = cv2.blur(unseen.astype(np.float32), self._view, borderType=cv2.BORDER_CONSTANT)
        revealed = shares[*cells.T]
        turn = np.abs(self.mosaic.directions(cells) - pose).max(axis=1)
        seconds = self._settings.dwell_s + _START_AND_STOP_S + turn / self._limits.speed
        best = np.argsort(-revealed / seconds, kind="stable")[:_OUTLOOKS]
        return cells[best], revealed[best]

    def _is_spent(self, remaining: RemainingUtility) -> bool:
        left, whole = (
            u[self._permitted].sum() for u in (remaining.utility, remaining.analysis.utility)
        )
        return bool(self._looks and left <= _LEFT_OVER * whole)


def _lattice(first: tuple[int, int], last: tuple[int, int], view: list[int]) -> Array:
    """Return rows and columns from corner to corner, half a view's width and height apart."""
    rows, columns = (
        np.append(np.arange(start, end, side // 2), end)
        for start, end, side in zip(first, last, view[::-1], strict=True)
    )
    return np.dstack(np.meshgrid(rows, columns)).reshape(-1, 2)
