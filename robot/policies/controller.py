"""The embodied controller: attention decides the gaze, and the head follows it."""

import math

from saccadia.attention.watcher import Focus, make_watcher
from saccadia.attention.zones import Zone
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose, separation
from saccadia.robot.env.observation import View
from saccadia.robot.policies.idling import IdleBehaviour
from saccadia.robot.policies.policy import Decision
from saccadia.robot.policies.saliency_policy import SaliencyPolicy

_LANDED = math.radians(2)
_STALE_S = 0.5
"""With no new picture for this long, or for three frames of a slow camera, the target is let go."""


class AttentionPolicy(SaliencyPolicy):
    """The policies `attention` and `paper`."""

    def forget(self) -> None:
        super().forget()
        rig = self.context.rig
        reach = Zone.model_construct(pan_deg=rig.limits.pan_deg, tilt_deg=rig.limits.tilt_deg)
        self._watcher = make_watcher(self.settings, rig.camera.pinhole, reach)
        self._idler = IdleBehaviour(self.context, self.settings)
        self._focus = Focus()
        self._focus_age = 0.0
        self._targets = 0
        self._jump: Focus | None = None
        """What began the saccade that the head is still making."""
        self._was_ordered = False

    def decide(self, view: View) -> Decision:
        self._perceive(view)
        focus, gaze = self._focus, self._focus.gaze
        if not gaze.attending:
            idling = self._idler.decide(view, focus.reason)
            return idling._replace(saliency=self._map, candidates=focus.candidates)
        self._idler.interrupt()
        # The picture is old by now, so aim at where the target has got to.
        pan, tilt = gaze.direction.advanced(gaze.velocity, self._focus_age)
        direction = Pose(pan, tilt + self.settings.aim_height * focus.half_height)
        # The IMM's saccade is over in a frame, but the head's lasts until it lands.
        if separation(self.context.rig.limits.in_range(direction), view.pose) <= _LANDED:
            self._jump = None
        told = self._jump or focus
        return Decision(
            Aim(direction, gaze.velocity),
            told.reason,
            told.gaze.mode,
            told.gaze.probabilities,
            self._map,
            focus.candidates,
            self._targets,
        )

    def _perceive(self, view: View) -> None:
        self._focus_age += view.dt
        if (sight := self.see(view)) is None:
            camera = self.context.rig.camera
            if self._focus_age > camera.delay_s + max(_STALE_S, 3 / camera.fps):
                self._watcher.release()
                self._focus = Focus(reason="no new pictures")
            return
        if self._was_ordered and self.order is None:
            self._watcher.release()  # Attention starts from what is now in view.
        self._was_ordered = self.order is not None
        self._focus, self._focus_age = self._watcher.update(sight), view.frame_age
        if self._focus.gaze.jumped and self.settings.selection != "paper":
            self._targets, self._jump = self._targets + 1, self._focus
