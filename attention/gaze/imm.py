"""The interacting multiple model filter of section 3, on filterpy.

Three unscented Kalman filters share the state of eq. 7, in angles: pan, tilt, their rates, their
accelerations, and the saliency at the gaze. filterpy is subclassed for three reasons: its IMM hands
every mode one measurement, where the paper picks one for each; it clamps small likelihoods, so that
a long jump would change no mode's probability; and it loops over sigma points in Python.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from filterpy.kalman import (
    IMMEstimator,
    MerweScaledSigmaPoints,
    UnscentedKalmanFilter,
    unscented_transform,
)
from scipy.linalg import expm

from saccadia.attention.dynamics import Dynamics
from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array

STATE_SIZE = 7
DIRECTION, VELOCITY, SALIENCY = slice(0, 2), slice(2, 4), 6

_SALIENCY_DRIFT = 0.25
"""The saliency at the gaze is a random walk of this many map units a root second."""
_SHARPEST_TURN_DEG_S2 = 1000.0
_JITTER = 1e-10
"""Keeps a covariance positive where a model pins a part of the state."""


class Transition(NamedTuple):
    """One step of the three motion models, in `Mode` order."""

    matrices: Array
    noise: Array
    kernel: Array


def for_targets(dynamics: Dynamics) -> Dynamics:
    """Cap Singer's model, which catches up with a target: none swerves as hard as an eye can."""
    acceleration = min(dynamics.saccade_acceleration_deg_s2, _SHARPEST_TURN_DEG_S2)
    return dynamics.updated({"saccade_acceleration_deg_s2": acceleration})


def transition(dynamics: Dynamics, dt: float) -> Transition:
    """Discretise the models of eqs. 8 to 11, and the mode kernel, for a step of `dt` seconds."""
    return _transition(dynamics, max(round(dt, 4), 1e-4))


@lru_cache(maxsize=1024)
def _transition(dynamics: Dynamics, dt: float) -> Transition:
    drift = math.radians(dynamics.fixation_drift_deg) ** 2
    swerve = math.radians(dynamics.pursuit_drift_deg_s) ** 2
    axis = {
        Mode.FIXATION: (np.diag([1.0, 0, 0]), np.diag([drift * dt, 0, 0])),
        Mode.SACCADE: _singer(dynamics, dt),
        Mode.PURSUIT: (
            np.array([[1, dt, 0], [0, 1, 0], [0, 0, 0]]),
            swerve * np.array([[dt**3 / 3, dt**2 / 2, 0], [dt**2 / 2, dt, 0], [0, 0, 0]]),
        ),
    }
    matrices, noise = np.zeros((2, len(Mode), STATE_SIZE, STATE_SIZE))
    for mode, (matrix, covariance) in axis.items():
        matrices[mode, :6, :6] = np.kron(matrix, np.eye(2))
        noise[mode, :6, :6] = np.kron(covariance, np.eye(2)) + _JITTER * np.eye(6)
    matrices[:, SALIENCY, SALIENCY] = 1
    noise[:, SALIENCY, SALIENCY] = _SALIENCY_DRIFT**2 * dt
    return Transition(matrices, noise, dynamics.kernel(dt))


def _singer(dynamics: Dynamics, dt: float) -> tuple[Array, Array]:
    """Eq. 9 and its noise, by Van Loan's method on a short step that is then doubled."""
    rate = 1 / dynamics.saccade_time_s
    doublings = max(0, math.ceil(math.log2(rate * dt)))
    system = np.array([[0, 1, 0], [0, 0, 1], [0, 0, -rate]])
    block = np.block([[-system, np.diag([0, 0, 1.0])], [np.zeros((3, 3)), system.T]])
    exponential = expm(block * dt / 2**doublings)
    matrix = exponential[3:, 3:].T
    noise = matrix @ exponential[:3, 3:]
    for _ in range(doublings):
        matrix, noise = matrix @ matrix, matrix @ noise @ matrix.T + noise
    return matrix, 2 * rate * math.radians(dynamics.saccade_acceleration_deg_s2) ** 2 * noise


class ModeFilter(UnscentedKalmanFilter):  # type: ignore[misc]
    """One mode's filter, whose update is split so that it can choose among measurements."""

    x: Array
    P: Array

    def __init__(self) -> None:
        points = MerweScaledSigmaPoints(STATE_SIZE, alpha=0.5, beta=2.0, kappa=0.0)
        super().__init__(STATE_SIZE, 1, dt=None, hx=None, fx=None, points=points)

    def expect(self, sigmas: Array, measured: Array, noise: Array) -> None:
        """Predict the measurement (eq. 6) from the sigma points and what each would measure."""
        self.expected, self.S = unscented_transform(measured, self.Wm, self.Wc, noise)
        self._cross = ((sigmas - self.x).T * self.Wc) @ (measured - self.expected)

    def correct(self, measurement: Array, extra_noise: Array | None) -> None:
        """Update on `measurement`, whose variances exceed the usual by `extra_noise`."""
        spread = self.S if extra_noise is None else self.S + np.diag(extra_noise)
        gain = cv2.solve(spread, self._cross.T)[1].T
        self.x = self.x + gain @ (measurement - self.expected)
        self.P = self.P - gain @ self._cross.T


