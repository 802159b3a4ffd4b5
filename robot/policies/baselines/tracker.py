"""The tracker that practitioners build: frame differencing, nearest blob, proportional control."""

import math

from pydantic import Field

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.support.settings import Settings
from saccadia.robot.env.frame_difference import FrameDifference
from saccadia.robot.env.observation import View
from saccadia.robot.policies.baselines.blobs import find_blobs
from saccadia.robot.policies.policy import Decision, Policy, PolicyContext

_WIDTH_PX = 160


class BlobTrackerSettings(Settings):
    """The settings of `tracker`."""

    threshold: float = Field(default=6.0, gt=0, le=255)
    """The change in grey level that counts as motion."""
    merge_deg: float = Field(default=2.0, ge=0, le=20)
    """Changed pixels this close together belong to one blob."""
    smallest_deg2: float = Field(default=6.0, ge=0)
    """Blobs of less area are noise."""
    gain: float = Field(default=1.2, ge=0, le=3)
    """The aim is moved by this many times the error; over 1, it makes up for a mover's lead."""
    deadband_deg: float = Field(default=0.5, ge=0, le=20)
    """A smaller error is left alone."""
    gate_deg: float = Field(default=6.0, gt=0, le=180)
    """A blob further than this from the last one is something else."""
    patience_s: float = Field(default=0.25, ge=0)
    """How long it waits for a blob that has vanished, before taking any other."""


class BlobTracker(Policy):
    """Steers towards the moving blob that is nearest to the one it had."""

    def __init__(self, context: PolicyContext, settings: BlobTrackerSettings | None = None) -> None:
        super().__init__(context)
        self.settings = settings or BlobTrackerSettings()
        self.forget()

    def forget(self) -> None:
        self._difference = FrameDifference(self.context.rig.camera.pinhole, _WIDTH_PX)
        self._blobs: tuple[Pose, ...] = ()
        self._goal: Pose | None = None
        self._seen_at = 0.0

    def decide(self, view: View) -> Decision:
        settings = self.settings
        if view.frame_is_new:
            last = self._goal or view.pose
            self._blobs = tuple(sorted(self._find(view), key=lambda blob: separation(blob, last)))
            gate = math.radians(settings.gate_deg) if self._goal else math.inf
            if self._blobs and separation(self._blobs[0], last) <= gate:
                self._goal, self._seen_at = self._blobs[0], self.time
        if self._goal is None or self.time - self._seen_at > settings.patience_s:
            self._goal = None
            return Decision(Aim(view.pose), "nothing moves")
        if separation(self._goal, view.pose) < math.radians(settings.deadband_deg):
            return Decision(Aim(view.pose), "the blob is centred", candidates=self._blobs)
        error = self._goal.offset(view.pose, -1)
        aim = Aim(view.pose.offset(error, settings.gain))
        return Decision(aim, "following the nearest blob", Mode.PURSUIT, candidates=self._blobs)

    def _find(self, view: View) -> list[Pose]:
        camera, settings = self._difference.camera, self.settings
        mask = self._difference.moving(view, settings.threshold)
        _, centres = find_blobs(mask, camera, settings.merge_deg, settings.smallest_deg2)
        directions = camera.directions(centres, view.frame_pose)
        return [Pose(*direction) for direction in directions.tolist()]
