"""The driver's whole logic, free of I/O: bytes and the time go in, and bytes come out.

It connects, then follows aims. After a bad or missing reply it synchronises and carries on. If that
fails, or the unit has restarted, it reports a fault and connects again for as long as it takes.
A limit marker ends the run, unless it turns out to be part of a power-up reset.
However it ends, it halts the head and leaves the unit's settings as it found them.
"""

import logging
import math
from contextlib import suppress

from saccadia.hal.contracts import Aim, HeadState, Health
from saccadia.hal.geometry import Pose
from saccadia.hal.heads.pose_history import HISTORY_S
from saccadia.hal.ptu.driver.handshake import (
    RESET_ADVICE,
    RESET_S,
    DeviceInfo,
    halt_and_synchronise,
    identify,
    switch_baud,
)
from saccadia.hal.ptu.driver.link import Link, LinkError, Transaction
from saccadia.hal.ptu.driver.modes import (
    SavedModes,
    read_modes,
    read_speeds,
    restore_modes,
    restore_speeds,
)
from saccadia.hal.ptu.driver.motion_controller import MotionController
from saccadia.hal.ptu.driver.user_limits import user_limits_enabled
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError

SILENCE_S = 10.0
"""How long to wait for a first sign of life. A unit in mid-reset is silent for seconds."""

_MAX_FAILURES = 6
_NO_ANSWER_ADVICE = ": check the unit's power and cable; `saccadia check` tries other baud rates"
_log = logging.getLogger(__name__)


class NoAnswerError(DeviceError):
    """Nothing that speaks the protocol was found on the port, at the rate that was tried."""

    @property
    def detail(self) -> str:
        """The message without its advice."""
        return str(self).removesuffix(_NO_ANSWER_ADVICE)


