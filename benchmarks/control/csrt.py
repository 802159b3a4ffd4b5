"""OpenCV's CSRT (Lukežič et al., 2017) as a policy for the follow task.

CSRT is only in OpenCV's contrib wheel, which cannot be installed beside the plain one. So give it
an environment of its own. From the root of a clone:

    python -m venv /tmp/csrt
    /tmp/csrt/bin/pip install -e .
    /tmp/csrt/bin/pip uninstall -y opencv-python-headless
    /tmp/csrt/bin/pip install opencv-contrib-python-headless
    PYTHONPATH=benchmarks/control /tmp/csrt/bin/saccadia eval street-follow --policy csrt:make

It steers as `appearance` does, so the two differ only in the tracker.
"""

import cv2
from pydantic import Field

from saccadia.hal.geometry import Pose
from saccadia.hal.support.errors import InputError
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import View
from saccadia.robot.policies.baselines.box_follower import BoxFollower, FollowerSettings
from saccadia.robot.policies.policy import PolicyContext

SMALLEST_PX = 6


class CsrtSettings(FollowerSettings):
    """The settings of `csrt:make`."""

    steadied: bool = True
    """Whether each picture is turned so that the target is expected where CSRT last had it."""
    filter_lr: float = Field(default=0.02, gt=0, le=1)
    """CSRT's learning rate."""
    psr_threshold: float = Field(default=0.035, ge=0, le=1)
    """Under this peak, CSRT reports a miss."""


class Csrt(BoxFollower):
    """Follows the box that it is shown with CSRT."""

    def __init__(self, context: PolicyContext, settings: CsrtSettings) -> None:
        super().__init__(context, settings)
        self.settings = settings
        self._camera = context.rig.camera.pinhole

    def lock_on(self, box: Box, view: View) -> None:
        parameters = cv2.TrackerCSRT.Params()
        parameters.filter_lr = self.settings.filter_lr
        parameters.psr_threshold = self.settings.psr_threshold
        self._tracker = cv2.TrackerCSRT.create(parameters)
        self._box = Box.around(box.centre, max(box.w, SMALLEST_PX), max(box.h, SMALLEST_PX))
        picture = cv2.cvtColor(view.image, cv2.COLOR_RGB2BGR)
        self._tracker.init(picture, tuple(map(round, self._box)))

    def locate(self, view: View, expected: Pose, is_lost: bool) -> Pose | None:
        camera, pose = self._camera, view.frame_pose
        picture = cv2.cvtColor(view.image, cv2.COLOR_RGB2BGR)
        if self.settings.steadied:
            pose = pose.offset(expected.offset(self._box.direction(camera, pose), -1))
            turn = camera.homography(view.frame_pose, camera, pose)
            size = camera.width, camera.height
            picture = cv2.warpPerspective(picture, turn, size, borderMode=cv2.BORDER_REPLICATE)
        is_seen, box = self._tracker.update(picture)
        if not is_seen:
            return None
        self._box = Box(*box)
        return self._box.direction(camera, pose)


def make(context: PolicyContext, **settings: object) -> Csrt:
    """Build the policy."""
    if not hasattr(cv2, "TrackerCSRT"):
        raise InputError("CSRT needs opencv-contrib-python-headless: see the top of csrt.py")
    return Csrt(context, CsrtSettings.parse(settings, "csrt"))
