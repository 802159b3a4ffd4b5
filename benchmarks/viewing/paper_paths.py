"""For paper_figures.py: the maps and scan-paths of one clip, measured against people's gaze."""

import itertools
import time
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from saccadia.attention.modes import Mode
from saccadia.attention.saliency.itti import itti_koch
from saccadia.attention.saliency.maps import unit_range
from saccadia.attention.viewer.predictor import Prediction, Predictor
from saccadia.scenarios.viewing import gaze_metrics as metrics
from saccadia.scenarios.viewing.score import START_S, maxima_places, score_clip

CENTRE, PEOPLE = "centre", "people"
PATHS = ("paper", "viewer", CENTRE)
WINDOW_PX, WINDOW_FRAME_PX = 10, 320
"""The paper does not say how large its frames were, so they are taken as 320 pixels wide."""
STILL_AT_S = 3.0


class Study(NamedTuple):
    """What one clip showed."""

    clip: object
    scores: dict
    """By (model, measure)."""
    predictions: dict
    """Each model's, for the frames that have gaze."""
    maxima: dict
    """Each model's rows of a maximum's height and the share of observers near it."""
    still: tuple
    """A frame, its conspicuity of direction and speed, and its static saliency."""


def study(clip, clips, weights, seconds):
    """Watch the start of a clip with each preset, and with Itti-Koch."""
    size = clip.video.width, clip.video.height
    paper, viewer = (
        Predictor(*size, preset="paper"),
        Predictor(*size, settings={"weights": weights}),
    )
    robot = Predictor(*size, preset="robot")
    middle = ((size[0] - 1) / 2, (size[1] - 1) / 2, Mode.FIXATION, ())
    flat = np.zeros((2, 2), np.float32)
    seen, spent = {name: [] for name in (*PATHS, "static", "robot")}, 0.0
    frames = clip.video.frames(paper.picture_size, rough=True)
    for at, image in itertools.takewhile(lambda frame: frame.time < seconds, frames):
        started = time.process_time()
        seen["paper"].append(paper.update(image, at))
        spent += time.process_time() - started
        seen["viewer"].append(viewer.update(image, at))
        seen["robot"].append(robot.update(image, at))
        seen["static"].append(Prediction(at, np.nan, np.nan, Mode.FIXATION, (), itti_koch(image)))
        seen[CENTRE].append(Prediction(at, *middle, flat))
        if paper.step.motion is not None and at <= STILL_AT_S:
            still = image, paper.step.motion.conspicuity, seen["static"][-1].saliency

    scores, maxima = {("paper", "ms"): 1000 * spent / len(seen["paper"])}, {}
    for name, predictions in seen.items():
        row = score_clip(clip, predictions, clips).row
        scores |= {(name, key): value for key, value in row.items() if key != "clip"}
        seen[name] = [p for p in predictions if p.time >= START_S and len(clip.gaze_at(p.time)[0])]
        maxima[name] = np.vstack([attention_to_maxima(clip, p) for p in seen[name]])
        scores[name, "attended"] = maxima[name][:, 1].mean()
        if name != CENTRE:
            truth, heights, weight = roc_samples(maxima[name])
            scores[name, "roc"] = roc_auc_score(truth, heights, sample_weight=weight)
    for name in PATHS:
        scores[name, "overlap"] = np.mean(overlaps(clip, seen[name]))
    gazes = [clip.gaze_at(p.time)[0] for p in seen[CENTRE]]
    pairs = [overlap(g[:, None], g, clip)[~np.eye(len(g), dtype=bool)] for g in gazes]
    scores[PEOPLE, "overlap"] = np.concatenate(pairs).mean()
    scores[PEOPLE, "hits"] = scores[CENTRE, "human_hits"]
    return Study(clip, scores, seen, maxima, still)


def attention_to_maxima(clip, prediction):
    """Return each local maximum's height, and the share of observers who looked near it."""
    places, heights = maxima_places(prediction.saliency), unit_range(prediction.saliency)
    columns, rows = (places * heights.shape[::-1]).astype(int).T
    lengths = metrics.distances(places[:, None], clip.gaze_at(prediction.time)[0], clip.aspect)
    return np.column_stack((heights[rows, columns], (lengths <= metrics.HIT_RADIUS).mean(axis=1)))


def roc_samples(maxima):
    """Count each maximum as a positive for those who looked at it, and a negative for the rest."""
    heights, attended = maxima.T
    return np.repeat([1, 0], len(maxima)), np.tile(heights, 2), np.r_[attended, 1 - attended]


def overlap(place, gaze, clip):
    """Return how many pixels the windows round two places share."""
    offsets = abs(gaze - place) / (1, clip.aspect) * WINDOW_FRAME_PX
    return (WINDOW_PX - offsets).clip(0).prod(axis=-1)


def overlaps(clip, predictions):
    """Return each frame's overlap, averaged over the observers."""
    return [
        overlap(clip.place_of(p.x, p.y), clip.gaze_at(p.time)[0], clip).mean() for p in predictions
    ]
