"""Fit the viewer's fusion on human gaze, and score it on scenes that were left out of the fit.

    python -m benchmarks.viewing.fusion ../shared/data/hevc_xu ../shared/data/sfu [--write]

With --write, the weights fitted on all the clips replace the shipped ones.
"""

import argparse
import json
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from saccadia.attention.viewer.fusion import SHIPPED_FUSION, Example, fit_weights
from saccadia.attention.viewer.predictor import Predictor
from saccadia.scenarios.viewing.clips import find_clips
from saccadia.scenarios.viewing.gaze_metrics import gaze_shares
from saccadia.scenarios.viewing.predict import watch
from saccadia.scenarios.viewing.score import START_S, score_clip, summarise

FOLDS = 5
EXAMPLE_EVERY_S = 0.3
SCENES = {
    "interview": ("Female", "Lee", "Male", "Yan"),
    "conference": ("FourPeople", "Johnny", "KristenAndSara", "Vidyo1", "Vidyo3", "Vidyo4"),
    "basketball": ("BasketballDrill", "BasketballDrive", "BasketballPass"),
}
"""Clips that share a room or people, and so a fold."""
CREDIT = (
    "Fitted on the gaze of Xu, Jiang, Sun, Ye and Wang (IEEE Trans. Image Processing 26(1), 2017)"
    " and of Hadizadeh, Enriquez and Bajić (IEEE Trans. Image Processing 21(2), 2012)."
)


def example(clip):
    """Return the cues and the gaze of a few frames a second."""
    predictor = Predictor(*clip.video.display_size)
    cues, shares, due = [], [], START_S
    for frame in clip.video.frames(predictor.picture_size, rough=True):
        shape = predictor.update(frame.image, frame.time).saliency.shape
        gaze, _ = clip.gaze_at(frame.time)
        if frame.time >= due and len(gaze):
            due = frame.time + EXAMPLE_EVERY_S
            cues.append(predictor.attention.map.cues.reshape(-1, np.prod(shape)))
            shares.append(gaze_shares(gaze, shape))
    return Example(np.array(cues), np.array(shares, np.float32))


def held_out_weights(examples):
    """Return for each clip the weights fitted on the other folds."""
    scene_of = {name: scene for scene, names in SCENES.items() for name in names}
    scenes = [scene_of.get(clip.name, clip.name) for clip in examples]
    folds = dict(zip(examples, np.unique(scenes, return_inverse=True)[1] % FOLDS, strict=True))
    fitted = {
        fold: fit_weights([examples[clip] for clip in examples if folds[clip] != fold])
        for fold in set(folds.values())
    }
    return {clip: fitted[fold] for clip, fold in folds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path, help="clips with gaze files")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)

    sets = {folder.name: find_clips(folder) for folder in arguments.folders}
    examples = {clip: example(clip) for clips in sets.values() for clip in clips}
    if arguments.write:
        fusion = {"credit": CREDIT, "weights": fit_weights(list(examples.values()))}
        SHIPPED_FUSION.write_text(json.dumps(fusion, indent=2) + "\n")
    weights = held_out_weights(examples)
    for name, clips in sets.items():
        scores = (
            score_clip(clip, watch(clip.video, settings={"weights": weights[clip]}), clips)
            for clip in clips
        )
        table = pd.DataFrame([score.row for score in scores]).set_index("clip")
        table.loc["(mean)"] = summarise(table)
        print(f"\n{name}, cross-validated\n{table.drop(columns='frames').round(3).to_string()}")


if __name__ == "__main__":
    main()
