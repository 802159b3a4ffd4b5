"""The emulated head: the real-time serial driver, on a pseudo-terminal to the emulator."""

import numpy as np

from saccadia.hal.clock import Clock
from saccadia.hal.contracts import HeadState
from saccadia.hal.ptu.driver.serial_head import SerialHead
from saccadia.hal.ptu.emulator.emulator import Emulator
from saccadia.hal.ptu.emulator.firmware import Firmware
from saccadia.hal.spec import RigSpec


class EmulatedHead(SerialHead):
    """A serial head with a unit of its own. The arguments are those of `SimulatedHead`."""

    def __init__(
        self,
        spec: RigSpec,
        clock: Clock,
        rng: np.random.Generator,
        firmware: Firmware | None = None,
    ) -> None:
        self.emulator = Emulator(firmware or Firmware(spec.head, rng), clock)
        try:
            super().__init__(self.emulator.port, spec, clock)
        except BaseException:
            self.emulator.close()
            raise

    def true_state(self, time: float) -> HeadState:
        """Return where the head really is at `time`: now, or up to two seconds ago."""
        return self.emulator.state(time)

    def close(self) -> None:
        super().close()
        self.emulator.close()
