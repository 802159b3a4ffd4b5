"""Redraw figures 1 to 6 of Mancas, Pirri and Pizzoli (2011) on public gaze, and judge its claims.

    python -m benchmarks.viewing.paper_figures ../shared/data --out paper

The figures show frames of the data sets, whose terms do not let them be passed on.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from scipy.stats import wilcoxon
from sklearn.metrics import f1_score

from benchmarks.viewing import paper_head, paper_plots
from benchmarks.viewing.fusion import example, held_out_weights
from benchmarks.viewing.paper_paths import CENTRE, PATHS, PEOPLE, study
from saccadia.attention.eye.paper_hmm import fit_paper_hmm
from saccadia.attention.modes import Mode
from saccadia.scenarios.eyetracking.gaze_model import read_recordings
from saccadia.scenarios.reporting.output import claimed_folder, progress_bar, write_table
from saccadia.scenarios.reporting.page import Page
from saccadia.scenarios.viewing.clips import find_clips

GAZECOM_PX_PER_DEG = 26.7
FIGURES = [f"figure-{name}.png" for name in ("1", "2", "3-paths", "3-mixture", "4", "5", "6")]


def compare(claim, better, worse, *, lower=False):
    """Judge a claim by a signed-rank test over clips or seeds, at the 5% level."""
    lead = (worse - better if lower else better - worse).to_numpy()
    p = wilcoxon(lead).pvalue if lead.any() else 1.0
    verdict = "not shown" if p >= 0.05 else "holds" if np.median(lead) > 0 else "fails"
    evidence = (
        f"{better.mean():.3g} against {worse.mean():.3g};"
        f" better in {(lead > 0).sum()} of {len(lead)}, p = {p:.2g}"
    )
    return claim, verdict, evidence


def check(claim, holds, evidence):
    """State a claim that one figure settles."""
    return claim, "holds" if holds else "fails", evidence


def claims(table, hmm, footage, street):
    """Return rows of claim, verdict and evidence."""
    paper, viewer, static = (table[name] for name in ("paper", "viewer", "static"))
    known = np.isin(hmm.labels, list(Mode))
    f1 = f1_score(hmm.labels[known], hmm.modes[known], labels=list(Mode), average=None)
    rate, fixation = paper["saccades_per_s"].mean(), paper["median_fixation_s"].mean()
    rows = [
        compare("Motion beats Itti-Koch: ROC over maxima", paper["roc"], static["roc"]),
        compare("Motion beats Itti-Koch: NSS", paper["nss"], static["nss"]),
        compare(
            "So it does with the robot's noise floor: NSS", table["robot"]["nss"], static["nss"]
        ),
        check(
            "Most maxima go unattended",
            paper["attended"].mean() < 0.5,
            f"a maximum is within the hit radius of {paper['attended'].mean():.0%} of observers",
        ),
    ]
    for name, scores in (("paper", paper), ("viewer", viewer)):
        rivals = {
            "the peak path": scores["peak_squared_error"],
            "a random path": scores["random_squared_error"],
            "resting at the centre": table[CENTRE]["squared_error"],
        }
        rows += [
            compare(
                f"{name}: IMM errs less than {rival}", scores["squared_error"], error, lower=True
            )
            for rival, error in rivals.items()
        ]
    rows += [
        compare(
            "paper: its 10×10 window meets people's more than the centre's does",
            paper["overlap"],
            table[CENTRE]["overlap"],
        ),
        check(
            "paper: it switches modes as often as an eye (1 to 4 saccades a second)",
            1 <= rate <= 4 and 0.15 <= fixation <= 0.5,
            f"{rate:.2f} saccades a second, median fixation {fixation:.2f} s",
        ),
        check(
            "An HMM on speed and acceleration finds the three modes (F1 over 0.5)",
            f1.min() > 0.5,
            "F1 " + ", ".join(f"{f1[mode]:.2f} for {mode.label}" for mode in Mode),
        ),
        check(
            "paper: it runs in real time",
            paper["ms"].mean() < 1000 / 30,
            f"{paper['ms'].mean():.1f} ms of CPU time a frame",
        ),
    ]
    for better, worse in paper_head.PAIRS:
        pair = f"Through the head, {better} beats {worse}"
        errors, on_target = footage["squared_error"], street["time_on_target"]
        rows += [
            compare(f"{pair}: error to people's gaze", errors[better], errors[worse], lower=True),
            compare(f"{pair}: time on target at the bus stop", on_target[better], on_target[worse]),
        ]
    return rows


def show(page, means, caption):
    """Add a table of means to the page, and print it."""
    page.table(["", *means.columns], means.itertuples(), caption)
    print(f"\n{caption}\n{means.round(3).to_string(na_rep='')}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of hevc_xu, sfu and gazecom")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=4, help="of each clip [4]")
    parser.add_argument("--overwrite", action="store_true")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    clips = find_clips(arguments.data / "hevc_xu")
    names = [*FIGURES, "claims.csv", "report.html"]
    with claimed_folder(arguments.out, names, arguments.overwrite) as out:
        redraw(clips, arguments, out)


def redraw(clips, arguments, out):
    fitted_on = progress_bar("Fitting", clips + find_clips(arguments.data / "sfu"), unit="clip")
    weights = held_out_weights({clip: example(clip) for clip in fitted_on})
    studies = {
        clip.name: study(clip, clips, weights[clip], arguments.seconds)
        for clip in progress_bar("Watching", clips, unit="clip")
    }
    table = pd.DataFrame([found.scores for found in studies.values()], index=list(studies))
    table.columns = pd.MultiIndex.from_tuples(table.columns)
    hmm = fit_paper_hmm(read_recordings(arguments.data / "gazecom", GAZECOM_PX_PER_DEG))
    footage = paper_head.on_footage(clips, arguments.seconds)
    street = paper_head.at_bus_stop(arguments.seconds)
    verdicts = claims(table, hmm, footage, street)

    page = Page("The 2011 paper on public gaze", f"The first {arguments.seconds:g} s of hevc_xu")
    page.table(["Claim", "Verdict", "Evidence"], verdicts)
    paper_plots.draw_all(page, [out / name for name in FIGURES], studies, table, hmm)
    page.heading("Means")
    columns = ["roc", "nss", "hits", "peak_hits", "squared_error", "peak_squared_error", "overlap"]
    means = table.mean().unstack().loc[["static", "robot", *PATHS, PEOPLE], columns]
    means.loc[CENTRE, ["nss", "peak_hits", "peak_squared_error"]] = np.nan  # It has no map.
    show(page, means, "With no head.")
    show(page, footage.mean().unstack().T, "Through the head, looking around inside the clips.")
    show(page, street.mean().unstack().T, "Through the head, at the simulated bus stop.")
    page.write(out / "report.html")
    write_table(out / "claims.csv", ["claim", "verdict", "evidence"], verdicts)
    print("", *(f"{verdict:9}  {claim} ({why})" for claim, verdict, why in verdicts), sep="\n")


if __name__ == "__main__":
    main()
