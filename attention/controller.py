"""The controller: from what one frame offers to where to look, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from saccadia.attention.detection.blobs import detect_blobs
from saccadia.attention.detection.detections import Detection, Picture
from saccadia.attention.detection.lens import FixedToPicture
from saccadia.attention.gaze.paper import PaperGaze
from saccadia.attention.gaze.state import GazeState
from saccadia.attention.gaze.tracked import TrackGaze
from saccadia.attention.perception import Percept
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.selection.activity import Activity
from saccadia.attention.selection.reasons import NOTHING, attending_to
from saccadia.attention.selection.selector import Selector
from saccadia.attention.selection.usual import UsualMotion
from saccadia.attention.tracking.follower import Follower
from saccadia.attention.tracking.standstill import Standstill
from saccadia.attention.tracking.track import Track
from saccadia.attention.tracking.tracker import Tracker
from saccadia.attention.zones import Zone
from saccadia.hal.geometry import Pinhole, Pose


class Focus(NamedTuple):
    """Where attention is after one frame."""

    gaze: GazeState = GazeState()
    reason: str = NOTHING
    candidates: tuple[Pose, ...] = ()
    """What competed for it, best first."""
    target: int | None = None
    """The id of the track; None also while it is unsure where that is."""


class TrackAttention:
    """Joins tracking, selection and gaze.

    Args:
        settings: The settings.
        camera: The camera.
        reach: Where the head can point.
    """

    def __init__(
        self, settings: AttentionSettings, camera: Pinhole, reach: Zone | None = None
    ) -> None:
        self._settings = settings
        self.tracker = Tracker(settings.tracking)
        self._usual, self.activity = UsualMotion(camera, settings), Activity(camera, settings)
        self._selector = Selector(settings, self._usual, reach)
        self._lens = FixedToPicture()
        self._standstill = Standstill(settings.tracking)
        self._gaze = TrackGaze(settings)
        self._follower: Follower | None = None
        self._target: Track | None = None

    def update(self, percept: Percept, picture: Picture, boxes: Sequence[Detection] = ()) -> Focus:
        """Take one frame's step, with any detector's `boxes` that have arrived since the last."""
        tracker, selector, follower = self.tracker, self._selector, self._follower
        picture = picture._replace(pose=percept.motion.pose)
        pose, time = picture.pose, picture.time

        motion = self._lens.removed_from(percept.motion, self._target)
        blobs = detect_blobs(motion, percept.saliency, percept.marked, time)

        tracker.predict(time)
        tracker.update(boxes, pose)
        tracker.update(blobs, pose)
        if follower is None:
            self._standstill.update(selector.attended, picture)
        elif same := follower.update(picture, motion.dt, tracker.confirmed):
            tracker.remove(same)

        self._usual.update(tracker.tracks, pose, time, motion.dt)
        chosen = selector.update(tracker.confirmed, pose, motion.dt)
        self.activity.update(selector.ranked, motion)
        self._target, reason = self._followed(follower) if follower else (chosen, selector.reason)

        gaze = self._gaze.update(self._target, motion.dt)
        candidates = tuple(Pose(*track.direction.tolist()) for track in selector.ranked)
        is_sure = follower is None or follower.is_sure
        target = self._target.id if self._target and is_sure else None
        return Focus(gaze, reason, candidates, target)

    def follow(self, shown: Detection, picture: Picture) -> None:
        """Stay with what is shown in a picture, until `release`."""
        self.release()
        track = self.tracker.adopt(shown, picture.pose)
        self._follower = Follower(track, picture, self._settings.tracking)

    def release(self) -> None:
        """Let go of the target, and start again from what is in view."""
        if self._follower is not None:
            self._follower.track.is_followed, self._follower = False, None
        self._selector.release()

    def _followed(self, follower: Follower) -> tuple[Track | None, str]:
        """Return what to look at under an order to follow, and why."""
        track = follower.track
        if follower.hidden_s > 2 * self._settings.patience_s:
            return None, f"lost {track.name}, and watching for it to come back"
        if not follower.is_sure:
            return track, f"unsure where {track.name} is, so keeping to where it should be"
        return track, f"{attending_to(track)}, as told"


class PaperAttention:
    """Offers the map's local maxima to the IMM, as the paper does."""

    def __init__(self, settings: AttentionSettings, camera: Pinhole) -> None:
        self._gaze = PaperGaze(settings.gaze, settings.gaze_model, camera)

    def update(self, percept: Percept, picture: Picture, boxes: Sequence[Detection] = ()) -> Focus:
        """Take one frame's step. A detector's boxes reach it through the map."""
        state = self._gaze.update(percept.saliency, percept.motion.pose, percept.motion.dt)
        reason = "on a local maximum of saliency" if state.attending else NOTHING
        return Focus(state, reason, tuple(map(Pose._make, self._gaze.maxima.tolist())))

    def release(self) -> None:
        """Do nothing: the paper's gaze has no target to let go of."""


def make_attention(
    settings: AttentionSettings, camera: Pinhole, reach: Zone | None = None
) -> TrackAttention | PaperAttention:
    """Build what `settings.selection` names."""
    if settings.selection == "paper":
        return PaperAttention(settings, camera)
    return TrackAttention(settings, camera, reach)
