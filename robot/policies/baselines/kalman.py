"""The baseline `kalman`: motion blobs or a detector's boxes, Kalman tracks, and one target."""

import math
from collections import deque

import cv2

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import separation
from saccadia.hal.support.arrays import Image
from saccadia.robot.detectors.results import DetectorResult
from saccadia.robot.env.box import Box
from saccadia.robot.env.frame_difference import FrameDifference
from saccadia.robot.env.observation import View
from saccadia.robot.policies.baselines.blobs import find_blobs
from saccadia.robot.policies.baselines.kalman_settings import KalmanSettings
from saccadia.robot.policies.baselines.kalman_tracks import KalmanTrack, KalmanTracks, Measurement
from saccadia.robot.policies.baselines.steering import pursue
from saccadia.robot.policies.policy import Decision, Policy, PolicyContext, has_arrived

_WIDTH_PX = 160
_COLOUR_WIDTH_PX = 320
_MOST_BOXES = 30
_MOST_PICTURES = 150
"""Pictures are kept until their boxes arrive, for their colours."""


class KalmanPolicy(Policy):
    """Takes the nearest mover, keeps it while it lasts and moves, and otherwise goes home."""

    def __init__(self, context: PolicyContext, settings: KalmanSettings | None = None) -> None:
        super().__init__(context)
        self.settings = settings or KalmanSettings()
        self.forget()

    def forget(self) -> None:
        camera, settings = self.context.rig.camera, self.settings
        self._camera = camera.pinhole
        lag = max(1, round(settings.blobs.lag_s * camera.fps))
        self._difference = FrameDifference(self._camera, _WIDTH_PX, lag)
        self._lag_s = lag / camera.fps
        self._rules = settings.on_blobs if self.detector is None else settings.on_boxes
        self._tracks = KalmanTracks(self._rules)
        self._pictures: deque[tuple[float, Image]] = deque(maxlen=_MOST_PICTURES)
        self._target: KalmanTrack | None = None
        self._busy_at = 0.0

    def start_following(self, box: Box, view: View) -> None:
        shown = Measurement.of(box, self._camera, view.frame_pose, view.image)
        self._tracks.keep(shown, self.time - view.frame_age)

    def stop_following(self) -> None:
        self._tracks.kept = None

    def decide(self, view: View) -> Decision:
        if self.detector is not None:
            self._track_boxes(view, self.detections)
        elif view.frame_is_new:
            self._track_blobs(view)
        if (kept := self._tracks.kept) is not None:
            self._target, self._busy_at = kept, self.time
            return self._follow(kept, view)
        self._target = self._choose(view)
        if self._target is None:
            if self.time - self._busy_at < self.settings.home_after_s:
                return Decision(Aim(view.pose), "no track to follow")
            return self._go_home(view, "no track to follow")
        self._busy_at = self.time
        aim = self._target.filter.aim(self.time)
        return pursue(aim, view, f"following track {self._target.id}", self._target.id)

    def _track_blobs(self, view: View) -> None:
        blobs, small = self.settings.blobs, self._difference.camera
        mask = self._difference.moving(view, blobs.threshold)
        rows, _ = find_blobs(mask, small, blobs.merge_deg, blobs.smallest_deg2)
        boxes = sorted(map(Box._make, rows.tolist()), key=lambda box: -box.w * box.h)[:_MOST_BOXES]
        found = [Measurement.of(box, small, view.frame_pose, view.image) for box in boxes]
        # A blob covers where the thing was in both pictures.
        self._tracks.update(found, self.time - view.frame_age - self._lag_s / 2)

    def _track_boxes(self, view: View, result: DetectorResult | None) -> None:
        if view.frame_is_new or not self._pictures:
            scale = min(1.0, _COLOUR_WIDTH_PX / self._camera.width)
            picture = cv2.resize(view.image, None, fx=scale, fy=scale)
            self._pictures.append((self.time - view.frame_age, picture))
        if result is None:
            return
        while len(self._pictures) > 1 and self._pictures[0][0] < result.time:
            self._pictures.popleft()
        best = sorted(result.boxes, key=lambda found: -found.score)[:_MOST_BOXES]
        picture = self._pictures[0][1]
        found = [Measurement.of(one.box, self._camera, result.pose, picture) for one in best]
        self._tracks.update(found, result.time)

    def _follow(self, kept: KalmanTrack, view: View) -> Decision:
        unseen_s = kept.filter.unseen_s
        aim = kept.filter.aim(self.time)
        if unseen_s <= self._rules.patience_s:
            return pursue(aim, view, f"told to follow track {kept.id}", kept.id)
        if unseen_s <= self.settings.wait_s:
            return Decision(aim, f"waiting for track {kept.id}")
        return self._go_home(view, f"lost track {kept.id}")

    def _choose(self, view: View) -> KalmanTrack | None:
        eligible = list(filter(self._is_eligible, self._tracks.tracks))
        candidates = [t for t in eligible if self.time - t.moved_at < self._rules.still_s]
        # What a detector finds is wanted even when it stands still. A still blob is clutter.
        if not candidates and self.detector is not None:
            candidates = eligible
        if self._target in candidates:
            return self._target
        seen = [track for track in candidates if not track.filter.unseen_s]
        # Of two that are as near, the larger wins.
        return min(
            seen, key=lambda t: separation(t.filter.direction, view.pose) - t.size, default=None
        )

    def _is_eligible(self, track: KalmanTrack) -> bool:
        direction = track.filter.direction
        return (
            self._tracks.is_confirmed(track)
            and track.filter.unseen_s <= self._rules.leave_s
            and track.size >= math.radians(self._rules.least_size_deg)
            and separation(self.context.rig.limits.in_range(direction), direction) <= track.size
        )

    def _go_home(self, view: View, why: str) -> Decision:
        home = self.context.rig.limits.home
        if has_arrived(view.pose, home):
            return Decision(Aim(home), f"{why}, so at home")
        return Decision(Aim(home), f"{why}, so going home", Mode.SACCADE)
