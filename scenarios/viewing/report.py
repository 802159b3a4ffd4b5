"""The page that `saccadia score` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd

from saccadia.attention.saliency.maps import unit_range
from saccadia.attention.viewer.predictor import Prediction
from saccadia.hal.support.arrays import Image
from saccadia.robot.live.overlay import Overlay
from saccadia.robot.live.theme import INK
from saccadia.scenarios.reporting.page import Page
from saccadia.scenarios.viewing.clips import Clip

_MOST_PICTURES = 40
_MOST_DOTS = 200
_PICTURE_SIDE = 540
_HEADINGS = {
    "nss": "NSS",
    "auc": "AUC",
    "shuffled_auc": "Shuffled AUC",
    "hits": "Hits",
    "human_hits": "Hits between people",
    "squared_error": "Squared error",
    "saccades_per_s": "Saccades a second",
    "median_fixation_s": "Median fixation (s)",
    "pursuit_share": "Share of pursuit",
    "off_picture": "Gaze off the picture",
}


class Sample(NamedTuple):
    """One frame's prediction, to be shown."""

    clip: Clip
    prediction: Prediction

    def draw(self) -> Image:
        """Return the frame with its map, its predicted gaze, and people's gaze as dots."""
        video, seen = self.clip.video, self.prediction
        width, height = video.display_size
        scale = _PICTURE_SIDE / max(width, height)
        size = max(2, round(width * scale)), max(2, round(height * scale))
        image = next(frame.image for frame in video.frames(size) if frame.time >= seen.time)
        place = np.nan_to_num(self.clip.place_of(seen.x, seen.y), nan=-1)
        heat = cv2.convertScaleAbs(unit_range(seen.saliency), alpha=255)
        picture = Overlay(seen.mode, place, np.empty((0, 2)), heat).draw(image, size)
        for dot in (self.clip.gaze_at(seen.time)[0][:_MOST_DOTS] * size).astype(int).tolist():
            cv2.circle(picture, dot, 4, (0, 0, 0), -1, cv2.LINE_AA)
            cv2.circle(picture, dot, 3, (255, 235, 60), -1, cv2.LINE_AA)
        return picture


def write_report(
    path: Path,
    plot: Path,
    title: str,
    table: pd.DataFrame,
    means: Mapping[str, float],
    samples: Sequence[Sample],
) -> None:
    """Write the page to `path`, and its plot of the scores by clip to `plot`."""
    page = Page("Scores against human gaze", title)
    known = {name: heading for name, heading in _HEADINGS.items() if table[name].notna().any()}
    page.tiles({heading: means[name] for name, heading in known.items()})
    page.text(
        "Each score is averaged by clip, then over clips. A hit is a predicted gaze within a tenth"
        " of the frame's width of an observer's; errors are in frame widths. The peak path takes"
        " the map's highest cell, and the random path any of its ten highest maxima."
        + ("" if "shuffled_auc" in known else " Shuffled AUC needs at least two clips.")
    )
    height = min(1.6 + 0.22 * len(table), 30)
    with page.plot("Scores by clip.", wide=True, height=height, copy_to=plot) as figure:
        nss, auc, hits, error = figure.subplots(1, 4, sharey=True)
        nss.barh(range(len(table)), table["nss"], tick_label=table["clip"].str[:30])
        nss.set_title("NSS", pad=28)
        nss.set_ylim(len(table) - 0.4, -0.6)
        panels = (
            (auc, "AUC", {"auc": "plain", "shuffled_auc": "shuffled"}),
            (hits, "Hits", _paths("hits") | {"human_hits": "people"}),
            (error, "Squared error", _paths("squared_error")),
        )
        for axes, name, series in panels:
            for (column, label), marker in zip(series.items(), "os^|", strict=False):
                colour = INK if column == "human_hits" else None
                axes.plot(table[column], range(len(table)), marker, label=label, color=colour, ms=5)
            axes.set_title(name, pad=28)
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, fontsize=7, borderpad=0)
    page.table(["Clip", *known.values()], table[["clip", *known]].itertuples(index=False))
    page.heading("One frame of each clip")
    page.text("The map is pink, the predicted gaze is the ring, and people's gaze is yellow.")
    for sample in samples[:_MOST_PICTURES]:
        page.picture(sample.draw(), f"{sample.clip.name} at {sample.prediction.time:.1f} s")
    page.write(path)


def _paths(score: str) -> dict[str, str]:
    return {score: "scan-path", f"peak_{score}": "peak", f"random_{score}": "random"}
