"""One thing that is known of: its identity, its filter, and how surely it is there."""

import math

import numpy as np

from saccadia.attention.detection.detections import Detection, Source, size_of
from saccadia.attention.running_mean import share_of, towards
from saccadia.attention.tracking.kalman import ConstantVelocity
from saccadia.attention.tracking.recent_path import RecentPath
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.hal.geometry import Pose
from saccadia.hal.support.arrays import Array


class Track:
    """In radians and seconds. Pairs are pan and tilt."""

    def __init__(self, detection: Detection, pose: Pose, settings: TrackingSettings) -> None:
        self.id: int | None = None
        """None until it is confirmed."""
        self._settings, self._least_noise = settings, math.radians(settings.least_noise_deg)
        self.source = detection.source
        """`BOX` once it has had one: that tells its size, and a blob does not."""
        self.label, self.colours = detection.label, detection.colours
        self.half_size, self.solidity = detection.half_size, detection.solidity
        self.saliency, self.rarity = detection.saliency, detection.rarity
        self.existence = detection.score / 2
        """From 0 to 1: how surely it has been detected of late."""
        self.evidence_s = 0.0
        """For how long it has been surely detected in all."""
        self.is_followed = False
        self.is_of_the_scene = self.source is Source.BOX
        """Whether it was confirmed while the head was still, and so cannot be on the lens."""

        self.time = self.born_at = self.seen_at = self.detected_at = detection.time
        """To be seen by its appearance is not to be detected."""
        self.boxed_at = self.time if self.source is Source.BOX else -math.inf
        self._step_s = 0.0
        self.origin = self.seen_in = detection.direction
        self.origin_pose = pose

        velocity = np.zeros(2)
        if detection.velocity is not None and detection.solidity > 1 / 2:
            velocity = detection.velocity
        rate_noise = math.radians(settings.agility_deg_s) + detection.rate_noise + self.size
        self.filter = ConstantVelocity(self.origin, velocity, self.half_size / 2, rate_noise)
        self.steady_velocity = velocity
        """Its velocity, smoothed over a stride."""
        self.flow_speed = detection.speed
        """How fast its blobs have flowed. Unlike its velocity, this shows what outruns the flow."""
        self.recent = RecentPath(self.origin, settings.course_s)
        self.travel = RecentPath(self.origin, 2 * settings.course_s)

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
    def agility(self) -> float:
        """How far its rate of pan wanders in a second.

        A box or an appearance is found again after a swerve that would lose a blob, so it can be
        steadier, which carries it through a crossing.
        """
        settings = self._settings
        agility = math.radians(settings.agility_deg_s) + settings.swerve * (self.speed + self.size)
        return agility / 2 if self.source is Source.BOX else agility

    @property
    def noise(self) -> float:
        """The standard deviation of a good detection's direction."""
        return self._settings.position_noise * self.size + self._least_noise

    @property
    def age_s(self) -> float:
        """How long ago it was first detected."""
        return self.time - self.born_at

    @property
    def unseen_s(self) -> float:
        """How long ago it was last measured, by any means."""
        return self.time - self.seen_at

    @property
    def is_boxed(self) -> bool:
        """Whether a detector has found it of late."""
        return self.time - self.boxed_at < self._settings.course_s

    @property
    def is_present(self) -> bool:
        """Whether it has been seen of late."""
        return self.is_boxed or self.unseen_s < self._settings.blink_s

    @property
    def is_progressing(self) -> bool:
        """Whether it has of late gone somewhere, and not to and fro or on the spot."""
        return self.recent.is_straight(self.direction, self._least_noise / 2)

    @property
    def is_travelling(self) -> bool:
        """Whether it has kept its course for longer than a bough swings, however slowly."""
        is_old = self.evidence_s > self._settings.course_s
        return is_old and self.travel.is_straight(self.direction, self._least_noise / 2)

    def covers(self, direction: Array | Pose, margin: float = 0.0) -> bool:
        """Tell whether a direction is in its box, or within `margin` of it."""
        return bool((np.abs(direction - self.direction) < self.half_size + margin).all())

    def predict(self, time: float) -> None:
        """Advance to `time`."""
        settings = self._settings
        dt = min(time - self.time, settings.course_s)
        coasted = math.dist(self.direction + self.velocity * dt, self.seen_in)
        if self.unseen_s and coasted > math.radians(settings.coast_deg) and not self.is_boxed:
            self.filter.velocity = self.steady_velocity = np.zeros(2)
        elif self.unseen_s and self.source is not Source.BOX:
            # Its last detections were of it vanishing, and tell little of where it was going.
            self.filter.velocity = self.steady_velocity
        share = share_of(dt, settings.smoothing_s)
        self.steady_velocity = towards(self.steady_velocity, self.velocity, share)
        self.recent.extend(self.direction, self.velocity, dt)
        self.travel.extend(self.direction, self.steady_velocity, dt)
        # Things move less in tilt than in pan.
        self.filter.predict(dt, np.divide(self.agility, (1, 2)))
        self.existence *= math.exp(-dt / settings.blink_s)
        self.time, self._step_s = time, dt

    def update(self, detection: Detection) -> None:
        """Take in a detection, which may be of an earlier time than the filter's."""
        measured, reach = detection.direction, detection.half_size
        self.filter.update_direction(measured, self._noise(detection), self.time - detection.time)
        if detection.velocity is not None and self.source is not Source.BOX:
            self.filter.update_velocity(detection.velocity, detection.rate_noise)
        if detection.is_blob and self.source is not Source.BOX:
            # The flow of one who leaves by a door goes on after their centre has stopped.
            self.filter.direction = self.direction.clip(measured - reach, measured + reach)
        if detection.source is Source.APPEARANCE:
            self.flow_speed = self.speed
        else:
            self._learn(detection)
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
        noise: Array = np.full(2, self.noise)
        if detection.source is Source.APPEARANCE:
            return noise / detection.score
        if detection.is_blob:
            # A blob of another size is a part of it, or holds something else too.
            noise += np.abs(detection.half_size - self.half_size) / math.sqrt(2)
            if self.source is Source.BOX or not self.is_progressing:
                noise += self.half_size / 2
        return noise

    def _learn(self, detection: Detection) -> None:
        settings = self._settings
        elapsed = min(max(detection.time - self.detected_at, 0.0), settings.blink_s)
        if detection.source is Source.BOX:
            self._learn_box(detection)
        elif self.source is not Source.BOX:
            share = elapsed and elapsed / min(settings.smoothing_s, max(self.age_s, elapsed))
            self.half_size = towards(self.half_size, detection.half_size, share)
            self.solidity += share * (detection.solidity - self.solidity)
            self.flow_speed += share * (detection.speed - self.flow_speed)
            self.rarity += share * (detection.rarity - self.rarity)
            self.saliency += share * (detection.saliency - self.saliency)
        gain = detection.score * share_of(self._step_s, settings.blink_s)
        self.existence = min(1.0, self.existence + gain)
        if self.id is not None or not detection.is_fixed:
            self.evidence_s += elapsed * detection.score * self.solidity
        self.detected_at = max(self.detected_at, detection.time)

    def _learn_box(self, box: Detection) -> None:
        settings, elapsed = self._settings, box.time - self.boxed_at
        share = share_of(elapsed, settings.course_s)
        self.half_size = towards(self.half_size, box.half_size, share)
        if self.colours is None:
            self.colours = box.colours
        elif box.colours is not None:
            share = share_of(min(elapsed, settings.course_s), settings.appearance_memory_s)
            self.colours = towards(self.colours, box.colours, share)
        self.source, self.label, self.boxed_at = Source.BOX, box.label, box.time
        self.saliency, self.rarity, self.solidity = box.saliency * box.score, 1.0, 1.0
