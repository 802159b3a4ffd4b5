"""The paper's IMM over fixation, saccade and pursuit, on the attended track."""

import math

import numpy as np

from saccadia.attention.detection.detections import Source
from saccadia.attention.gaze.imm import (
    DIRECTION,
    STATE_SIZE,
    VELOCITY,
    GazeImm,
    for_targets,
    transition,
)
from saccadia.attention.gaze.state import GazeState
from saccadia.attention.modes import Mode
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.running_mean import share_of, towards
from saccadia.attention.tracking.track import Track
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.support.arrays import Array

_LANDING = np.array([0.5, 0.0, 0.5])
"""A saccade lands on a thing whose motion is still to be told."""
_SURE = np.eye(len(Mode))
_BRISK = math.radians(5.5)
"""Beyond this and its own size a second, a thing is pursued at once; beyond a third of
that, if it keeps it up."""
_BLOB_ZONE = math.radians(1.5)
"""The least dead zone on a blob that goes nowhere: it is now this part, and now that."""
_SLOW = 0.25
"""In sizes a second. A slower blob's centre jumps about by more than it moves."""
_COAST_S = 0.1
_SEATED_S = 2.0
"""The time constant that evens out the gestures of one who stays put."""


class TrackGaze:
    """Pursues a track that goes somewhere, and rests while it only fidgets or is hidden."""

    def __init__(self, settings: AttentionSettings) -> None:
        self._settings, self._dynamics = settings, for_targets(settings.gaze_model)
        self._least_zone = math.radians(settings.gaze.position_noise_deg)
        rate_noise = math.radians(settings.gaze.velocity_noise_deg_s)
        self._variances = np.square([self._least_zone / 2, rate_noise]).repeat(2)
        self._course_s = settings.tracking.course_s
        self._imm = GazeImm()
        self._track: Track | None = None
        self._has_moved_off = False
        """Whether the track has ever left its place, which one who sits and talks does not."""
        self._rest: Array | None = None
        self._direction = np.zeros(2)
        self._settled = np.zeros(2)
        """Where the track has been on average since the gaze came to rest."""
        self._raised = np.zeros(2)
        """From the track's centre to where on it the head aims."""

    def update(self, track: Track | None, dt: float) -> GazeState:
        """Take one frame's step."""
        jumped, self._track = track is not self._track, track
        if track is None:
            return GazeState(Pose(*self._direction.tolist()))
        self._has_moved_off &= not jumped
        wanted = self._settings.aim_height * track.half_size[1]
        share = 1 if jumped else min(1, dt / self._course_s)
        self._raised[1] += (wanted - self._raised[1]) * share
        if jumped or math.dist(track.direction, self._imm.x[DIRECTION]) > track.size + _BLOB_ZONE:
            self._restart(track)
        else:
            self._measure(track, dt)
        self._rest = self._resting_place(track, dt) if self._stays(track, jumped) else None
        if self._rest is None:
            self._direction, velocity = self._imm.x[DIRECTION] + self._raised, self._imm.x[VELOCITY]
            probabilities = _SURE[Mode.SACCADE] if jumped else self._imm.mu
        else:
            self._direction, velocity, probabilities = self._rest, np.zeros(2), _SURE[Mode.FIXATION]
        return GazeState(
            Pose(*self._direction.tolist()),
            AngularVelocity(*velocity.tolist()),
            Mode(int(probabilities.argmax())),
            tuple(probabilities.tolist()),
            jumped=jumped,
            attending=True,
        )

    def _restart(self, track: Track) -> None:
        state, variance = np.zeros(STATE_SIZE), np.ones(STATE_SIZE)
        state[DIRECTION], state[VELOCITY] = track.direction, track.velocity
        variance[DIRECTION], variance[VELOCITY] = track.filter.variance, track.filter.rate_variance
        self._imm.restart(state, np.sqrt(variance), _LANDING)

    def _measure(self, track: Track, dt: float) -> None:
        measured = np.append(track.direction, track.velocity)[None]
        self._imm.advance(transition(self._dynamics, dt))
        densities = self._imm.score(lambda states: states[..., :4], self._variances, measured)
        self._imm.conclude(densities[:, 0], [0] * len(Mode), measured)

    def _stays(self, track: Track, jumped: bool) -> bool:
        """Another part of one who sits and talks is no reason to move."""
        if not jumped or self._rest is None:
            return not jumped
        return track.covers(self._rest - self._raised, 2 * _BLOB_ZONE)

    def _resting_place(self, track: Track, dt: float) -> Array | None:
        """Return where the gaze rests; None while it pursues."""
        settling_s = self._course_s if self._has_moved_off else _SEATED_S
        self._settled = towards(self._settled, track.direction, share_of(dt, settling_s))
        is_blob = track.source is not Source.BOX
        if is_blob and track.unseen_s > _COAST_S:
            return self._direction
        zone = self._settings.dead_zone * track.half_size + self._least_zone
        # Pursuit begins later than it ends, so that neither flickers.
        least = math.hypot(*zone) * (0.5 if self._rest is None else 1)
        is_clear = track.recent.progress(track.direction) > least
        is_clear &= not is_blob or track.speed > _SLOW * track.size
        is_off = track.age_s < self._course_s and track.speed > _BRISK
        is_going = track.is_progressing and (is_clear or is_off)
        brisk = _BRISK + track.size
        is_brisk = track.speed > brisk or math.hypot(*track.steady_velocity) > brisk / 3
        self._has_moved_off |= math.dist(track.direction, track.origin) > track.size + _BLOB_ZONE
        if is_going or (self._has_moved_off and (is_brisk or track.is_travelling)):
            return None
        if self._rest is None:
            self._settled = track.direction
            return np.add(track.direction, self._raised)
        place = np.add(self._settled if is_blob else track.direction, self._raised)
        zone = np.maximum(2 * zone, _BLOB_ZONE) if is_blob else zone
        return place if (np.abs(place - self._rest) > zone).any() else self._rest