class Driver:
    """Drives one unit. Its owner calls `receive` and `advance`, the latter by `wake_at`.

    Args:
        spec: The rig.
        name: The port, for messages.
        serial: Whether bytes take wire time.
        reset: Whether to recalibrate the unit on connecting, which sweeps its whole range.
        silence_s: How long to wait for a first sign of life.
    """

    def __init__(
        self,
        spec: RigSpec,
        name: str,
        *,
        serial: bool = True,
        reset: bool = False,
        silence_s: float = SILENCE_S,
    ) -> None:
        self.link = Link(spec.head, serial)
        self.controller: MotionController | None = None
        self.wake_at = -math.inf
        self.ready = False
        """Whether the unit is connected and its position known."""
        self.finished = False
        self.failure: DeviceError | None = None
        """Why the driver has given up."""
        self.fault = ""
        self.timing = False
        """Set it to have the delay from command to motion measured; it is cleared when done."""
        self._spec = spec
        self._name = name
        self._reset = reset
        self._silence_s = silence_s
        self._run_baud = (serial and spec.head.run_baud) or spec.head.baud
        self._saved_modes: SavedModes | None = None
        self._saved_speeds: list[int] = []
        self._info: DeviceInfo | None = None
        self._user_limits = False
        self._errors = 0
        self._halting = self._disconnecting = False
        self._transaction = self._run()

    @property
    def reach(self) -> tuple[Pose, Pose]:
        """The lowest and the highest pan and tilt that the unit allows, in the rig's signs."""
        if self.controller is None:
            raise DeviceError(f"{self._name}: the unit is not connected, so its range is unknown")
        signs = self._spec.head.pan_sign, self._spec.head.tilt_sign
        pan, tilt = (
            sorted((axis.low * sign * axis.step, axis.high * sign * axis.step))
            for axis, sign in zip(self.controller.info.axes, signs, strict=True)
        )
        return Pose(pan[0], tilt[0]), Pose(pan[1], tilt[1])

    def receive(self, data: bytes, time: float) -> None:
        """Take bytes from the unit."""
        self.link.receive(data, time)

    def advance(self, time: float) -> bytes:
        """Act on what has happened by `time`, and return the bytes to send now."""
        self.link.now = time
        step = next(self._transaction, None)
        self.finished = step is None
        data, self.wake_at = step or (b"", math.inf)
        return data

    def aim(self, aim: Aim) -> None:
        """Follow `aim`, unless the unit is away."""
        if self.controller and self.ready:
            self.controller.scheduler.follow(aim)

    def halt(self) -> None:
        """Stop the head with the next command."""
        self._halting = True
        if self.controller:
            self.controller.scheduler.follow(None)

    def close(self) -> None:
        """Halt the head and put the settings back; `finished` tells when that is done."""
        if not self._disconnecting:
            self._disconnecting = True
            self._transaction = self._disconnect(self.wake_at if self.link.waiting else -math.inf)

    def report(self, problem: str) -> None:
        """Note that the unit is out of reach."""
        if self.controller and not self.fault:
            _log.warning("%s: %s; waiting for the head to come back", self._name, problem)
        self.ready, self.fault = False, self.fault or f"{self._name}: {problem}"

    def state(self, time: float) -> HeadState:
        """Estimate the state at `time`."""
        return self.controller.state(time) if self.controller else HeadState(Pose())

    def health(self) -> Health:
        """Report on the link, or raise `DeviceError` if the driver has given up."""
        if self.failure:
            raise self.failure.with_traceback(None)
        return Health(self.link.sent, self._errors, self.fault)

    def _run(self) -> Transaction[None]:
        try:
            while True:
                controller = yield from self._connect()
                try:
                    yield from self._serve(controller)
                except LinkError as error:
                    self._errors += 1
                    self.report(str(error))
        except DeviceError as error:
            self.ready, self.failure = False, type(error)(f"{self._name}: {error}")
        if self.link.received_at is not None:
            yield from self._disconnect(-math.inf)

    def _connect(self) -> Transaction[MotionController]:
        link, start = self.link, self.link.now
        while True:
            try:
                return (yield from self._handshake())
            except LinkError as error:
                resetting = bool(link.markers) or link.restarted
                # A unit that has answered is worth more attempts.
                silence_s = self._silence_s * (3 if self._saved_modes else 1)
                timeout_s = RESET_S if resetting else silence_s
                if self.controller is None and link.now - start > timeout_s:
                    rate = f" at {link.baud} baud" if link.wire_time(1) else ""
                    raise NoAnswerError(f"{error}{rate}{_NO_ANSWER_ADVICE}") from None
            link.reset_timeout()
            link.replies.clear()
            if link.markers:
                # The unit may not be listening, so leave it in peace until its reset has ended.
                yield from link.pause(2.0)
            else:
                self._try_other_baud()

    def _try_other_baud(self) -> None:
        link, default_baud = self.link, self._spec.head.baud
        link.baud = self._run_baud if link.baud == default_baud else default_baud

    def _handshake(self) -> Transaction[MotionController]:
        link = self.link
        yield from halt_and_synchronise(link)
        self._saved_modes = self._saved_modes or (yield from read_modes(link))
        if self._reset:
            self._user_limits |= yield from user_limits_enabled(link)
            # Nothing could be put back if the program ended during the sweep.
            yield from restore_modes(link, self._saved_modes)
            yield from link.request("R", extra_s=RESET_S)
            self._reset = False
        yield from link.request_with_retry("ED")
        yield from link.request_with_retry("FT")
        if self.controller:
            self._check_markers()
        link.markers, link.configured = "", False
        yield from switch_baud(link, self._run_baud)
        info = yield from identify(link, self._user_limits, self._info)
        self._info, self._user_limits = info, info.user_limits
        controller = MotionController(link, info, self._spec)
        self._saved_speeds = self._saved_speeds or (yield from read_speeds(link))
        yield from controller.settle(since=HISTORY_S)
        if self.controller:
            _log.warning("%s: the head is back", self._name)
        link.configured, link.restarted = True, False
        self.controller, self.ready, self.fault = controller, True, ""
        return controller

    def _serve(self, controller: MotionController) -> Transaction[None]:
        """Follow aims until the unit needs connecting afresh."""
        link, failures = self.link, 0
        while self.ready:
            try:
                if link.restarted:
                    self.report("the unit has restarted")
                elif link.markers or self._halting or self.timing:
                    yield from self._stop(controller)
                elif controller.unconfirmed:
                    if not (yield from controller.repeat()):
                        yield from self._stop(controller)
                elif link.replies:
                    raise LinkError(link.command, link.replies.popleft())
                else:
                    yield from controller.step()
                    failures = 0
            except LinkError as error:
                failures += 1
                if failures == _MAX_FAILURES:
                    raise
                self._errors += 1
                _log.info("%s: %s", self._name, error)
                try:
                    yield from link.synchronise()
                except LinkError:
                    raise error from None

    def _stop(self, controller: MotionController) -> Transaction[None]:
        link = self.link
        controller.expect_halt()
        yield from link.request("H")
        self._halting = False
        if link.markers:
            yield from link.synchronise()
            self._check_markers()
            self.report("the unit has restarted")
            return
        yield from controller.settle()
        if self.timing:
            yield from controller.measure_motion_delay()
            self.timing = False

    def _check_markers(self) -> None:
        markers = self.link.markers
        if markers and not (self.link.restarted or "TTPP" in markers):
            axis = "pan" if markers[0] == "P" else "tilt"
            raise DeviceError(
                f"the {axis} axis hit a limit ('!{markers[0]}' after {self.link.marked_after!r}), "
                f"so its position is lost: {RESET_ADVICE}"
            )

    def _disconnect(self, busy_until: float) -> Transaction[None]:
        link = self.link
        self.ready, self._disconnecting = False, True
        yield from link.pause(min(busy_until - link.now, 0.3))
        if self.controller:
            self.controller.expect_halt()
        # A reply may be spoilt, or a change of baud rate may have been cut short.
        for _ in range(3 if self._saved_modes else 1):
            try:
                return (yield from self._restore())
            except LinkError:
                self._try_other_baud()

    def _restore(self) -> Transaction[None]:
        link = self.link
        try:
            link.replies.clear()
            yield from link.request("H")
        except LinkError:
            yield from link.probe("H")
        yield from link.synchronise()
        yield from link.request_with_retry("H")
        yield from switch_baud(link, self._spec.head.baud)
        if self._user_limits:
            # A reset may just have switched them off.
            yield from link.accepts("LU")
        if self._saved_speeds:
            with suppress(DeviceError):
                yield from restore_speeds(link, self._saved_speeds)
            self._saved_speeds = []
        if self._saved_modes:
            yield from restore_modes(link, self._saved_modes)
