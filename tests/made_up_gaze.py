"""Gaze with known modes, for tests that need no recordings."""

import numpy as np
import pandas as pd

PX_PER_DEG = 30


def made_up_gaze(seconds=20, rate=250, noise_deg=0.03, pursuit_deg_s=(4, 15), seed=0):
    """Return fixations and pursuits in any direction, with main-sequence saccades between."""
    rng = np.random.default_rng(seed)
    steps, labels, position = [], [], 0j
    while len(labels) < seconds * 1000:
        heading = np.exp(2j * np.pi * rng.random())
        if pursuit_deg_s and rng.random() < 0.3:
            pause = np.full(rng.integers(400, 1000), heading * rng.uniform(*pursuit_deg_s) / 1000)
        else:
            pause = np.zeros(rng.integers(200, 600))
        position += pause.sum()
        jump = complex(*rng.uniform(-8, 8, 2)) - position
        shape = np.hanning(round(23 + 2.2 * abs(jump)))
        position += jump
        steps += [pause, jump * shape / shape.sum()]
        labels += ["pursuit" if pause.any() else "fixation"] * len(pause) + ["saccade"] * len(shape)
    t = np.arange(round(seconds * rate)) / rate
    ms = (t * 1000).round().astype(int)
    gaze = np.concatenate(steps).cumsum()[ms] + noise_deg * (rng.normal(size=(len(t), 2)) @ [1, 1j])
    x, y = 640 + PX_PER_DEG * gaze.real, 360 + PX_PER_DEG * gaze.imag
    table = pd.DataFrame({"observer": "A", "t": t, "x": x, "y": y, "label": np.array(labels)[ms]})
    return table.round({"t": 5, "x": 2, "y": 2})


def f1_scores(labelled):
    """Return F1 for fixation, saccade and pursuit, of `mode` against `label`."""
    scores = []
    for name in ("fixation", "saccade", "pursuit"):
        true, said = labelled["label"] == name, labelled["mode"] == name
        scores.append(2 * (true & said).sum() / max(1, true.sum() + said.sum()))
    return np.array(scores)
