"""Sorts rows of gaze into recordings, each of one observer."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from saccadia.attention.eye.recordings import GazeRecording, recordings, runs
from saccadia.hal.support.arrays import Array

_ROLES = ("observer", "participant", "subject", "subj")
_LONGEST_TURN_S = 0.07
"""Interleaved observers take turns more briefly than this; no fixation or trial is so short."""
_FEWEST_SAMPLES = 30


def observer_key(keys: Iterable[str]) -> str | None:
    """Return the column key that plainly names the observer, such as `subjectid`, if any does."""
    pattern = rf"({'|'.join(_ROLES)})(id|name|no|nr|num|number|code)?"
    found = filter(None, (re.fullmatch(pattern, key) for key in keys))
    ranked = sorted((bool(match[2]), _ROLES.index(match[1]), match[0]) for match in found)
    return ranked[0][-1] if ranked else None


def recording_rows(gaze: pd.DataFrame) -> list[Array]:
    """Return the row numbers of each recording, in time order. `observer` is optional."""
    t = gaze["t"].to_numpy()
    rows = np.flatnonzero(np.isfinite(t))
    groups = [rows]
    if "observer" in gaze:
        observers = pd.factorize(gaze["observer"])[0][rows]
        order = np.argsort(observers, kind="stable")
        groups = np.split(rows[order], np.flatnonzero(np.diff(observers[order])) + 1)
    return [group[rows] for group in groups if len(group) for rows in recordings(t[group])]


def may_be_interleaved(position: Array, recorded: list[Array]) -> bool:
    """Tell whether gaze moves little further in four rows than in one, as one eye's seldom does.

    One eye goes at least twice as far, unless it never leaves one fixation.

    Args:
        position: Each row's x + iy, NaN where lost.
        recorded: The result of `recording_rows`.
    """
    near = far = 0.0
    for rows in recorded:
        path = position[rows]
        path = path[np.isfinite(path)]
        near += np.sum(abs(np.diff(path)) ** 2)
        far += np.sum(abs(path[4:] - path[:-4]) ** 2)
    return far < 1.8**2 * near


def interleaving_column(
    t: Array, position: Array, recorded: list[Array], columns: Iterable[Array]
) -> Array | None:
    """Return the column whose values take rapid turns, each with a smooth path of its own."""
    seen = [rows[np.isfinite(position[rows])] for rows in recorded]
    order = np.concatenate(seen)
    recording = np.repeat(np.arange(len(seen)), [len(rows) for rows in seen])
    best, shortest = None, _mean_step(position[order], recording) / 2
    for column in columns:
        codes, names = pd.factorize(column[order], use_na_sentinel=False)
        groups = recording * len(names) + codes
        turns = runs(groups)[0]
        # A group that seldom comes back is an event, or a measurement.
        if len(turns) < 5 * len(pd.unique(groups)):
            continue
        is_rapid = np.quantile(np.diff(t[order][turns]), 0.75) < _LONGEST_TURN_S
        if is_rapid and (step := _mean_step(position[order], groups)) < shortest:
            best, shortest = column, step
    return best


def _mean_step(path: Array, groups: Array) -> float:
    order = np.argsort(groups, kind="stable")
    steps = abs(np.diff(path[order]))[np.diff(groups[order]) == 0]
    return float(steps.sum() / max(1, len(steps)))


def is_several_eyes(track: GazeRecording) -> bool:
    """Tell whether a recording is in two places at once, or goes round a few places in turn."""
    seen = np.isfinite(track.gaze_deg)
    t, path = track.t[seen], track.gaze_deg[seen]
    if len(path) < _FEWEST_SAMPLES:
        return False
    steps = abs(np.diff(path))
    # No eye turns at 1000°/s, and no tracker's noise is 2°.
    if np.mean((steps > 2) & (steps > 1000 * np.diff(t))) > 0.2:
        return True
    usual = np.median(steps)
    return bool(usual > 1) and any(
        np.median(abs(path[lag:] - path[:-lag])) < usual / 3 for lag in range(2, 9)
    )
