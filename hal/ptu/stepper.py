"""The motion of one stepper axis, in closed form.

The firmware moves by it and the driver reckons by it. Any unit of angle will do.
"""

import math
from bisect import bisect_right

_KEPT_SEGMENTS = 512
_NEAR = 1e-9


class Stepper:
    """An axis that changes speed at once up to its base speed, and ramps above it.

    Orders must come in order of time. Each replaces whatever was planned from then on.
    """

    def __init__(self, position: float, speed: float, base: float, acceleration: float) -> None:
        self.target = position
        self.speed = speed
        """The cruise speed that is set, whether or not the axis moves."""
        self.base = base
        self.acceleration = acceleration
        self._starts = [-math.inf]
        self._segments = [(position, 0.0, 0.0)]

    @property
    def arrival(self) -> float:
        """When the axis comes, or came, to rest."""
        return self._starts[-1]

    def at(self, time: float) -> tuple[float, float]:
        """Return position and velocity at `time`."""
        if time >= self._starts[-1]:
            return self._segments[-1][0], 0.0
        index = bisect_right(self._starts, time) - 1
        if index <= 0:
            return self._segments[0][0], 0.0
        position, velocity, rate = self._segments[index]
        elapsed = time - self._starts[index]
        return position + (velocity + rate * elapsed / 2) * elapsed, velocity + rate * elapsed

    def stopping_distance(self, velocity: float) -> float:
        """Return the signed distance that it takes to stop from `velocity`."""
        excess = velocity * velocity - self.base * self.base
        return math.copysign(excess / (2 * self.acceleration), velocity) if excess > 0 else 0.0

    def move(self, time: float, target: float, speed: float) -> None:
        """Head for `target` at `speed` from `time` on."""
        self.target, self.speed = target, speed
        self._plan(time, *self.at(time))

    def correct(self, time: float, position: float) -> None:
        """Carry on towards the target from `position`, where the axis was found at `time`."""
        self._plan(time, position, self.at(time)[1])

    def place(self, time: float, position: float) -> None:
        """Stand at `position` from `time` on."""
        self.target = position
        self._plan(time, position, 0.0)

    def _plan(self, time: float, position: float, velocity: float) -> None:
        starts, segments = self._starts, self._segments
        while len(starts) > 1 and starts[-1] >= time:
            del starts[-1], segments[-1]
        if len(starts) > 2 * _KEPT_SEGMENTS:
            del starts[:_KEPT_SEGMENTS], segments[:_KEPT_SEGMENTS]
        for start, end, distance in self._phases(position, velocity):
            if abs(distance) > _NEAR:
                duration = 2 * distance / (start + end)
                starts.append(time)
                segments.append((position, start, (end - start) / duration))
                time += duration
                position += distance
        starts.append(time)
        segments.append((self.target, 0.0, 0.0))

    def _phases(self, position: float, velocity: float) -> list[tuple[float, float, float]]:
        """Split the move into legs of constant acceleration: first and last velocity, distance."""
        base, twice_rate = self.base, 2 * self.acceleration
        distance = self.target - position
        if self.speed <= base >= abs(velocity):
            cruise = math.copysign(self.speed, distance)
            return [(cruise, cruise, distance)]
        stopping_distance = self.stopping_distance(velocity)
        if stopping_distance and (
            distance * velocity < 0 or abs(stopping_distance) > abs(distance) or self.speed <= base
        ):
            slowing = (velocity, math.copysign(base, velocity), stopping_distance)
            return [slowing, *self._phases(position + stopping_distance, 0.0)]
        sign, start = math.copysign(1, distance), max(base, abs(velocity))
        peak = min(self.speed, math.sqrt((twice_rate * abs(distance) + start**2 + base**2) / 2))
        first, last = abs(peak**2 - start**2) / twice_rate, (peak**2 - base**2) / twice_rate
        return [
            (sign * start, sign * peak, sign * first),
            (sign * peak, sign * peak, sign * max(0.0, abs(distance) - first - last)),
            (sign * peak, sign * base, sign * last),
        ]
