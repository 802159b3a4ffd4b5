"""Scores the tracks by rarity, novelty and priority, against a cost of switching."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from saccadia.attention import zones
from saccadia.attention.detection.detections import Source
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.selection.reasons import NOTHING, attending_to, chosen_as
from saccadia.attention.selection.usual import UsualMotion
from saccadia.attention.tracking.track import Track
from saccadia.hal.geometry import Pose


@dataclass
class _Record:
    """What selection knows of one track."""

    looked_at_s: float = 0.0
    inhibited_until: float = -math.inf


class Selector:
    """Chooses the track to attend to, and says why.

    Args:
        settings: The settings.
        usual: The motion that is usual at each place.
        reach: Where the head can point. Things beyond it count for little.
    """

    def __init__(
        self, settings: AttentionSettings, usual: UsualMotion, reach: zones.Zone | None
    ) -> None:
        self._settings, self._usual, self._reach = settings, usual, reach
        self._near = math.radians(settings.memory.cell_deg)
        self._fastest = math.radians(settings.fastest_deg_s)
        self.attended: Track | None = None
        self.ranked: list[Track] = []
        """The tracks that are worth a look, best first."""
        self._records: dict[Track, _Record] = {}
        self._why, self._chosen_at = NOTHING, -math.inf
        self._elsewhere = 0.0
        """The best score of late among the travellers that were passed over. It fades."""

    @property
    def reason(self) -> str:
        """What it is doing, in words."""
        if (track := self.attended) is None:
            return self._why
        if track.time == self._chosen_at:
            return f"turning to {track.name}, {self._why}"
        return f"{attending_to(track)}, chosen as {self._why}"

    def release(self, reason: str = NOTHING) -> None:
        """Let go of the attended track."""
        self.attended, self._why = None, reason

    def update(self, tracks: Sequence[Track], pose: Pose, dt: float) -> Track | None:
        """Take one step among the confirmed tracks, and return the attended one."""
        gaze = self._settings.gaze
        self._records = {track: self._records.get(track) or _Record() for track in tracks}
        for track, record in self._records.items():
            record.looked_at_s += dt * track.covers(pose, self._near)
        saliency = {track: self._saliency(track) for track in tracks}
        if self.attended is not None and (why := self._why_to_leave(self.attended, saliency)):
            self._leave(self.attended, why)
        # Saliency flickers with a thing's stride, which its root damps.
        scores = {track: math.sqrt(saliency[track]) * self._weight(track, pose) for track in tracks}
        least = gaze.least_saliency
        worthwhile = (t for t in tracks if saliency[t] * t.rarity > least and self._is_there(t))
        self.ranked = sorted(worthwhile, key=scores.__getitem__, reverse=True)
        held = 0.0 if self.attended is None else scores[self.attended]
        best = next(filter(self._is_worth_a_turn, self.ranked), None)
        if best and best is not self.attended and scores[best] > gaze.switch_ratio * held:
            self._choose(best)
        elif self.attended and self._is_outdone(self.attended, held):
            self.release(f"left {self.attended.name}, which stands, for others that were moving")
        others = [scores[t] for t in self.ranked if t is not self.attended and t.is_travelling]
        faded = self._elsewhere * math.exp(-dt / self._settings.stillness_s)
        self._elsewhere = max([faded, *others])
        return self.attended

    def _is_outdone(self, track: Track, score: float) -> bool:
        """Weigh a target that stands against the movers that have gone out of view."""
        settings = self._settings
        stands = track.seen_at - track.detected_at > settings.tracking.course_s
        is_less = settings.gaze.switch_ratio * score < self._elsewhere
        return stands and is_less and track.source is Source.MOTION

    def _is_worth_a_turn(self, track: Track) -> bool:
        """The more motion has come to nothing at a place, the more a new one must show there."""
        doubt_s = self._usual.familiarity(track) * self._settings.tracking.course_s / 2
        return track.evidence_s * track.saliency >= doubt_s and track.flow_speed < self._fastest

    def _saliency(self, track: Track) -> float:
        settings = self._settings
        is_inhibited = track.time < self._records[track].inhibited_until
        if is_inhibited or zones.ignored(settings.ignore, track.direction):
            return 0.0
        saliency = track.saliency * track.solidity * (1 - self._usual.familiarity(track) ** 2)
        if track.source is Source.BOX:
            return saliency
        # A target that stops keeps half, which then fades.
        standing = math.exp((track.detected_at - track.seen_at) / settings.stillness_s) / 2
        return saliency * max(track.existence, standing * (track is self.attended))

    def _weight(self, track: Track, pose: Pose) -> float:
        settings = self._settings
        way_s = math.dist(track.direction, pose) / self._fastest
        weight = track.rarity / (1 + way_s / settings.memory.glance_s)
        weight *= 1 + (settings.memory.novelty - 1) * self._newness(track)
        if track is not self.attended and track.source is Source.MOTION:
            # A fragment of something is over before it counts for much.
            weight *= min(1.0, track.evidence_s / settings.tracking.course_s)
        if self._reach is not None and not self._reach.holds(track.direction, self._near):
            weight /= 4
        if settings.priority:
            weight *= float(zones.priority(settings.priority, track.direction[None])[0])
        if not self._is_there(track):
            weight *= settings.tracking.blink_s / track.unseen_s
        return weight

    def _is_there(self, track: Track) -> bool:
        """A slow detector's boxes are old when they come, and the next are long in coming."""
        is_recent = track.unseen_s < 2 * self._settings.tracking.course_s
        return track.is_present or (track.source is Source.BOX and is_recent)

    def _newness(self, track: Track) -> float:
        return math.exp(-self._records[track].looked_at_s / self._settings.memory.glance_s)

    def _why_to_leave(self, track: Track, saliency: dict[Track, float]) -> str | None:
        settings, dwell_s = self._settings, track.time - self._chosen_at
        if track not in saliency or (not track.is_present and track.unseen_s > settings.patience_s):
            return f"lost {track.name}"
        if dwell_s > (settings.longest_dwell_s or math.inf):
            self._records[track].inhibited_until, saliency[track] = track.time + dwell_s, 0.0
            return f"left {track.name} after the longest dwell"
        if saliency[track] > settings.gaze.least_saliency / 2:
            return None
        if zones.ignored(settings.ignore, track.direction):
            return f"{track.name} went into an ignore zone"
        if self._usual.familiarity(track) > 1 / 2:
            return "used to this motion, which goes nowhere"
        return f"{track.name} no longer stands out"

    def _leave(self, track: Track, why: str) -> None:
        if track.source is Source.MOTION and track.evidence_s < self._settings.tracking.smoothing_s:
            self._usual.note_false_alarm(track)
        self.release(why)

    def _choose(self, track: Track) -> None:
        has_priority = any(zone.holds(track.direction) for zone in self._settings.priority)
        self._why = chosen_as(track, self.ranked, self._newness(track) > 1 / 2, has_priority)
        self.attended, self._chosen_at = track, track.time
