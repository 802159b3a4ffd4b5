"""The embodied controller: attention decides the gaze, and the head follows it."""

import math

from saccadia.attention.controller import Focus, TrackAttention, make_attention
from saccadia.attention.detection.detections import Detection, Picture
from saccadia.attention.zones import Zone
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import separation
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import View
from saccadia.robot.policies.idling import IdleBehaviour
from saccadia.robot.policies.policy import Decision
from saccadia.robot.policies.saliency_policy import SaliencyPolicy
from saccadia.robot.policies.tracks import RecentPictures, box_detection, describe_tracks

_LANDED = math.radians(2)
_STALE_S = 0.5
"""With no new picture for this long, or for three frames of a slow camera, the head stops."""


class AttentionPolicy(SaliencyPolicy):
    """The policies `attention` and `paper`."""

    def forget(self) -> None:
        super().forget()
        rig = self.context.rig
        reach = Zone.model_construct(pan_deg=rig.limits.pan_deg, tilt_deg=rig.limits.tilt_deg)
        self._attention = make_attention(self.settings, rig.camera.pinhole, reach)
        self._tracking = self._attention if isinstance(self._attention, TrackAttention) else None
        activity = self._tracking.activity if self._tracking else None
        self._idler = IdleBehaviour(self.context, self.settings, activity)
        self._pictures = RecentPictures()
        self._boxes: list[Detection] = []
        self._focus = Focus()
        self._focus_age = 0.0
        self._jump: Focus | None = None
        """What began the saccade that the head is still making."""
        self._was_ordered = False

    def start_following(self, box: Box, view: View) -> None:
        if self._tracking is None:
            super().start_following(box, view)
            return
        picture = self._picture(view)
        self._tracking.follow(box_detection(box, picture), picture)
        self._was_ordered = False

    def stop_following(self) -> None:
        self._attention.release()

    def decide(self, view: View) -> Decision:
        self._perceive(view)
        focus, gaze = self._focus, self._focus.gaze
        if not gaze.attending:
            is_free = self.order is None or self.is_following
            idling = self._idler.decide(view, focus.reason, is_free)
            return idling._replace(saliency=self._map, candidates=focus.candidates)
        self._idler.interrupt()
        # The picture is old by now, so aim at where the target has got to.
        direction = gaze.direction.advanced(gaze.velocity, self._focus_age)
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
            focus.target,
        )

    def _perceive(self, view: View) -> None:
        self._focus_age += view.dt
        picture = self._picture(view)
        if self._tracking and self.detector:
            self._pictures.add(picture)
            if self.detections is not None:
                self._boxes = self._pictures.detections(self.detections)
        if (percept := self.see(view, paint_boxes=self._tracking is None)) is None:
            camera = self.context.rig.camera
            if self._focus_age > camera.delay_s + max(_STALE_S, 3 / camera.fps):
                self._focus = Focus(reason="no new pictures")
            return
        is_ordered = self.order is not None and not self.is_following
        if self._was_ordered and not is_ordered:
            self._attention.release()
        self._was_ordered = is_ordered
        boxes, self._boxes = self._boxes, []
        self._focus = self._attention.update(percept, picture, boxes)
        self._focus_age = view.frame_age
        if self._tracking:
            self.tracks = describe_tracks(self._tracking.tracker.confirmed, picture, view.depth)
            self._jump = self._focus if self._focus.gaze.jumped else self._jump

    def _picture(self, view: View) -> Picture:
        camera = self.context.rig.camera.pinhole
        return Picture(view.image.copy(), camera, view.frame_pose, self.time - view.frame_age)