class GazeImm(IMMEstimator):  # type: ignore[misc]
    """The bank of three filters. One step is `advance`, `score`, then `conclude`."""

    filters: list[ModeFilter]
    mu: Array
    x: Array
    P: Array

    def __init__(self) -> None:
        modes = len(Mode)
        super().__init__([ModeFilter() for _ in Mode], np.ones(modes), np.eye(modes))
        points = self.filters[0].points_fn
        root = points.alpha * math.sqrt(STATE_SIZE + points.kappa) * np.eye(STATE_SIZE)
        self._sigma_offsets = np.vstack((np.zeros(STATE_SIZE), root, -root))

    def restart(self, state: Array, deviation: Array, probabilities: Array) -> None:
        """Put every mode at `state`, with the given standard deviations."""
        for mode in self.filters:
            mode.x, mode.P = state.copy(), np.diag(deviation**2)
        self.mu = probabilities
        self._compute_state_estimate()

    def advance(self, step: Transition) -> None:
        """Mix the modes and predict. The models are linear, so this needs no sigma points."""
        self.M = step.kernel
        self._compute_mixing_probabilities()
        states, covariances = self._blend(self.omega.T)
        states = (step.matrices @ states[..., None])[..., 0]
        covariances = step.matrices @ covariances @ step.matrices.swapaxes(1, 2) + step.noise
        for mode, state, covariance in zip(self.filters, states, covariances, strict=True):
            mode.x, mode.P = state, covariance

    def score(
        self,
        measure: Callable[[Array], Array],
        noise: Array,
        measurements: Array,
        extra_noise: Array | None = None,
    ) -> Array:
        """Return the log density of each of n × m `measurements` under each mode, as 3 × n.

        Args:
            measure: Maps (..., 7) states to the (..., m) measurements that they would give.
            noise: The m variances that every measurement has.
            measurements: The candidates.
            extra_noise: n × m further variances, for candidates that are less sure.
        """
        states, covariances = self._stacked()
        roots = np.linalg.cholesky(covariances).swapaxes(1, 2)
        sigmas = states[:, None] + self._sigma_offsets @ roots
        for mode, points, measured in zip(self.filters, sigmas, measure(sigmas), strict=True):
            mode.expect(points, measured, np.diag(noise))
        residuals = measurements - np.array([mode.expected for mode in self.filters])[:, None]
        spreads = np.array([mode.S for mode in self.filters])[:, None]
        if extra_noise is not None:
            spreads = spreads + extra_noise[:, :, None] * np.eye(len(noise))
        squared = (residuals * np.linalg.solve(spreads, residuals[..., None])[..., 0]).sum(axis=-1)
        log_norm = np.linalg.slogdet(spreads)[1] + len(noise) * math.log(2 * math.pi)
        densities: Array = -(squared + log_norm) / 2
        return densities

    def conclude(
        self,
        log_likelihoods: Array,
        choices: Sequence[int | None],
        measurements: Array,
        extra_noise: Array | None = None,
    ) -> float:
        """Update each mode on its own choice of measurement, or coast it on None, and weigh them.

        Returns:
            The log likelihood of the step over all modes.
        """
        for mode, choice in zip(self.filters, choices, strict=True):
            if choice is not None:
                mode.correct(
                    measurements[choice], None if extra_noise is None else extra_noise[choice]
                )
        log_weights = np.log(self.cbar) + log_likelihoods
        total = float(np.logaddexp.reduce(log_weights))
        self.mu = np.exp(log_weights - total)
        self._compute_state_estimate()
        return total

    def _compute_mixing_probabilities(self) -> None:
        joint = (self.M + 1e-12) * self.mu[:, None]  # A mode that none may enter has a state too.
        self.cbar = joint.sum(axis=0)
        self.omega = joint / self.cbar

    def _compute_state_estimate(self) -> None:
        """Eq. 15."""
        (self.x,), (self.P,) = self._blend(self.mu[None])

    def _blend(self, weights: Array) -> tuple[Array, Array]:
        """Collapse the modes into one Gaussian for each row of `weights`."""
        states, covariances = self._stacked()
        means = weights @ states
        offsets = states - means[:, None]
        within = (weights @ covariances.reshape(len(Mode), -1)).reshape(-1, STATE_SIZE, STATE_SIZE)
        return means, within + (offsets.swapaxes(1, 2) * weights[:, None]) @ offsets

    def _stacked(self) -> tuple[Array, Array]:
        return np.array([m.x for m in self.filters]), np.array([m.P for m in self.filters])
