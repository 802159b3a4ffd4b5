"""Scores the tracks by rarity, novelty and priority, against a cost of switching."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from saccadia.attention import zones
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.selection.memory import Activity, UsualMotion
from saccadia.attention.selection.reasons import NOTHING, attending_to, chosen_as
from saccadia.attention.tracking.detections import Source
from saccadia.attention.tracking.track import Track
from saccadia.hal.geometry import Pinhole, Pose

_NEAR = math.radians(1.5)
_OUT_OF_REACH = 0.2
_TOO_FAST = math.radians(55)
"""A head would trail behind anything faster."""
_BLINK_S, _BOX_BLINK_S = 0.15, 1.0
"""A track that is unseen for less than this is still there; a slow detector's, for longer."""
_SETTLED_S, _SLOW = 1.0, 0.3
"""One that was seen for this long, and ends at under these sizes a second, has come to rest."""
_STANDING = 0.5
"""What is left of a thing's saliency as it stops."""


@dataclass
class _Record:
    """What selection knows of one track."""

    looked_at_s: float = 0.0
    inhibited_until: float = -math.inf


class Selector:
    """Chooses the track to attend to, and says why.

    Args:
        settings: The settings.
        camera: The camera.
        reach: Where the head can point. Things beyond it count for little.
    """

    def __init__(
        self, settings: AttentionSettings, camera: Pinhole, reach: zones.Zone | None
    ) -> None:
        self._settings, self._reach = settings, reach
        self.usual = UsualMotion(camera, settings.habituation_s)
        self.activity = Activity(camera, settings.memory)
        self.attended: Track | None = None
        self.ranked: list[Track] = []
        """The tracks that are worth a look, best first."""
        self.stays_until = -math.inf
        """Until then the head waits where its last target came to rest, as it is still there."""
        self._records: dict[Track, _Record] = {}
        self._why, self._chosen_at = NOTHING, -math.inf
        self._patience_s, self._waited_s = settings.patience_s, 0.0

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
        settings = self._settings
        self._records = {track: self._records.get(track) or _Record() for track in tracks}
        for track, record in self._records.items():
            if (np.abs(track.direction - pose) < track.half_size + _NEAR).all():
                record.looked_at_s += dt
        unusual = [track for track in tracks if self.usual.familiarity(track) < 0.5]
        self.activity.update(unusual, pose, dt)
        saliency = {track: self._saliency(track) for track in tracks}
        if self.attended is not None and (why := self._why_to_leave(self.attended, saliency)):
            left = self.attended
            if left.evidence_s > _SETTLED_S and left.steady_speed < _SLOW * left.size:
                self.stays_until = left.time + 2 * settings.stillness_s
            self.release(why)
        # Saliency flickers with a thing's stride, which its root damps. Rarity counts in full.
        scores = {track: math.sqrt(saliency[track]) * self._weight(track, pose) for track in tracks}
        least = settings.gaze.least_saliency
        worthwhile = (track for track in tracks if saliency[track] > least and _is_present(track))
        self.ranked = sorted(worthwhile, key=scores.__getitem__, reverse=True)
        held = 0.0 if self.attended is None else scores[self.attended]
        best = self.ranked[0] if self.ranked else None
        if best and best is not self.attended and scores[best] > settings.gaze.switch_ratio * held:
            self._choose(best)
        return self.attended

    def _saliency(self, track: Track) -> float:
        settings = self._settings
        if track.time < self._records[track].inhibited_until:
            return 0.0
        saliency = track.saliency * track.rarity * (1 - self.usual.familiarity(track))
        if self._reach is not None and not self._reach.holds(track.direction, _NEAR):
            saliency *= _OUT_OF_REACH
        if track.source is not Source.BOX:
            still_s = track.seen_at - track.detected_at
            standing = _STANDING * math.exp(-still_s / settings.stillness_s)
            saliency *= track.plausibility / (1 + (track.speed / _TOO_FAST) ** 6)
            saliency *= max(track.existence, standing * (track is self.attended))
        return 0.0 if zones.ignored(settings.ignore, track.direction) else saliency

    def _weight(self, track: Track, pose: Pose) -> float:
        memory = self._settings.memory
        way = math.dist(track.direction, pose) / math.radians(memory.halving_deg)
        weight = math.sqrt(track.rarity) / (1 + way)
        # A look is finished before another begins, and a fragment is over before it counts as new.
        is_settled = track.time - self._chosen_at > 2 * memory.glance_s
        is_proven = track.evidence_s > memory.glance_s
        is_proven &= track.source is not Source.MOTION or track.is_progressing
        is_favoured = (self._is_new(track) and is_proven) if is_settled else track is self.attended
        if is_favoured:
            weight *= memory.novelty
        if self._settings.priority:
            weight *= float(zones.priority(self._settings.priority, track.direction[None])[0])
        return weight if _is_present(track) else weight * _BLINK_S / track.unseen_s

    def _is_new(self, track: Track) -> bool:
        return self._records[track].looked_at_s < self._settings.memory.glance_s

    def _why_to_leave(self, track: Track, saliency: dict[Track, float]) -> str | None:
        settings, dwell_s = self._settings, track.time - self._chosen_at
        self._waited_s, waited_s = track.unseen_s, self._waited_s
        if waited_s > 2 * _BLINK_S and not track.unseen_s:
            self._patience_s = settings.patience_s
        least_s = _BOX_BLINK_S if track.source is Source.BOX else _BLINK_S
        if track not in saliency or track.unseen_s > self._patience_s + least_s:
            # Where things leave for good, as by a door, each wait in vain shortens the next.
            self._patience_s /= 4
            return f"lost {track.name}"
        if dwell_s > (settings.longest_dwell_s or math.inf):
            self._records[track].inhibited_until, saliency[track] = track.time + dwell_s, 0.0
            return f"left {track.name} after the longest dwell"
        if saliency[track] > settings.gaze.least_saliency / 2:
            return None
        if zones.ignored(settings.ignore, track.direction):
            return f"{track.name} went into an ignore zone"
        if self.usual.familiarity(track) > 0.5:
            return "used to this motion, which goes nowhere"
        return f"{track.name} no longer stands out"

    def _choose(self, track: Track) -> None:
        has_priority = any(zone.holds(track.direction) for zone in self._settings.priority)
        self.stays_until = -math.inf
        self._why = chosen_as(track, self.ranked, self._is_new(track), has_priority)
        self.attended, self._chosen_at, self._waited_s = track, track.time, 0.0


def _is_present(track: Track) -> bool:
    """Tell whether a track has been seen of late."""
    return track.unseen_s < (_BOX_BLINK_S if track.source is Source.BOX else _BLINK_S)
