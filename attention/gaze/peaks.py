"""A viewer's gaze: which peak of a map to look at, and whether to fixate, pursue or saccade.

Every mode of the IMM scores the same candidates against clutter, so that their likelihoods can be
compared, and updates on its own best one or coasts. The saccade mode has a second hypothesis: a
jump to the best rival. Its chance builds up, at the kernel's rate of entering a saccade, for as
long as that rival outshines the target. When the jump is the likeliest account, the state restarts
there.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from saccadia.attention.dynamics import Dynamics
from saccadia.attention.gaze.imm import (
    DIRECTION,
    SALIENCY,
    STATE_SIZE,
    VELOCITY,
    GazeImm,
    for_targets,
    transition,
)
from saccadia.attention.gaze.state import GazeSettings, GazeState
from saccadia.attention.modes import Mode
from saccadia.hal.geometry import AngularVelocity, Pinhole, Pose
from saccadia.hal.support.arrays import Array

_DETECTION = 0.9
"""The chance that the target is among the candidates."""
_MISSED = np.log([1 - _DETECTION, 1e-9, 1 - _DETECTION])
"""Each mode's log likelihood without a measurement: a saccade needs a goal."""
_CLUTTER = 1 / (math.radians(30) * math.radians(40)) ** 2
"""One other thing in each 30° square of view and 40°/s square of velocity."""
_SALIENCY_NOISE = 0.25
_URGE_MEMORY_S = 0.15
_COASTING = np.array([[0.5, 0.1, 0.4], [0, 0, 1], [0, 0.1, 0.9]])
"""The kernel while nothing is seen: the model's own would wear a pursuit down to a fixation."""
_UNSEEN_NOISE = np.diag(np.radians([3.0, 3.0, 8.0, 8.0, 0, 0, 0]) ** 2)
"""An unseen target may be doing anything, or was last seen wrongly: its gate opens this fast."""
_SMALL = math.radians(2)
_AT_REST = np.eye(len(Mode))[Mode.FIXATION]


@dataclass(frozen=True)
class Candidates:
    """The n places that compete for the gaze in one frame."""

    directions: Array
    """n × 2 pan and tilt."""
    velocities: Array
    """n × 2 pan and tilt rates."""
    saliency: Array
    """From 0 to about 1."""
    half_sizes: Array | float = _SMALL
    """n × 2: what lies within this of the target is a part of it, not a rival."""
    doubt: Array | None = None
    """n × 4 standard deviations of direction and velocity, beyond the settings' noise."""


