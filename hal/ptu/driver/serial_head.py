"""The real head: a thread that moves bytes between the driver and a port."""

import threading
import time
from contextlib import suppress

from saccadia.hal.clock import Clock
from saccadia.hal.contracts import Aim, HeadState, Health
from saccadia.hal.geometry import Pose
from saccadia.hal.heads.worker import Worker
from saccadia.hal.ptu.driver.driver import SILENCE_S, Driver
from saccadia.hal.ptu.driver.port import open_port
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError
from saccadia.hal.support.redact import redact

_REOPEN_S = 0.25


class SerialHead:
    """A PTU on a serial device or a pyserial URL. Making one blocks until it is connected.

    Args:
        name: The port.
        spec: The rig.
        clock: Real time.
        reset: Whether to recalibrate the unit first, which sweeps its whole range.
        silence_s: How long to wait for a first sign of life.
    """

    def __init__(
        self,
        name: str,
        spec: RigSpec,
        clock: Clock,
        *,
        reset: bool = False,
        silence_s: float = SILENCE_S,
    ) -> None:
        serial = not name.lower().startswith("socket://")
        self.driver = Driver(spec, redact(name), serial=serial, reset=reset, silence_s=silence_s)
        self._name = name
        self._clock = clock
        self._port = open_port(name, spec.head.baud)
        self._lock = threading.RLock()
        self._worker = Worker(redact(name), self._run, self._request_close)
        try:
            self._worker.start()
            while not self.driver.ready and self._worker.is_running:
                time.sleep(0.005)
            self._worker.check()
            self._handshake_commands = self.driver.health().commands_sent
        except BaseException:
            self.close()
            raise

    @property
    def reach(self) -> tuple[Pose, Pose]:
        """The lowest and the highest pan and tilt that the unit allows, in the rig's signs."""
        return self.driver.reach

    def aim(self, aim: Aim) -> None:
        with self._lock:
            self.driver.aim(aim)
            if not self.driver.link.waiting:
                self._wake()

    def state(self, time: float) -> HeadState:
        with self._lock:
            return self.driver.state(time)

    def halt(self) -> None:
        with self._lock:
            self.driver.halt()
            self._wake()

    def health(self) -> Health:
        self._worker.check()
        sent, errors, fault = self.driver.health()
        return Health(sent - self._handshake_commands, errors, fault)

    def close(self) -> None:
        self._worker.close()

    def _request_close(self) -> None:
        with self._lock:
            self.driver.close()
            self._wake()

    def _wake(self) -> None:
        if self._port.is_open and hasattr(self._port, "cancel_read"):
            self._port.cancel_read()

    def _run(self) -> None:
        try:
            self._serve()
        except Exception:
            # Even a driver that has crashed can halt the head and put the settings back.
            self._request_close()
            self._serve()
            raise
        finally:
            self._close_port()

    def _serve(self) -> None:
        while not self.driver.finished:
            try:
                self._cycle()
            except Exception as error:
                if not _is_port_error(error):
                    raise
                self._reopen(error)

    def _cycle(self) -> None:
        port, driver = self._port, self.driver
        received = port.read(1)
        while received and len(received) < 4096 and (waiting := port.in_waiting):
            received += port.read(waiting)
        with self._lock:
            now = self._clock.now()
            if received:
                driver.receive(received, now)
            outgoing = driver.advance(now)
        if port.baudrate != driver.link.baud:
            port.baudrate = driver.link.baud
        if outgoing:
            port.write(outgoing)

    def _reopen(self, error: Exception) -> None:
        self._close_port()
        with self._lock:
            self.driver.report(f"the port was lost after {self.driver.link.command!r} ({error})")
        while not self.driver.finished:
            time.sleep(_REOPEN_S)
            with suppress(DeviceError):
                self._port = open_port(self._name, self.driver.link.baud)
                return
            with self._lock:
                self.driver.advance(self._clock.now())

    def _close_port(self) -> None:
        with self._lock:
            port, self._port = self._port, type(self._port)()
        with suppress(OSError):
            port.close()


def _is_port_error(error: Exception) -> bool:
    # pyserial lets the errors of the POSIX-only `termios` module through as they are.
    return isinstance(error, OSError) or type(error).__module__ == "termios"
