"""Checks, all through a real run, that the picture moves as the head does.

A camera that is not on the head, or is upside down, keeps its target off centre for ever, and a
policy then drives the head to its limit. But the picture also stands still, rightly, when the head
follows something that fills the view or turns against a turning base. What tells these apart is a
change of speed, which a camera on the head always sees. So there are three stages, by how far an
axis has turned without the picture confirming it:

1. Some of the picture moves as the scenery should. That confirms the turn, at no cost.
2. A small dither is added to the policy's aim, and looked for in the picture.
3. The head stops and only dithers. If the picture still does not answer, the run ends.

A picture with nothing to track is no evidence either way, nor is one whose own motion drowns the
dither.
"""

import math

import cv2
import numpy as np

from saccadia.hal.cameras.corners import grid_corners, track_corners
from saccadia.hal.contracts import Aim, Frame, Head
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import DeviceError

_DITHER_AFTER = math.radians(3)
_STOP_AFTER = math.radians(12)
_FURTHEST = math.radians(17)
"""No aim is further than this from the last turn that the picture confirmed."""
_DITHER, _STOPPED_DITHER = math.radians(0.5), math.radians(1.5)
_DITHER_PERIODS_S = np.array([0.9, 0.7])
"""They differ, so that the effect of each axis can be told."""
_PATIENCE_S = 3.0
"""How long a stopped head dithers, beyond the camera's delay, before the run ends."""
_LONGEST_STOP_S = 6.0
"""How long it dithers if the picture's own motion leaves the answer unclear."""
_CLEAR_ERROR = 0.15
"""A gain with a larger standard error is no answer."""
_LOOK_AHEAD_S = 0.1
_WIDTH_PX, _CELL_PX = 160, 20
_INTERVAL_S = 0.09
_TEXTURED_SHARE = 1 / 3
"""With fewer of the cells tracked, the picture may have moved otherwise than expected."""
_FEWEST_CORNERS = 8
_STILL_PX = 0.2
_SCENERY_SHARE = 0.25
_STEADY_S = 0.5
"""Speed that lasts this long is taken as steady, and so says nothing."""
_LEAST_ENERGY = math.radians(2) ** 2 * 0.3
"""The changes of speed that make a response believable: 2°/s for 0.3 s."""
_FEWEST_SAMPLES = 3
_MEMORY_S = 0.8
_LEAST_GAIN, _CORRELATION = 0.4, 0.7
_LAGS_S = np.arange(-0.1, 0.21, 0.025)
"""How much later than the rig file says the pictures may be."""


