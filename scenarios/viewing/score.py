"""Scoring of maps and scan-paths against human gaze, clip by clip."""

import itertools
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from saccadia.attention.gaze.paper import MAXIMA
from saccadia.attention.saliency.maxima import local_maxima
from saccadia.attention.viewer.predictor import Prediction
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import write_atomically
from saccadia.scenarios.reporting.output import claimed_folder, progress_bar, write_table
from saccadia.scenarios.viewing import gaze_metrics as metrics
from saccadia.scenarios.viewing.clips import Clip, find_clips
from saccadia.scenarios.viewing.external_maps import find_maps, read_predictions
from saccadia.scenarios.viewing.predict import watch
from saccadia.scenarios.viewing.report import Sample, write_report

START_S = 0.5
"""Before this, people are still where the last clip or a cross left them."""

_SAMPLE_S = 2.0
_FRAME_COLUMNS = (
    *metrics.MapScores._fields,
    *("hits", "squared_error", "peak_hits", "peak_squared_error"),
    *("random_hits", "random_squared_error", "human_hits"),
)
COLUMNS = ("clip", "frames", *_FRAME_COLUMNS, *metrics.ScanpathStatistics._fields, "off_picture")
_FILES = ("scores.csv", "summary.json", "scores.png", "report.html")


class ClipScore(NamedTuple):
    """One row of the table, and a frame to show beside it."""

    row: dict[str, Any]
    sample: Sample


def score(
    source: str | Path,
    out: str | Path | None = None,
    *,
    gaze: str | Path | None = None,
    maps: str | Path | None = None,
    overwrite: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Score predictions against human gaze.

    Args:
        source: A video, or a folder of them, each with a gaze file of its name beside it.
        out: A folder for scores.csv, summary.json, scores.png and report.html.
        gaze: The gaze file of one video, if it has another name.
        maps: Maps made elsewhere, to be scored in place of ours.
        overwrite: Whether earlier results in `out` may be replaced.
        **options: Those of `Predictor`: preset, saliency, cue, model, fov_deg and settings.

    Returns:
        The rows of scores.csv, one a clip.
    """
    if maps is not None and options:
        raise InputError(f"maps made elsewhere are scored as they are: drop {', '.join(options)}")
    clips = find_clips(source, gaze)
    streams = _streams(clips, maps, options)
    inputs = [options.get("model"), *(clip.gaze_path for clip in clips)]
    scores: list[ClipScore] = []
    with nullcontext() if out is None else claimed_folder(out, _FILES, overwrite, inputs) as folder:
        try:
            shown = progress_bar("Scoring", clips, unit="clip")
            for clip, stream in zip(shown, streams, strict=True):
                scores.append(score_clip(clip, stream, clips))
        finally:
            table = pd.DataFrame([score.row for score in scores], columns=COLUMNS)
            if folder is not None and scores:
                _write(folder, str(source), table, [score.sample for score in scores])
    return table


def score_clip(clip: Clip, predictions: Iterable[Prediction], clips: Sequence[Clip]) -> ClipScore:
    """Score one clip's predictions, drawing the shuffled AUC's negatives from the other `clips`."""

    @cache
    def elsewhere(shape: tuple[int, ...]) -> Array:
        others = (metrics.gaze_shares(other.places, shape) for other in clips if other is not clip)
        return sum(others, np.zeros(math.prod(shape)))

    rows, times, modes, sample = [], [], [], None
    for prediction in predictions:
        if math.isfinite(prediction.x):
            times.append(prediction.time)
            modes.append(prediction.mode)
        gaze, observers = clip.gaze_at(prediction.time)
        if prediction.time < START_S or not len(gaze):
            continue
        saliency = prediction.saliency
        shares = metrics.gaze_shares(gaze, saliency.shape)
        place = clip.place_of(prediction.x, prediction.y)
        paths = place[None], metrics.peak_place(saliency)[None], maxima_places(saliency)
        one_each = gaze[np.unique(observers, return_index=True)[1]]
        rows.append(
            (
                *metrics.score_map(saliency, shares, elsewhere(saliency.shape)),
                *(
                    value
                    for path in paths
                    for value in metrics.score_places(path, gaze, clip.aspect)
                ),
                metrics.hits_between(one_each, clip.aspect),
            )
        )
        if sample is None or prediction.time <= _SAMPLE_S:
            sample = Sample(clip, prediction)
    if sample is None:
        raise InputError(f"{clip.video.path}: no frame from {START_S} s on has gaze to score")
    means = pd.DataFrame(rows, columns=_FRAME_COLUMNS).mean().to_dict()
    rhythm = metrics.rhythm(np.array(times), np.array(modes))._asdict()
    row = {"clip": clip.name, "frames": len(rows), **means, **rhythm}
    return ClipScore(row | {"off_picture": clip.off_picture}, sample)


def maxima_places(saliency: Array) -> Array:
    """Return the places of the paper's ten highest local maxima, or the centre if there is none."""
    cells, _ = local_maxima(saliency - saliency.min(), MAXIMA)
    return (cells + 0.5) / saliency.shape[::-1] if len(cells) else np.full((1, 2), 0.5)


def summarise(table: pd.DataFrame) -> dict[str, float]:
    """Return each score's mean over the clips."""
    means: dict[str, float] = table[list(COLUMNS[2:])].astype(float).mean().to_dict()
    return means


def _streams(
    clips: Sequence[Clip], maps: str | Path | None, options: dict[str, Any]
) -> Iterable[Iterator[Prediction]]:
    """Return each clip's predictions, having refused bad options before anything is written."""
    if maps is None:
        later = (watch(clip.video, **options) for clip in clips[1:])
        return itertools.chain([watch(clips[0].video, **options)], later)
    found = [find_maps(Path(maps), clip.video, is_only_clip=len(clips) == 1) for clip in clips]
    return [read_predictions(path, clip.video) for path, clip in zip(found, clips, strict=True)]


def _write(folder: Path, title: str, table: pd.DataFrame, samples: Sequence[Sample]) -> None:
    scores, summary, plot, report = (folder / name for name in _FILES)
    write_table(scores, COLUMNS, table.itertuples(index=False))
    means = summarise(table)
    known = {name: None if math.isnan(mean) else round(mean, 6) for name, mean in means.items()}
    write_atomically(summary, json.dumps({"clips": len(table), **known}, indent=2) + "\n")
    write_report(report, plot, title, table, means, samples)
