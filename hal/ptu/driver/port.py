"""Opens a serial port for this program alone, or says why it cannot be opened."""

import errno
import os
import sys
from contextlib import suppress

import serial

from saccadia.hal.support.errors import DeviceError
from saccadia.hal.support.redact import redact

_IN_USE = "another program is using the port; close that program first"
_ADVICE = {
    errno.ENOENT: "no such port; plug the cable in, and look in /dev/serial/by-id/",
    errno.EACCES: "permission denied; run `sudo usermod -aG dialout $USER`, then log in again",
    errno.EAGAIN: _IN_USE,
    errno.EBUSY: _IN_USE,
}


def open_port(name: str, baud: int) -> serial.Serial:
    """Open a device or pyserial URL at 8N1, with reads that give up quickly."""
    try:
        port = serial.serial_for_url(name, baud, exclusive=True, do_not_open=True)
        # A read that cannot be cancelled holds up a new aim for as long as it waits.
        port.timeout = 0.02 if hasattr(port, "cancel_read") else 0.003
        port.open()
    except (OSError, ValueError) as error:
        problem = _ADVICE.get(getattr(error, "errno", 0), f"cannot be opened as a port: {error}")
        raise DeviceError(redact(f"{name}: {problem}")) from None
    if sys.platform == "linux" and isinstance(port, serial.Serial):
        _claim(port)
    return port


def _claim(port: serial.Serial) -> None:
    import fcntl
    import termios

    # This also shuts out programs that take no lock. A pseudo-terminal would stay shut for good
    # if this process were killed.
    if not os.ttyname(port.fd).startswith("/dev/pts/"):
        fcntl.ioctl(port.fd, termios.TIOCEXCL)
    # USB adapters otherwise hold each reply back for up to 16 ms.
    with suppress(ValueError):
        port.set_low_latency_mode(True)
