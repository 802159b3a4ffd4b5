"""Real and virtual time."""

import time
from typing import Protocol


class Clock(Protocol):
    """A source of seconds that never run backwards."""

    def now(self) -> float:
        """Return the present time."""

    def sleep_until(self, moment: float) -> None:
        """Return once `moment` has come."""


class WallClock:
    """Real seconds since its creation."""

    def __init__(self) -> None:
        # On Windows, `time.monotonic` ticks only every 16 ms before Python 3.13.
        self._start = time.perf_counter()

    def now(self) -> float:
        return time.perf_counter() - self._start

    def sleep_until(self, moment: float) -> None:
        time.sleep(max(0.0, moment - self.now()))


class VirtualClock:
    """Time that passes only when someone sleeps."""

    def __init__(self, start: float = 0.0) -> None:
        self._now = start

    def now(self) -> float:
        return self._now

    def sleep_until(self, moment: float) -> None:
        self._now = max(self._now, moment)
