"""One thing that is known of: its identity, its filter, and how surely it is there."""

import math

import numpy as np

from saccadia.attention.tracking.detections import Detection, Source, size_of
from saccadia.attention.tracking.kalman import ConstantVelocity
from saccadia.attention.tracking.recent_path import RecentPath
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.hal.geometry import Pose
from saccadia.hal.support.arrays import Array

RECENT_S = 0.7
_EXISTENCE_S, _SMOOTHING_S, _TRAVEL_S = 0.15, 0.3, 2.5
"""The time constants of its existence, of its size and saliency, and of its travel."""
_LONGEST_STEP_S = 0.5
"""Nothing is predicted across a longer gap between pictures."""
_AXES = np.array([1.0, 0.6])
"""Things move less in tilt than in pan."""
_LEAST_NOISE, _FIRST_RATE_NOISE = math.radians(0.1), math.radians(5)
_STRAIGHT = 0.5
"""The least share of its way that must be progress."""
_SWAY, _SCREEN = math.radians(1.5), math.radians(10)
_BOX_SHARE, _COLOUR_SHARE = 0.5, 0.15
"""How much of its size, and of its colours, one box from a detector replaces."""


class Track:
    """In radians and seconds. Pairs are pan and tilt."""

    def __init__(self, detection: Detection, pose: Pose, settings: TrackingSettings) -> None:
        self.id: int | None = None
        """None until it is confirmed."""
        self._settings = settings
        self.source = detection.source
        """`BOX` once it has had one: that tells its size, and a blob does not."""
        self.label, self.colours = detection.label, detection.colours
        self.half_size, self.coherence = detection.half_size, detection.coherence
        self.saliency, self.rarity = detection.saliency, detection.rarity
        self.existence = detection.score / 2
        """From 0 to 1: how surely it has been detected of late."""
        self.evidence_s = 0.0
        """For how long it has been surely detected in all."""
        self.is_followed = False

        self.time = self.born_at = self.seen_at = self.detected_at = detection.time
        """To be seen by its appearance is not to be detected."""
        self.boxed_at = self.time if self.source is Source.BOX else -math.inf
        self._step_s = 0.0
        self.origin = self.seen_in = detection.direction
        self.origin_pose = pose

        velocity, rate_noise = np.zeros(2), _FIRST_RATE_NOISE
        if detection.velocity is not None:
            velocity = detection.velocity * (detection.coherence >= settings.coherence)
            rate_noise += detection.rate_noise(settings)
        self.filter = ConstantVelocity(self.origin, velocity, self.half_size / 2, rate_noise)
        self.steady_velocity = velocity
        """Its velocity, smoothed over a stride."""
        self.steady_speed = 0.0
        """The length of that when it was last seen."""
        self.recent = RecentPath(self.origin, RECENT_S)
        self.travel = RecentPath(self.origin, _TRAVEL_S)

    @property
    def name(self) -> str:
        """Its class, if a detector has given one, and its id."""
        return f"{self.label or 'track'} {self.id}"

    @property
    def direction(self) -> Array:
        """Of its centre."""
        return self.filter.direction

    @property
    def velocity(self) -> Array:
        """Against the scenery."""
        return self.filter.velocity

    @property
    def speed(self) -> float:
        """The length of its velocity."""
        return math.hypot(*self.velocity.tolist())

    @property
    def size(self) -> float:
        """The geometric mean of its width and height."""
        return size_of(self.half_size)

    @property
    def age_s(self) -> float:
        """How long ago it was first detected."""
        return self.time - self.born_at

    @property
    def unseen_s(self) -> float:
        """How long ago it was last measured, by any means."""
        return self.time - self.seen_at

    @property
    def is_progressing(self) -> bool:
        """Whether it has of late gone somewhere, and not to and fro or on the spot."""
        return self.recent.progress(self.direction) >= _STRAIGHT * self.recent.length + _LEAST_NOISE

    @property
    def is_travelling(self) -> bool:
        """Whether it has over some seconds come further than a bough sways, however slowly.

        A small thing must go further, as it could do that within a screen.
        """
        return self.travel.progress(self.recent.mean) > max(_SWAY, _SCREEN - self.size)

    @property
    def plausibility(self) -> float:
        """From 0 to 1: whether it moves as a solid thing can, unlike an insect or a flake."""
        if self.source is not Source.MOTION:
            return 1.0
        explained = min(1.0, self.coherence / self._settings.coherence) ** 3
        return explained / (1 + (self.speed / self.size / self._settings.fastest_sizes_s) ** 4)

    @property
    def takes_any_blob(self) -> bool:
        """A followed thing's appearance is a better guide than a blob, once it has been learnt."""
        return not self.is_followed or self.age_s < self._settings.learning_s

    def shared_area(self, other: "Track") -> float:
        """Return the intersection over the union of two tracks' boxes."""
        low = np.maximum(self.direction - self.half_size, other.direction - other.half_size)
        high = np.minimum(self.direction + self.half_size, other.direction + other.half_size)
        shared: float = math.prod(max(0.0, side) for side in (high - low).tolist())
        return shared / (self.size**2 + other.size**2 - shared)

    def predict(self, time: float) -> None:
        """Advance to `time`."""
        settings, dt = self._settings, min(time - self.time, _LONGEST_STEP_S)
        if math.dist(self.direction, self.seen_in) > math.radians(settings.coast_deg):
            self.filter.velocity = self.steady_velocity = np.zeros(2)
        elif self.unseen_s and self.source is not Source.BOX:
            # Its last detections were of it vanishing, and tell little of where it was going.
            self.filter.velocity = self.steady_velocity
        share = -math.expm1(-dt / _SMOOTHING_S)
        self.steady_velocity = _towards(self.steady_velocity, self.velocity, share)
        self.recent.extend(self.direction, self.velocity, dt)
        self.travel.extend(self.direction, self.velocity, dt)
        agility = math.radians(settings.agility_deg_s) + settings.swerve * (self.speed + self.size)
        if self.is_followed:
            agility = settings.follow_agility * self.size
        self.filter.predict(dt, agility * _AXES)
        self.existence *= math.exp(-dt / _EXISTENCE_S)
        self.time, self._step_s = time, dt

    def update(self, detection: Detection) -> None:
        """Take in a detection, which may be of an earlier time than the filter's."""
        measured, reach = detection.direction, detection.half_size
        self.filter.update_direction(measured, self._noise(detection), self.time - detection.time)
        if detection.velocity is not None and self.takes_any_blob:
            self.filter.update_velocity(detection.velocity, detection.rate_noise(self._settings))
        if detection.is_blob and not self.is_followed:
            # The flow of one who leaves by a door goes on after their centre has stopped.
            self.filter.direction = self.direction.clip(measured - reach, measured + reach)
        if detection.source is Source.APPEARANCE:
            self.half_size = detection.half_size
        else:
            self._learn(detection)
        self.steady_speed = math.hypot(*self.steady_velocity.tolist())
        self.seen_at, self.seen_in = max(self.seen_at, detection.time), self.direction

    def take_over(self, other: "Track") -> None:
        """Continue as `other`, which turned out to be the same thing."""
        self.filter, self.recent = other.filter, other.recent
        self.steady_velocity, self.half_size = other.steady_velocity, other.half_size
        self.seen_at, self.seen_in = other.seen_at, other.direction
        self.detected_at, self.existence = other.detected_at, other.existence
        self.saliency = other.saliency

    def _noise(self, detection: Detection) -> Array:
        """Return the standard deviation of a detection's direction, were it of this thing."""
        noise: Array = np.full(2, self._settings.position_noise * self.size + _LEAST_NOISE)
        if detection.source is Source.APPEARANCE:
            return noise / detection.score
        if detection.is_blob:
            # A blob of another size is a part of it, or holds something else too.
            noise += np.abs(detection.half_size - self.half_size) / math.sqrt(2)
            if self.source is Source.BOX or not self.is_progressing:
                noise += self.half_size / 3
        return noise

    def _learn(self, detection: Detection) -> None:
        elapsed = min(max(detection.time - self.detected_at, 0.0), _SMOOTHING_S / 3)
        if detection.source is Source.BOX:
            share = _BOX_SHARE if self.source is Source.BOX else 1.0
            self.half_size = _towards(self.half_size, detection.half_size, share)
            self.source, self.label, self.boxed_at = Source.BOX, detection.label, detection.time
            self.saliency, self.rarity = detection.saliency * detection.score, 1.0
        elif self.source is not Source.BOX:
            share = elapsed / min(_SMOOTHING_S, max(self.age_s, elapsed) + 1e-9)
            self.half_size = _towards(self.half_size, detection.half_size, share)
            self.coherence += share * (detection.coherence - self.coherence)
            self.rarity += share * (detection.rarity - self.rarity)
            self.saliency += share * (detection.saliency - self.saliency)
        if detection.colours is not None:
            known = detection.colours if self.colours is None else self.colours
            self.colours = _towards(known, detection.colours, _COLOUR_SHARE)
        gain = detection.score * -math.expm1(-self._step_s / _EXISTENCE_S)
        self.existence = min(1.0, self.existence + gain)
        self.evidence_s += elapsed * detection.score * self.plausibility
        self.detected_at = max(self.detected_at, detection.time)


def _towards(old: Array, new: Array, share: float) -> Array:
    moved: Array = old + share * (new - old)
    return moved
