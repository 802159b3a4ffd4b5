"""The searches to beat: `raster`, `random-gates` and `static-saliency`."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import count

import numpy as np

from saccadia.attention.saliency.itti import itti_koch
from saccadia.attention.search.tour import short_tour
from saccadia.hal.geometry import Pose, to_rays
from saccadia.robot.env.observation import View
from saccadia.robot.policies.search.gate_visitor import GateVisitor

_RANDOM_BATCH = 100
_INHIBITED = 200
_INHIBITION = 1.5
"""The standard deviation of inhibition, in fovea radii."""


class RasterPolicy(GateVisitor):
    """Scans the head's range to and fro, one fovea's width at a time.

    Rows spread up and down from home, since things gather near the horizon. They are staggered,
    which packs foveas most closely, and later passes fill the gaps.
    """

    def forget(self) -> None:
        super().forget()
        self._scan = self._gates()

    def next_gate(self, view: View) -> Pose:
        return next(self._scan)

    def _gates(self) -> Iterator[Pose]:
        limits, pitch = self.context.rig.limits, 2 * self.settings.fovea
        (right, left), (bottom, top) = np.radians([limits.pan_deg, limits.tilt_deg]).tolist()
        spacing, heading = pitch * math.sqrt(3) / 2, 1
        most = math.ceil((top - bottom) / spacing) + 1
        for scan in count():
            for row in sorted(range(-most, most + 1), key=abs):
                tilt = limits.home.tilt + row * spacing + scan % 3 * pitch / math.sqrt(3)
                if not bottom - pitch / 2 < tilt < top + pitch / 2:
                    continue
                step = pitch / math.cos(min(tilt, top))
                pans = np.arange(left - row % 2 * step / 2, right - step / 2, -step).tolist()
                for pan in (pans or [left])[::heading]:
                    yield limits.in_range(Pose(pan, tilt))
                heading = -heading


class RandomGatesPolicy(GateVisitor):
    """Draws gates evenly over the head's range, and visits each batch by a short tour."""

    def forget(self) -> None:
        super().forget()
        self._tour: deque[Pose] = deque()

    def next_gate(self, view: View) -> Pose:
        if not self._tour:
            limits = self.context.rig.limits
            low, high = np.radians([limits.pan_deg, limits.tilt_deg]).T
            gates = self.context.action_space.np_random.uniform(low, high, (_RANDOM_BATCH, 2))
            self._tour.extend(Pose(*gates[i].tolist()) for i in short_tour(view.pose, gates))
        return self._tour.popleft()


class StaticSaliencyPolicy(GateVisitor):
    """Goes to the Itti-Koch peak of the present picture, inhibited round earlier gates.

    Inhibition of return is kept in pan and tilt, so it holds as the head turns. It is graded, so
    that a thing beside an earlier gate is put off and not lost.
    """

    def forget(self) -> None:
        super().forget()
        self._inhibited: deque[Pose] = deque(maxlen=_INHIBITED)

    def visited(self, gate: Pose) -> None:
        self._inhibited.append(gate)

    def next_gate(self, view: View) -> Pose:
        rig = self.context.rig
        saliency = itti_koch(view.image)
        height, width = saliency.shape
        cells = np.indices((width, height)).T.reshape(-1, 2)
        directions = rig.camera.pinhole.resized(width, height).directions(cells, view.frame_pose)
        low, high = np.radians([rig.limits.pan_deg, rig.limits.tilt_deg]).T
        gates = directions.clip(low, high)
        reachable = np.abs(gates - directions).max(axis=1) < self.settings.fovea / 2
        # A floor lets inhibition move the gaze on, even in a blank scene.
        worth = (saliency.ravel() + 1e-3) * reachable
        if self._inhibited:
            cosines = (to_rays(gates) @ to_rays(np.array(self._inhibited)).T).max(axis=1)
            worth *= 1 - np.exp((cosines - 1) / (_INHIBITION * self.settings.fovea) ** 2)
        return Pose(*gates[worth.argmax()].tolist())
