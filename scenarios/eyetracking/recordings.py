"""Turns a table of gaze into the recordings, in degrees, that the gaze model works on."""

import math

import numpy as np
import pandas as pd

from saccadia.attention.eye.recordings import ARTEFACT, UNKNOWN, GazeRecording
from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.tables import column_key
from saccadia.scenarios.eyetracking.cleaning import positions
from saccadia.scenarios.eyetracking.observers import is_several_eyes, recording_rows
from saccadia.scenarios.eyetracking.units import relative_unit

RATE_LIMITS_HZ = (15, 10_000)
# Further than this from the rest, a position is a tracker's code for a lost sample.
_WILD_DEG = 720
_LABELS = {
    **dict.fromkeys(["fixation", "fix"], Mode.FIXATION.value),
    **dict.fromkeys(["saccade", "sac", "sacc"], Mode.SACCADE.value),
    **dict.fromkeys(["pursuit", "smoothpursuit", "sp"], Mode.PURSUIT.value),
    **dict.fromkeys(["pso", "blink", "noise"], ARTEFACT),
    **dict.fromkeys(["", "undefined", "unknown", "unclassified", "other", "na", "nan"], UNKNOWN),
}


def to_recordings(
    gaze: pd.DataFrame, px_per_deg: float | None, source: str, labels: bool = False
) -> list[tuple[Array, GazeRecording]]:
    """Return each recording in `gaze`, after the numbers of its rows.

    Args:
        gaze: Columns as from `read_gaze` or `clean_table`.
        px_per_deg: The scale of `x` and `y`. Without it, or them, the tracker's angles are used.
        source: Names the table in refusals.
        labels: Whether to take the `label` column, if there is one.
    """
    recorded = recording_rows(gaze)
    if not recorded:
        raise InputError(f"{source}: no sample has a time")
    t, position = gaze["t"].to_numpy(), _degrees(gaze, recorded, px_per_deg, source)
    whole = GazeRecording(t, position, np.full(len(t), UNKNOWN, np.int8))
    if labels and "label" in gaze:
        whole = whole._replace(labels=_label_codes(gaze["label"], source))
    tracks = [whole.part(rows) for rows in recorded]
    _check_rates(tracks, source)
    if not gaze.attrs.get("eyes_alternate") and any(map(is_several_eyes, tracks)):
        raise InputError(
            f"{source}: gaze leaps to and fro from row to row, as if several observers or eyes"
            " were interleaved: tell them apart in a column named `observer`"
        )
    return list(zip(recorded, tracks, strict=True))


def _degrees(
    gaze: pd.DataFrame, recorded: list[Array], px_per_deg: float | None, source: str
) -> Array:
    if px_per_deg is not None and not 0.01 <= px_per_deg <= 100_000:
        raise InputError(f"pixels per degree must be from 0.01 to 100,000, not {px_per_deg:g}")
    has_pixels = "x" in gaze and gaze["x"].notna().any()
    if "x_deg" in gaze and not (px_per_deg and has_pixels):
        position = positions(gaze, ("x_deg", "y_deg"))
    elif px_per_deg is None:
        raise InputError(f"{source}: positions are in pixels: give --px-per-deg")
    else:
        position = positions(gaze)
        if unit := relative_unit(position[np.concatenate(recorded)], px_per_deg):
            raise InputError(
                f"{source}: x and y lie {unit}, which at --px-per-deg {px_per_deg:g} is too little"
                " for a screen: give them in its pixels, or in degrees with --px-per-deg 1"
            )
        position.real /= px_per_deg
        position.imag /= px_per_deg
    seen = np.isfinite(position)
    if seen.any():
        middle = complex(np.median(position.real[seen]), np.median(position.imag[seen]))
        seen &= np.abs(position - middle) < _WILD_DEG
    position[~seen] = np.nan
    return position


def _label_codes(column: pd.Series, source: str) -> Array:
    codes, names = pd.factorize(column, use_na_sentinel=False)
    for name in names:
        if column_key(str(name)) not in _LABELS:
            raise InputError(
                f"{source}: unknown label {name!r:.40}: use fixation, saccade, pursuit, pso, blink,"
                " noise or undefined, or pass --no-labels"
            )
    labels: Array = np.array([_LABELS[column_key(str(name))] for name in names], np.int8)[codes]
    return labels


def _check_rates(tracks: list[GazeRecording], source: str) -> None:
    """Refuse times that are not seconds. A scrap beside longer recordings is let through."""
    longest = max(len(track.t) for track in tracks)
    if longest == len(tracks) == 1:
        return
    low, high = RATE_LIMITS_HZ
    for rate in (1 / track.interval() for track in tracks if len(track.t) >= min(longest, 100)):
        if math.isnan(rate):
            raise InputError(f"{source}: time never advances; a spreadsheet may have rounded it")
        if not low * 0.99 <= rate <= high * 1.01:
            raise InputError(
                f"{source}: the times give {rate:.3g} samples a second, outside {low} to {high:,}:"
                " `t` must be seconds, or be named t_ms, t_us or t_ns"
            )