class MountCheck:
    """Watches one episode's frames, and alters aims while the mount is in doubt."""

    def __init__(self, spec: RigSpec, head: Head) -> None:
        self._head = head
        self._lags_s = _LAGS_S.clip(-spec.camera.delay_s).tolist()
        camera = spec.camera
        height = max(_CELL_PX, round(_WIDTH_PX * camera.height / camera.width))
        self._rig_camera = camera.pinhole
        self._camera = camera.pinhole.resized(_WIDTH_PX, height)
        self._patience_s = _PATIENCE_S + camera.delay_s
        self._can_turn = np.ptp([spec.limits.pan_deg, spec.limits.tilt_deg], axis=1) > 0
        self._earlier: Frame | None = None
        self._unconfirmed = np.zeros(2)
        """How far each axis has turned without the picture following."""
        self._response = _Response()
        self._stopped: tuple[Pose, float] | None = None

    def guard(self, aim: Aim, pose: Pose) -> Aim:
        """Return the aim to send in place of `aim`, with the head at `pose`."""
        if self._stopped is None and self._unconfirmed.max() > _STOP_AFTER:
            self._stopped, self._response = (pose, aim.time), _Response()
        signs = np.where(aim.time / _DITHER_PERIODS_S % 1 < 0.5, 1, -1)
        if self._stopped is not None:
            direction = self._stopped[0].offset(signs.tolist(), _STOPPED_DITHER)
            return Aim(direction, time=aim.time)
        dither = (signs * (self._unconfirmed > _DITHER_AFTER)).tolist()
        aim = aim._replace(direction=aim.direction.offset(dither, _DITHER))
        # Pictures are late, and the head must not get far ahead of them.
        seen = self._earlier.pose if self._earlier else pose
        room = _FURTHEST - math.hypot(*self._unconfirmed)
        if separation(aim.direction.advanced(aim.velocity, _LOOK_AHEAD_S), seen) <= room:
            return aim
        share = min(1.0, max(room, 0.0) / max(separation(aim.direction, seen), 1e-9))
        return Aim(seen.offset(aim.direction.offset(seen, -1), share), time=aim.time)

    def update(self, frame: Frame) -> None:
        """Take a new frame, raising `DeviceError` once it is clear that the mount is wrong."""
        frame = frame.seen_by(self._rig_camera)
        earlier = self._earlier = self._earlier or frame
        interval = frame.capture.time - earlier.capture.time
        turn = np.subtract(frame.pose, earlier.pose)
        if interval < _INTERVAL_S and math.hypot(*turn) < self._camera.fov / 30:
            return
        self._earlier = frame
        if interval <= 0 or not (turn.any() or self._unconfirmed.any()):
            return
        shown = self._turns_shown(earlier, frame)
        if len(shown):
            tolerance = 0.5 * np.abs(turn) + 0.1 * math.hypot(*turn)
            agrees = np.abs(shown - turn) <= tolerance
            # A passer-by may move as the scenery should, so it must outnumber what stands still.
            still = (~agrees & (np.abs(shown) < 0.25 * np.abs(turn))).sum(axis=0)
            fewest = max(_FEWEST_CORNERS, _SCENERY_SHARE * len(shown))
            follows = agrees.sum(axis=0) >= np.maximum(fewest, still)
            if self._stopped is None:
                change = np.where(follows, -1, 1) * np.abs(turn)
                self._unconfirmed = np.maximum(0, self._unconfirmed + change)
            turns = self._lagged_poses(frame) - self._lagged_poses(earlier)
            tracked = len(shown) * _CELL_PX**2 / (self._camera.width * self._camera.height)
            self._response.add(turns, np.median(shown, axis=0), interval, weight=tracked**2)
            self._unconfirmed[self._response.follows()] = 0
        if self._stopped is not None:
            self._conclude(frame.capture.time - self._stopped[1])

    def _conclude(self, stopped_s: float) -> None:
        is_in_doubt = self._unconfirmed > _DITHER_AFTER
        if is_in_doubt.any() and stopped_s < self._patience_s:
            return
        if is_in_doubt.any() and self._response.seconds > _PATIENCE_S / 2:
            gains, errors = self._response.gains()
            is_clear = errors < _CLEAR_ERROR
            if ((gains < _LEAST_GAIN) & is_clear).diagonal()[self._can_turn].any():
                cause = _cause(gains, is_clear, self._can_turn)
                raise DeviceError(f"the picture does not move as the head does: {cause}")
            if not is_clear.diagonal()[is_in_doubt].all() and stopped_s < _LONGEST_STOP_S:
                return
        self._unconfirmed[is_in_doubt], self._stopped = 0, None

    def _lagged_poses(self, frame: Frame) -> Array:
        return np.array([self._head.state(frame.capture.time - lag).pose for lag in self._lags_s])

    def _turns_shown(self, earlier: Frame, later: Frame) -> Array:
        """Return the n × 2 turn of the head that each corner shows, were it part of the scenery."""
        camera = self._camera
        pictures = self._grey(earlier), self._grey(later)
        corners = grid_corners(pictures[0], _CELL_PX)
        expected = camera.pixels(camera.directions(corners, earlier.pose), later.pose) - corners
        before = after = corners[:0]
        for guess in (expected, 0 * expected, -expected):
            found = track_corners(*pictures, corners, guess)
            before, after = max((before, after), found, key=lambda pair: len(pair[0]))
            if len(before) >= _TEXTURED_SHARE * len(corners):
                break
        # Before a blank wall, what stays put may be a caption along the edge or dirt on the lens.
        is_inner = np.abs(before[:, 1] / camera.height - 0.5) < 1 / 3
        if is_inner.sum() < _FEWEST_CORNERS:
            has_moved = np.abs(after - before).max(axis=1) > _STILL_PX
            before, after = before[has_moved], after[has_moved]
        drift = camera.directions(after, later.pose) - camera.directions(before, earlier.pose)
        shown: Array = np.subtract(later.pose, earlier.pose) - drift
        return shown

    def _grey(self, frame: Frame) -> Image:
        grey = cv2.cvtColor(frame.capture.image, cv2.COLOR_RGB2GRAY)
        size = self._camera.width, self._camera.height
        return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


