"""The continuous HMM: a state for each mode, each emitting from a mixture of three Gaussians."""

from typing import Any, Self, TypeAlias

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GMMHMM
from pydantic import Field, model_validator

from saccadia.attention.dynamics import Kernel, Probabilities, rescale_kernel
from saccadia.attention.eye.recordings import ARTEFACT, UNKNOWN
from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.settings import Settings

COMPONENTS = 3
_VARIANCE_FLOOR = 0.01
_PRIOR_SAMPLES = 20.0
_RULED_OUT = -1e3

_Pair: TypeAlias = tuple[float, float]
_Means: TypeAlias = tuple[_Pair, _Pair, _Pair]
_Covariances: TypeAlias = tuple[tuple[_Pair, _Pair], tuple[_Pair, _Pair], tuple[_Pair, _Pair]]


class Hmm(Settings):
    """An HMM over two observed numbers. Its states are in `Mode` order."""

    rate_hz: float = Field(ge=1, le=10_000)
    """The sampling rate that it was fitted at."""
    transitions: Kernel
    weights: tuple[Probabilities, Probabilities, Probabilities]
    means: tuple[_Means, _Means, _Means]
    covariances: tuple[_Covariances, _Covariances, _Covariances]
    sharpness: float = Field(default=1.0, gt=0, le=100)
    """The power to which each observation's likelihood is raised."""
    share_power: float = Field(default=0.0, ge=0, le=1)
    """How much each observation is weighed by its mode's share of all gaze.

    Observations made from overlapping windows repeat each other. Unweighed, a long run of weak
    evidence for a rare mode would add up to a certainty.
    """

    @model_validator(mode="after")
    def _check_mixtures(self) -> Self:
        if any(len(weights) != COMPONENTS for weights in self.weights):
            raise ValueError(f"each mode needs {COMPONENTS} weights")
        covariances = np.array(self.covariances)
        is_symmetric = np.allclose(covariances, covariances.swapaxes(2, 3))
        if not is_symmetric or np.linalg.eigvalsh(covariances).min() <= 0:
            raise ValueError("covariances must be symmetric and positive definite")
        return self

    @classmethod
    def guess(cls, rate_hz: float, means: Array, spread: float, **weighing: float) -> Self:
        """Return a start for `fitted`: round Gaussians at `means`, and a typical eye's kernel."""
        per_second = np.array([[-2.5, 2.4, 0.1], [18.0, -21.0, 3.0], [0.3, 2.2, -2.5]])
        kernel = rescale_kernel(np.eye(len(Mode)) + per_second / 1000, 1000 / rate_hz)
        shape = (len(Mode), COMPONENTS)
        return cls.parse(
            {
                "rate_hz": rate_hz,
                "transitions": kernel.tolist(),
                "weights": np.full(shape, 1 / COMPONENTS).tolist(),
                "means": means.tolist(),
                "covariances": np.broadcast_to(spread**2 * np.eye(2), (*shape, 2, 2)).tolist(),
                **weighing,
            }
        )

    def decode(self, observed: Array, dt: float, labels: Array | None = None) -> Array:
        """Return the likeliest sequence of modes for (n, 2) observations `dt` seconds apart."""
        modes: Array = _Machine(self, dt, labels).predict(observed)
        return modes

    def fitted(self, observed: Array, dt: float, labels: Array | None, iterations: int) -> Self:
        """Return this HMM after Baum-Welch on (n, 2) observations `dt` seconds apart.

        A labelled sample pins its state. Starting from named states, with this HMM as a weak prior,
        keeps the names true and gives a mode that the data lacks something to fall back on.
        """
        machine = _Machine(self, dt, labels)
        machine.n_iter, machine.monitor_ = iterations, _Rounds(iterations)
        machine.fit(observed)
        fitted = {
            "transitions": machine.transmat_.round(8),
            "weights": machine.weights_.round(8),
            "means": machine.means_.round(5),
            "covariances": ((machine.covars_ + machine.covars_.swapaxes(2, 3)) / 2).round(6),
        }
        lists = {name: values.tolist() for name, values in fitted.items()}
        return self.updated({"rate_hz": round(1 / dt, 3), **lists})


class _Rounds(ConvergenceMonitor):  # type: ignore[misc]
    """Counts rounds. With a prior the likelihood may dip, which hmmlearn's monitor would log."""

    def __init__(self, rounds: int) -> None:
        super().__init__(0, rounds, False)

    def report(self, log_prob: float) -> None:
        self.iter += 1


class _Machine(GMMHMM):  # type: ignore[misc]
    """hmmlearn's HMM, set up from ours."""

    def __init__(self, hmm: Hmm, dt: float, labels: Array | None) -> None:
        kernel = rescale_kernel(np.array(hmm.transitions), dt * hmm.rate_hz)
        weights, means, covariances = map(np.array, (hmm.weights, hmm.means, hmm.covariances))
        super().__init__(
            len(Mode),
            COMPONENTS,
            covariance_type="full",
            params="tmcw",
            transmat_prior=1.01 + _PRIOR_SAMPLES * kernel,
            weights_prior=1 + _PRIOR_SAMPLES * weights,
            means_prior=means,
            means_weight=_PRIOR_SAMPLES,
            covars_prior=_PRIOR_SAMPLES * covariances,
            covars_weight=_PRIOR_SAMPLES - 4,
        )
        self.n_features = 2
        self.transmat_, self.weights_ = kernel, weights
        self.means_, self.covars_ = means, covariances
        self.startprob_ = np.maximum(np.linalg.matrix_power(kernel, 2**14).mean(axis=0), 1e-3)
        self.startprob_ /= self.startprob_.sum()
        self._sharpness = hmm.sharpness
        self._offsets = hmm.share_power * np.log(self.startprob_)
        if labels is not None:
            allowed = (labels[:, None] == list(Mode)) | (labels[:, None] == UNKNOWN)
            allowed[labels == ARTEFACT] = [mode != Mode.SACCADE for mode in Mode]
            self._offsets = self._offsets + np.where(allowed, 0, _RULED_OUT)

    def _init(self, X: Array, lengths: Any = None) -> None:
        """Keep the start that was given; hmmlearn's own orders the states by chance."""
        self._fix_priors_shape()

    def _compute_log_likelihood(self, X: Array) -> Array:
        weighed: Array = self._sharpness * (super()._compute_log_likelihood(X) + self._offsets)
        return weighed

    def _do_mstep(self, stats: dict[str, Array]) -> None:
        super()._do_mstep(stats)
        # Perfectly still gaze would shrink a Gaussian to a point, and the fit to NaN.
        variances, axes = np.linalg.eigh(self.covars_)
        floored = np.maximum(variances, _VARIANCE_FLOOR)
        self.covars_ = (axes * floored[..., None, :]) @ axes.swapaxes(2, 3)
