"""A `Head` made from a few calls that may block."""

import logging
import threading
from abc import ABC, abstractmethod
from contextlib import suppress

from saccadia.hal.contracts import Aim, HeadState, Health
from saccadia.hal.geometry import Pose
from saccadia.hal.heads.pose_history import PoseHistory
from saccadia.hal.heads.worker import Worker
from saccadia.hal.support.errors import DeviceError
from saccadia.hal.support.redact import redact

_log = logging.getLogger(__name__)


class ThreadedHead(ABC):
    """Sends the latest aim and polls the pose on a worker thread.

    A subclass connects, then calls `__init__`, which reads the first pose. Its methods are called
    one at a time and may block, with a timeout. An `OSError` from them is a fault until a later
    attempt succeeds; a `DeviceError` or any other exception ends the run.

    Args:
        name: The device, for messages.
        poll_s: The longest pause between two readings of the pose.
    """

    def __init__(self, name: str, poll_s: float = 0.02) -> None:
        # The names are private to this class, so that a subclass may use any of its own.
        self.__name, self.__poll_s = redact(name), poll_s
        self.__history = PoseHistory()
        self.__health = Health()
        self.__aim: Aim | None = None
        self.__halting = self.__closing = False
        self.__lock = threading.Lock()
        self.__wake = threading.Event()
        self.__history.add(*self.read_pose())
        self.__worker = Worker(self.__name, self.__run, self.__request_close)
        self.__worker.start()

    @abstractmethod
    def move(self, aim: Aim) -> None:
        """Send `aim` to the device. An aim that a later one has overtaken is never sent."""

    @abstractmethod
    def read_pose(self) -> tuple[float, Pose]:
        """Return a time on the rig's clock, as recent as may be, and the pose at that time."""

    def stop(self) -> None:
        """Stop the device; by default, by aiming it where it points."""
        time, pose = self.read_pose()
        self.move(Aim(pose, time=time))

    @abstractmethod
    def disconnect(self) -> None:
        """Release the device, which has been told to stop."""

    def aim(self, aim: Aim) -> None:
        with self.__lock:
            self.__aim = aim
        self.__wake.set()

    def state(self, time: float) -> HeadState:
        return self.__history.state(time)

    def halt(self) -> None:
        with self.__lock:
            self.__aim, self.__halting = None, True
        self.__wake.set()

    def health(self) -> Health:
        self.__worker.check()
        return self.__health

    def close(self) -> None:
        self.__worker.close()

    def __request_close(self) -> None:
        self.__closing = True
        self.__wake.set()

    def __run(self) -> None:
        try:
            while not self.__closing:
                self.__cycle()
                self.__wake.wait(self.__poll_s)
                self.__wake.clear()
        finally:
            try:
                with suppress(OSError):
                    self.stop()
            finally:
                self.disconnect()

    def __cycle(self) -> None:
        with self.__lock:
            aim, halting, self.__aim, self.__halting = self.__aim, self.__halting, None, False
        sent, errors, fault = self.__health
        try:
            if halting:
                self.stop()
            if aim:
                self.move(aim)
            self.__history.add(*self.read_pose())
        except DeviceError:
            raise
        except OSError as error:
            # Nobody knows what the device is doing, so it is stopped as soon as it answers.
            with self.__lock:
                self.__halting = True
            self.__health = Health(sent, errors + 1, fault or redact(f"{self.__name}: {error}"))
            if not fault:
                _log.warning("%s; waiting for the head to come back", self.__health.fault)
        else:
            self.__health = Health(sent + halting + bool(aim), errors)
            if fault:
                _log.warning("%s: the head is back", self.__name)