class _Response:
    """A running regression of the picture's changes of speed on the head's, at each of `_LAGS_S`.

    Each matrix holds sums of products of the head's pan and tilt, then the picture's.
    """

    def __init__(self) -> None:
        self.seconds, self._samples = 0.0, 0
        self._steady = np.zeros((len(_LAGS_S), 4))
        self._recent = np.zeros((len(_LAGS_S), 4, 4))
        self._all = np.zeros((len(_LAGS_S), 4, 4))

    def add(self, turns: Array, shown: Array, interval: float, weight: float) -> None:
        """Take the head's turn at each lag, and the turn that the picture shows.

        `weight` is from 0 to 1. Where few corners are tracked, those are often mismatched.
        """
        rates = np.hstack([turns, np.broadcast_to(shown, turns.shape)]) / interval
        change = rates - self._steady if self.seconds else 0 * rates
        self._steady = rates - change * math.exp(-interval / _STEADY_S)
        products = change[:, :, None] * change[:, None]
        self._all += products * interval * weight
        # One jolt may match by chance, so no sample counts for more than a part of the evidence.
        most = _LEAST_ENERGY / _FEWEST_SAMPLES / (np.square(change[:, :2]).max(axis=1) + 1e-12)
        self._recent *= math.exp(-interval / _MEMORY_S)
        self._recent += products * np.minimum(interval * weight, most)[:, None, None]
        self.seconds += interval
        self._samples += 1

    def follows(self) -> Array:
        """Tell for each axis whether the picture has of late clearly answered it."""
        head, picture = np.split(self._recent.diagonal(0, 1, 2), 2, axis=1)
        both = self._recent.diagonal(2, 1, 2)
        correlation = both / np.sqrt(head * picture + 1e-24)
        is_alike = (_LEAST_GAIN * head < both) & (_LEAST_GAIN * both < head)
        # A reversed picture matches at some wrong lag, though less well than it mismatches.
        is_alike &= correlation > np.maximum(_CORRELATION, -correlation.min(axis=0))
        follows: Array = (is_alike & (head > _LEAST_ENERGY)).max(axis=0)
        return follows

    def gains(self) -> tuple[Array, Array]:
        """Return how far the picture turns in pan and tilt (columns) for each axis (rows).

        The second matrix holds the standard errors. Both are for the lag that explains most.
        """
        both = self._all[:, :2, 2:]
        gains = np.linalg.pinv(self._all[:, :2, :2], 1e-3) @ both
        head, picture = np.split(self._all.diagonal(0, 1, 2) + 1e-12, 2, axis=1)
        explained = (gains * both).sum(axis=1)
        lag = (explained / picture).sum(axis=1).argmax()
        residual = np.abs(picture[lag] - explained[lag])
        return gains[lag], np.sqrt(residual / head[lag, :, None] / self._samples)


def _cause(gains: Array, is_clear: Array, can_turn: Array) -> str:
    names = np.array(["pan", "tilt"])
    along, across = gains.diagonal()[can_turn], np.fliplr(gains).diagonal()[can_turn]
    calibrate = "run `saccadia calibrate`"
    if np.abs(gains * is_clear)[can_turn].max() < _LEAST_GAIN:
        return "the camera is not on the head, or is another one; check the mount and --camera"
    if (np.abs(across) > np.maximum(0.5, np.abs(along))).all():
        return f"the camera is on its side; {calibrate}"
    if len(along) == 2 and (along < -_LEAST_GAIN).all():
        return f"the camera is upside down, or both axes are reversed; {calibrate}"
    worst = names[can_turn][along.argmin()]
    if along.min() < -_LEAST_GAIN:
        return f"the {worst} axis is reversed, or the picture is mirrored; {calibrate}"
    return f"the {worst} axis hardly turns it; check the motor and the mount, or {calibrate}"
