"""Where things happen, and so where to look when there is no target."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from saccadia.attention.detection.blobs import solid_directions
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.running_mean import share_of
from saccadia.attention.saliency.motion import Motion
from saccadia.attention.selection.grid import SphereGrid
from saccadia.attention.tracking.track import Track
from saccadia.attention.zones import ignored
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array


class Activity:
    """Where things have gone by, what is often covered by motion, and when each place was seen."""

    def __init__(self, camera: Pinhole, settings: AttentionSettings) -> None:
        self._grid, self._settings = SphereGrid(settings.memory.cell_deg, camera), settings
        self._visits_s = np.zeros(self._grid.shape, np.float32)
        self._occupancy = np.zeros(self._grid.shape, np.float32)
        self._unseen_s = np.zeros(self._grid.shape, np.float32)
        self._centres = self._grid.centres()
        self._is_ignored = ignored(settings.ignore, self._centres)
        self._first: Pose | None = None
        self._busy = 0.0
        """The share of the latest time in which something was going by."""

    def update(self, tracks: Sequence[Track], motion: Motion) -> None:
        """Note one frame's view and motion, and the tracks in it that are worth a look."""
        grid, memory, dt = self._grid, self._settings.memory, motion.dt
        self._first = self._first or motion.pose
        self._visits_s *= math.exp(-dt / memory.activity_s)
        roam = math.radians(memory.roam_deg)
        passing = [t for t in tracks if t.is_travelling and math.dist(t.direction, t.origin) > roam]
        for track in passing:
            # It pays to meet a thing where it comes in, which is before it is first seen.
            entrance = track.origin + (track.origin - track.origin_pose) / 2
            for place in (track.direction, entrance):
                self._visits_s[grid.index(place.tolist())] += dt
        self._busy += (bool(passing) - self._busy) * share_of(2 * dt, memory.activity_s)

        view = grid.view(motion.pose)
        self._unseen_s += dt
        self._unseen_s[view] = 0
        if not motion.is_saccade:
            covered = grid.counts(solid_directions(motion))[view]
            covered /= (grid.cell * motion.grid.focal_px) ** 2
            # A thing shows motion at little more than its edges.
            covered = np.minimum(1, 2 * cv2.GaussianBlur(covered, (0, 0), 1))
            share = share_of(dt, self._settings.habituation_s)
            # What can be followed needs no waiting for.
            self._occupancy[view] += share * (covered * (not passing) - self._occupancy[view])

    def best_view(self, pose: Pose) -> Pose | None:
        """Return where the gaze is likeliest to meet something; None if that is here."""
        if self._first is None:
            return None
        grid, settings = self._grid, self._settings
        # A user chose where the head first pointed, which is as good as one glimpse of a thing.
        visits_s, first = self._visits_s.copy(), grid.index(self._first)
        visits_s[first] += settings.tracking.course_s
        overdue = np.minimum(self._unseen_s * self._busy / settings.tracking.course_s, 2)
        # A glimpse or two says little of where things are.
        shares = visits_s / (visits_s.sum() + 2 * settings.tracking.course_s)
        gains = self._in_view(shares * (1 + overdue))
        # Traffic that is too fast to follow, or a crowd, is best met by resting on it. A place that
        # is covered a quarter of the time is worth as much as a view of all that goes by.
        resting = np.square(4 * self._occupancy * (self._unseen_s == 0))
        here, ratio = grid.index(pose), settings.gaze.switch_ratio
        gains += resting
        gains[self._is_ignored] = 0
        # The busiest part of a screen is now here and now there.
        if gains.max() <= ratio * (gains[here] + resting[here]):
            return None
        best = divmod(int(gains.argmax()), grid.shape[1])
        return self._first if best == first else Pose(*self._centres[best].tolist())

    def _in_view(self, values: Array) -> Array:
        """Sum what a view from each cell would hold, counting its edges for less."""
        across, down = (self._grid.half_view / self._grid.cell / math.sqrt(2)).tolist()
        means = cv2.GaussianBlur(values, (0, 0), sigmaX=down, sigmaY=across)
        sums: Array = means * (math.tau * across * down)
        return sums
