"""Serves the emulated firmware on a pseudo-terminal, in real time."""

import os
import select
import threading
import time
from contextlib import suppress

from saccadia.hal.clock import Clock
from saccadia.hal.contracts import HeadState
from saccadia.hal.ptu.emulator.firmware import Fault, Firmware
from saccadia.hal.spec import BAUD_RATES
from saccadia.hal.support.errors import InputError

# Windows has neither, and must still be able to import the simulation.
with suppress(ImportError):
    import termios
    import tty

_LONGEST_WAIT_S = 0.05
_UNOPENED_WAIT_S = 0.005


class Emulator:
    """A unit that any program can open at `port`, until `close`.

    As on a real line, what is sent while nobody has the port open is lost, and the host must use
    the unit's baud rate.
    """

    def __init__(self, firmware: Firmware, clock: Clock) -> None:
        if not hasattr(os, "openpty"):
            raise InputError(
                "the emulator needs a pseudo-terminal, which this system lacks: "
                "use Linux or WSL, or run a scenario without --ptu"
            )
        self.firmware = firmware
        self._bauds = {getattr(termios, f"B{baud}"): baud for baud in BAUD_RATES}
        self._clock = clock
        self._lock = threading.Lock()
        self._closed = False
        self._master, slave = os.openpty()
        self.port = os.ttyname(slave)
        tty.setraw(slave)
        settings = termios.tcgetattr(slave)
        settings[tty.ISPEED] = settings[tty.OSPEED] = getattr(termios, f"B{firmware.unit.baud}")
        termios.tcsetattr(slave, termios.TCSANOW, settings)
        os.close(slave)
        os.set_blocking(self._master, False)
        self._thread = threading.Thread(target=self._serve, name="saccadia-emulator", daemon=True)
        self._thread.start()

    def state(self, time: float) -> HeadState:
        """Return the true state at `time`: now, or up to two seconds ago."""
        with self._lock:
            return self.firmware.state(time)

    def inject(self, fault: Fault) -> None:
        """Make the unit suffer `fault` now."""
        with self._lock:
            self.firmware.inject(fault, self._clock.now())

    def close(self) -> None:
        """Take the port away."""
        self._closed = True
        self._thread.join()

    def _serve(self) -> None:
        was_open = False
        while not self._closed:
            wait = min(_LONGEST_WAIT_S, max(0.0, self.firmware.next_output - self._clock.now()))
            received = self._read(wait)
            with self._lock:
                now = self._clock.now()
                baud = self._bauds.get(termios.tcgetattr(self._master)[tty.OSPEED])
                if received:
                    self.firmware.receive(received, now, baud)
                outgoing = self.firmware.transmit(now, baud)
            if received is None and was_open:
                self._discard_unread()
            was_open = received is not None
            if outgoing and was_open:
                with suppress(OSError):
                    os.write(self._master, outgoing)
        os.close(self._master)

    def _read(self, seconds: float) -> bytes | None:
        """Return what the host has sent, or None if no host has the port open."""
        select.select([self._master], [], [], seconds)
        try:
            return os.read(self._master, 1024)
        except BlockingIOError:
            return b""
        except OSError:
            time.sleep(min(seconds, _UNOPENED_WAIT_S))
            return None

    def _discard_unread(self) -> None:
        with suppress(OSError):
            slave = os.open(self.port, os.O_RDWR | os.O_NOCTTY)
            termios.tcflush(slave, termios.TCIFLUSH)
            os.close(slave)
