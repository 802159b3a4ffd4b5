"""The time between the exposures of the pictures that a policy is shown."""

from saccadia.robot.env.observation import View


class ExposureTimer:
    """Tells how long after the last new picture each new one was exposed."""

    def __init__(self) -> None:
        self._age = 0.0
        """Seconds since the newest picture was exposed."""

    def interval(self, view: View) -> float | None:
        """Take in a view; return None if its picture is not new."""
        self._age += view.dt
        if not view.frame_is_new:
            return None
        interval, self._age = self._age - view.frame_age, view.frame_age
        return max(interval, 0.0)