@dataclass
class Gaze:
    """Decides the gaze, frame by frame, for one camera."""

    settings: GazeSettings
    dynamics: Dynamics
    camera: Pinhole
    state: GazeState = field(default_factory=GazeState)

    def __post_init__(self) -> None:
        self._imm = GazeImm()
        self.dynamics = for_targets(self.dynamics)
        position = math.radians(self.settings.position_noise_deg)
        velocity = math.radians(self.settings.velocity_noise_deg_s)
        self._deviation = np.array([position, position, velocity, velocity, _SALIENCY_NOISE])
        self._to_measured = np.array([self.camera.focal_px, self.camera.focal_px, 1, 1, 1])
        self._urge = 0.0
        self.unseen_s = 0.0
        """How long the target has been missing from the candidates."""

    def release(self) -> None:
        """Let go of the target, and rest where the gaze is."""
        self.state = GazeState(self.state.direction)
        self._urge = self.unseen_s = 0.0

    def update(
        self,
        candidates: Candidates,
        pose: Pose,
        dt: float,
        patience_s: float = 0.0,
    ) -> GazeState:
        """Take one frame's step.

        Args:
            candidates: What the frame holds.
            pose: Where the camera pointed.
            dt: Seconds since the last step.
            patience_s: How long an unseen target is awaited before any rival may draw the gaze.
        """
        chosen, evidence = None, 0.0
        if self.state.attending:
            chosen, evidence = self._follow(candidates, pose, dt)
            self.unseen_s = self.unseen_s + dt if chosen is None else 0.0
            if self.unseen_s > patience_s:
                self.release()
        mu = self._imm.mu if self.state.attending else _AT_REST
        rival = self._best_rival(candidates, chosen)
        self._build_urge(0.0 if rival is None else candidates.saliency[rival], mu, dt)

        # Seeing the target says nothing against leaving it, but missing it speaks for leaving.
        stay = (1 - self._urge) * math.exp(min(evidence, 0.0) * (not patience_s))
        jump = self._urge / (self._urge + stay)
        probabilities = (1 - jump) * mu
        if rival is not None and jump > probabilities.max():
            return self._jump(candidates, rival, jump, probabilities)
        probabilities[Mode.SACCADE] += jump
        mode = Mode(int(probabilities.argmax()))
        self.state = self.state._replace(
            mode=mode, probabilities=tuple(probabilities.tolist()), chosen=chosen, jumped=False
        )
        if self.state.attending:
            self._adopt(self._imm.filters[mu.argmax()].x)
        return self.state

    def _follow(self, candidates: Candidates, pose: Pose, dt: float) -> tuple[int | None, float]:
        """Step the IMM; return the likeliest mode's candidate and the step's log likelihood."""
        imm, step = self._imm, transition(self.dynamics, dt)
        if self.unseen_s:
            step = step._replace(kernel=_COASTING, noise=step.noise + _UNSEEN_NOISE * dt)
        imm.advance(step)
        if not len(candidates.saliency):
            return None, imm.conclude(_MISSED, [None] * len(Mode), np.empty(0))

        def measure(states: Array) -> Array:
            pixels = self.camera.pixels(states[..., DIRECTION], pose)
            return np.concatenate((pixels, states[..., VELOCITY], states[..., SALIENCY:]), axis=-1)

        pixels = self.camera.pixels(candidates.directions, pose)
        measurements = np.column_stack((pixels, candidates.velocities, candidates.saliency))
        extra = None
        if candidates.doubt is not None:
            extra = np.zeros_like(measurements)
            extra[:, :4] = (candidates.doubt * self._to_measured[:4]) ** 2
        noise = (self._deviation * self._to_measured) ** 2
        against_clutter = _DETECTION * self.camera.focal_px**2 / _CLUTTER
        ratios = imm.score(measure, noise, measurements, extra)
        ratios += np.log(against_clutter)
        choices = [int(row.argmax()) if row.max() > _MISSED.max() else None for row in ratios]
        seen = np.logaddexp(_MISSED, np.logaddexp.reduce(ratios, axis=1))
        likelihoods = np.where([choice is None for choice in choices], _MISSED, seen)
        evidence = imm.conclude(likelihoods, choices, measurements, extra)
        return choices[imm.mu.argmax()], evidence

    def _best_rival(self, candidates: Candidates, chosen: int | None) -> int | None:
        eligible = candidates.saliency > self.settings.least_saliency
        if chosen is not None:
            sizes = np.broadcast_to(candidates.half_sizes, candidates.directions.shape)
            offsets = abs(candidates.directions - candidates.directions[chosen])
            eligible &= (offsets > np.maximum(sizes, sizes[chosen])).any(axis=1)
        return int((candidates.saliency * eligible).argmax()) if eligible.any() else None

    def _build_urge(self, rival_saliency: float, mu: Array, dt: float) -> None:
        if not self.state.attending:
            self._urge = float(rival_saliency > 0)
            return
        lead = rival_saliency / max(self._imm.x[SALIENCY], 1e-6) / self.settings.switch_ratio
        if lead < 1:
            self._urge *= math.exp(-dt / _URGE_MEMORY_S)
            return
        entering = transition(self.dynamics, dt).kernel[:, Mode.SACCADE]
        rate = (entering[Mode.FIXATION], entering[Mode.PURSUIT])[int(mu.argmax() == Mode.PURSUIT)]
        self._urge += (1 - self._urge) * -math.expm1(-rate * lead**2)

    def _jump(self, candidates: Candidates, goal: int, jump: float, rest: Array) -> GazeState:
        state, deviation = np.zeros(STATE_SIZE), np.ones(STATE_SIZE)
        state[DIRECTION], state[VELOCITY] = candidates.directions[goal], candidates.velocities[goal]
        state[SALIENCY] = candidates.saliency[goal]
        deviation[:4], deviation[SALIENCY] = self._deviation[:4], _SALIENCY_NOISE
        if candidates.doubt is not None:
            deviation[:4] = np.hypot(deviation[:4], candidates.doubt[goal])
        # It lands on a thing whose motion is still to be told: fixation and pursuit start even.
        self._imm.restart(state, deviation, np.array([0.5, 0.0, 0.5]))
        self._urge = self.unseen_s = 0.0
        rest[Mode.SACCADE] += jump
        self.state = GazeState(
            mode=Mode.SACCADE,
            probabilities=tuple(rest.tolist()),
            chosen=goal,
            jumped=True,
            attending=True,
        )
        self._adopt(state)
        return self.state

    def _adopt(self, state: Array) -> None:
        direction = Pose(*state[DIRECTION].tolist())
        velocity = AngularVelocity(*state[VELOCITY].tolist())
        self.state = self.state._replace(direction=direction, velocity=velocity)
