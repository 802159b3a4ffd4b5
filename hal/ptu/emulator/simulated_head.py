"""The simulated head: the real driver and the emulated firmware, joined on a virtual clock."""

import numpy as np

from saccadia.hal.clock import Clock
from saccadia.hal.contracts import Aim, HeadState, Health
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.driver.driver import Driver
from saccadia.hal.ptu.emulator.firmware import Firmware
from saccadia.hal.spec import RigSpec

_CONNECTED_WITHIN_S = 120.0


class SimulatedHead:
    """A head with the real one's steps, ramps and command budget. It is connected when made.

    Args:
        spec: The rig, as the driver is told it.
        clock: Events up to its present time are played out whenever the head is used.
        rng: Draws any faults.
        firmware: The unit, if it is to differ from what `spec` says.
    """

    def __init__(
        self,
        spec: RigSpec,
        clock: Clock,
        rng: np.random.Generator,
        firmware: Firmware | None = None,
    ) -> None:
        self.firmware = firmware or Firmware(spec.head, rng)
        self.driver = Driver(spec, "simulated head")
        self._clock = clock
        # Connecting happens in the past, so that an episode can start at once.
        self._cycle(clock.now() - _CONNECTED_WITHIN_S)
        while not (self.driver.ready or self.driver.finished):
            self._cycle(min(self.driver.wake_at, self.firmware.next_output))
        self._handshake_commands = self.driver.health().commands_sent
        self._cycle(clock.now())

    @property
    def reach(self) -> tuple[Pose, Pose]:
        """The lowest and the highest pan and tilt that the unit allows, in the rig's signs."""
        return self.driver.reach

    def true_state(self, time: float) -> HeadState:
        """Return where the head really is at `time`: now, or up to two seconds ago."""
        self._catch_up()
        return self.firmware.state(time)

    def aim(self, aim: Aim) -> None:
        self._catch_up()
        self.driver.aim(aim)
        if not self.driver.link.waiting:
            self._cycle(self._clock.now())

    def state(self, time: float) -> HeadState:
        self._catch_up()
        return self.driver.state(time)

    def halt(self) -> None:
        self._catch_up()
        self.driver.halt()
        self._cycle(self._clock.now())

    def health(self) -> Health:
        self._catch_up()
        sent, errors, fault = self.driver.health()
        return Health(sent - self._handshake_commands, errors, fault)

    def close(self) -> None:
        self._catch_up()
        self.driver.close()
        self._cycle(self._clock.now())

    def _catch_up(self) -> None:
        now = self._clock.now()
        while (due := min(self.driver.wake_at, self.firmware.next_output)) <= now:
            self._cycle(due)

    def _cycle(self, time: float) -> None:
        driver = self.driver
        if received := self.firmware.transmit(time, driver.link.baud):
            driver.receive(received, time)
        if outgoing := driver.advance(time):
            self.firmware.receive(outgoing, time, driver.link.baud)
