import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import multivariate_normal

from saccadia.attention.dynamics import PAPER_DYNAMICS, load_dynamics
from saccadia.attention.gaze.imm import GazeImm, transition
from saccadia.attention.modes import Mode

H = np.eye(7)[[0, 1, 6]]
NOISE = np.array([1e-4, 1e-4, 1e-2])


def textbook_step(states, covariances, mu, step, measurements):
    """One cycle of Blom and Bar-Shalom's IMM with linear Kalman filters, written out plainly."""
    results = []
    for j, z in enumerate(measurements):
        prior = sum(step.kernel[i, j] * mu[i] for i in range(3))
        mixing = [step.kernel[i, j] * mu[i] / prior for i in range(3)]
        x = sum(w * state for w, state in zip(mixing, states, strict=True))
        P = sum(
            w * (covariance + np.outer(state - x, state - x))
            for w, state, covariance in zip(mixing, states, covariances, strict=True)
        )
        F = step.matrices[j]
        x, P = F @ x, F @ P @ F.T + step.noise[j]
        S = H @ P @ H.T + np.diag(NOISE)
        K = P @ H.T @ np.linalg.inv(S)
        weight = prior * multivariate_normal(H @ x, S).pdf(z)
        results.append((x + K @ (z - H @ x), (np.eye(7) - K @ H) @ P, weight))
    states, covariances, weights = zip(*results, strict=True)
    return states, covariances, np.array(weights) / sum(weights)


def test_it_agrees_with_the_textbook_on_a_linear_case():
    rng, step, imm = np.random.default_rng(0), transition(PAPER_DYNAMICS, 1 / 30), GazeImm()
    states, covariances, mu = [np.zeros(7)] * 3, [np.eye(7) * 0.01] * 3, np.full(3, 1 / 3)
    imm.restart(states[0], np.full(7, 0.1), mu)
    for frame in range(25):
        own = np.array([0.005 * frame, 0, 0.5]) + rng.normal(0, 0.005, (3, 3))
        imm.advance(step)
        densities = imm.score(lambda x: x @ H.T, NOISE, own)
        imm.conclude(densities.diagonal(), [0, 1, 2], own)
        states, covariances, mu = textbook_step(states, covariances, mu, step, own)
        assert imm.mu == approx(mu, abs=1e-7)
        assert imm.x == approx(mu @ np.array(states), abs=1e-6)


def test_a_jump_of_250_pixels_is_a_saccade():
    step, imm, focal_px = transition(load_dynamics(), 1 / 30), GazeImm(), 277
    imm.restart(np.zeros(7), np.full(7, 0.01), np.full(3, 1 / 3))
    for pixels, mode in [*[(0, None)] * 9, (0, Mode.FIXATION), (250, Mode.SACCADE)]:
        measurement = np.array([[pixels / focal_px, 0, 0]])
        imm.advance(step)
        imm.conclude(imm.score(lambda x: x @ H.T, NOISE, measurement)[:, 0], [0] * 3, measurement)
        assert mode is None or imm.mu[mode] > 0.6
    assert imm.mu[Mode.SACCADE] == approx(1)


@pytest.mark.parametrize("dt", [0.004, 0.0333, 1.0])
def test_the_saccade_model_is_singers(dt):
    alpha = 1 / PAPER_DYNAMICS.saccade_time_s
    decay = math.exp(-alpha * dt)
    step = transition(PAPER_DYNAMICS, dt)
    eq_9 = [
        [1, dt, (alpha * dt - 1 + decay) / alpha**2],
        [0, 1, (1 - decay) / alpha],
        [0, 0, decay],
    ]
    assert step.matrices[Mode.SACCADE, :6:2, :6:2] == approx(np.array(eq_9), abs=1e-9)
    variance = math.radians(PAPER_DYNAMICS.saccade_acceleration_deg_s2) ** 2
    assert step.noise[Mode.SACCADE, 4, 4] == approx(variance * (1 - decay**2))
