"""Measures how far the user has stepped their physics, which PyBullet does not tell."""

import logging

from saccadia.sim.mounted.client import AddedBody, BorrowedClient
from saccadia.sim.render.bullet import load_pybullet

_IDLE_LAPS = 30
_log = logging.getLogger(__name__)


class Stopwatch:
    """A shapeless wheel in the user's world, which a motor turns at one radian a second."""

    def __init__(self, client: BorrowedClient) -> None:
        bullet, self._call = load_pybullet(), client.call
        self.body = AddedBody(client, "stopwatch.urdf", flags=bullet.URDF_USE_INERTIA_FROM_FILE)
        self._call(
            "setJointMotorControl2", self.body.id, 0, bullet.VELOCITY_CONTROL, targetVelocity=1
        )
        self._angle, self._idle_laps = 0.0, 0

    def lap(self) -> float:
        """Return the simulated seconds since the last call; 0 if `restoreState` went back."""
        before, self._angle = self._angle, self._call("getJointState", self.body.id, 0)[0]
        self._idle_laps = self._idle_laps + 1 if self._angle == before else 0
        if self._idle_laps == _IDLE_LAPS:
            _log.warning("the head stands still because time does: call stepSimulation")
        return max(0.0, self._angle - before)
