"""Scores `saccadia label` against experts, always on scenes that the model was not fitted on.

Each of four folds leaves out two GazeCom scenes and a quarter of Lund's stimuli.

    python -m benchmarks.viewing.gaze_labels DATA
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from sklearn.metrics import cohen_kappa_score, f1_score

from saccadia.attention.eye.fitting import fit_model
from saccadia.attention.eye.paper_hmm import fit_paper_hmm
from saccadia.attention.eye.recordings import UNKNOWN, GazeRecording
from saccadia.attention.modes import Mode
from saccadia.scenarios.eyetracking.gaze_model import read_recordings

FOLDS = 4
RATES_HZ = (30, 60, 120, 500, 1000)


def load(data: Path) -> dict[str, list[list[GazeRecording]]]:
    """Return the recordings of each scene, for GazeCom and each of Lund's kinds of stimulus."""
    sets = {"GazeCom": [read_recordings(path, 26.7) for path in sorted(data.glob("gazecom/*.gz"))]}
    stimuli = defaultdict(list)
    for path in sorted(data.glob("lund2013/recordings/*.csv")):
        stimuli[path.stem.split("_", 1)[1]] += read_recordings(path, 31.4)
    for name, tracks in sorted(stimuli.items()):
        kind = {"img": "images", "video": "videos"}.get(name.split("_")[0], "dots")
        sets.setdefault(f"Lund {kind}", []).append(tracks)
    return sets


def resampled(track: GazeRecording, rate: float) -> GazeRecording:
    """Interpolate a track at another rate, with the nearest sample's label."""
    t = np.arange(track.t[0], track.t[-1], 1 / rate)
    nearest = np.interp(t, track.t, np.arange(len(track.t))).round().astype(int)
    return GazeRecording(t, np.interp(t, track.t, track.gaze_deg), track.labels[nearest])


def print_row(name: str, pairs: list[tuple[np.ndarray, np.ndarray]]) -> None:
    """Print each mode's score against the rest: on the three modes' samples, then on all."""
    truth, said = map(np.concatenate, zip(*pairs, strict=True))
    # Scoring each distinct pair once, with its count as weight, is far quicker.
    cells, counts = np.unique((truth + 1) * 8 + said + 1, return_counts=True)
    truth, said = cells // 8 - 1, cells % 8 - 1
    measure, score = ("kappa", cohen_kappa_score) if "Lund" in name else ("F1", f1_score)
    columns = [
        " / ".join(f"{score(truth == m, said == m, sample_weight=weights):.3f}" for m in Mode)
        for weights in (counts * np.isin(truth, list(Mode)), counts)
    ]
    print(f"| {name} | {measure} | {columns[0]} | {columns[1]} |")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    sets = load(data)
    results = defaultdict(list)
    for fold in range(FOLDS):
        training = [
            track
            for scenes in sets.values()
            for number, scene in enumerate(scenes)
            for track in scene
            if number % FOLDS != fold
        ]
        model = fit_model(training)
        left_out = {
            name: [track for scene in scenes[fold::FOLDS] for track in scene]
            for name, scenes in sets.items()
        }
        gazecom = left_out["GazeCom"]
        for rate in RATES_HZ:
            left_out[f"GazeCom at {rate} Hz"] = [resampled(track, rate) for track in gazecom]
        for name, tracks in left_out.items():
            results[name] += [(track.labels, model.label(track)) for track in tracks]
        bare = [track._replace(labels=np.full_like(track.labels, UNKNOWN)) for track in gazecom]
        adapted = fit_model(bare, base=model)
        results["GazeCom, refitted without labels"] += [
            (track.labels, adapted.label(track)) for track in gazecom
        ]
    paper = fit_paper_hmm([track for scene in sets["GazeCom"] for track in scene])
    results["GazeCom at 30 Hz, the paper's HMM"].append((paper.labels, paper.modes))

    print("| Recordings | Measure | Samples of the three modes | All samples |")
    print("|---|---|---|---|")
    for name, pairs in results.items():
        print_row(name, pairs)


if __name__ == "__main__":
    main()
