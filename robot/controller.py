"""The embodied controller: attention decides the gaze, and the head follows it."""

import math

import numpy as np

from saccadia.attention.cues import Cue
from saccadia.attention.dynamics import PAPER_DYNAMICS, Dynamics, load_dynamics
from saccadia.attention.gaze import GazeState
from saccadia.attention.motion import MotionSaliency
from saccadia.attention.paper_gaze import PaperGaze
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.watcher import Watcher
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.robot.exposures import ExposureTimer
from saccadia.robot.observation import View
from saccadia.robot.policy import Decision, Policy, PolicyContext


class Controller(Policy):
    """Policies `attention` and `paper`."""

    def __init__(self, context, settings, dynamics=None, saliency=None) -> None:
        super().__init__(context)
        self.settings = settings
        self._paper = settings.selection == "paper"
        self._dynamics = dynamics or (PAPER_DYNAMICS if self._paper else load_dynamics())
        self.forget()

    def forget(self) -> None:
        camera = self.context.rig.camera.pinhole
        self._timer = ExposureTimer()
        self._motion = MotionSaliency(self.settings.motion, camera)
        self._watcher = Watcher(self.settings, self._dynamics, camera)
        self._paper_gaze = PaperGaze(self.settings.gaze, self._dynamics, camera)
        self._state = GazeState()
        self._age = 0.0
        self._number = 0
        self._map = None
        self._candidates = ()

    def decide(self, view: View) -> Decision:
        self._age += view.dt
        dt = self._timer.interval(view)
        motion = None if dt is None else self._motion.update(view.image, dt, view.frame_pose)
        if motion is not None:
            self.motion = motion
            self._age = view.frame_age
            self._map = motion.saliency
            if self._paper:
                self._state = self._paper_gaze.update(self._map, motion.pose, motion.dt)
                found = self._paper_gaze.maxima
            else:
                self._state = self._watcher.update(motion, self._map)
                found = self._watcher.candidates
            self._candidates = tuple(Pose(*row) for row in found.tolist())
            self._number += self._state.jumped
        s = self._state
        aim = (
            Aim(s.direction.advanced(s.velocity, self._age), s.velocity)
            if s.attending
            else Aim(view.pose)
        )
        return Decision(
            aim,
            "following" if s.attending else "nothing moves",
            s.mode,
            s.probabilities,
            self._map,
            self._candidates,
            self._number if s.attending else None,
        )
