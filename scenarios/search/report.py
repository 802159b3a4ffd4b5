"""The figures of a search: mosaic, zones, depth sectors, utility and the numbered tour."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from saccadia.attention.search.fixations import GazePath
from saccadia.attention.search.mosaic import Mosaic
from saccadia.attention.search.plan import Plan
from saccadia.attention.search.utility import Analysis, analyse, finish
from saccadia.hal.support.arrays import Array, Image
from saccadia.robot.live.theme import INK, MODE_COLOURS, RULE
from saccadia.robot.policies.policy import Policy
from saccadia.robot.policies.search.searcher import Searcher
from saccadia.scenarios.reporting.output import write_table
from saccadia.scenarios.reporting.page import Page
from saccadia.scenarios.reporting.stale_results import (
    COLUMNS,
    FIXATIONS,
    GAZE,
    MOSAIC,
    write_picture,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAZE_RESULTS = (GAZE, FIXATIONS, MOSAIC)

_NUMBERED = 150
"""Past this many stops the numbers would hide the picture, so later ones are dots."""
_WIDEST_PX = 1600
_UNSEEN = 235


class _Sheet:
    """Draws maps of one scene, all on the same axes."""

    def __init__(
        self, page: Page, extent: tuple[float, float, float, float], labels: tuple[str, str]
    ) -> None:
        self._page = page
        self._extent = extent
        self._labels = labels
        self._shape = abs((extent[3] - extent[2]) / (extent[1] - extent[0]))

    @contextmanager
    def show(
        self, caption: str, values: Array, *, wide: bool = False, **style: Any
    ) -> Iterator["Axes"]:
        wide |= self._shape < 0.45
        height = min(7.0, (10 if wide else 4.4) * self._shape + 0.7)
        with self._page.plot(caption, wide=wide, height=height) as figure:
            axes = figure.subplots()
            axes.imshow(values, extent=self._extent, **style)
            axes.set(xlabel=self._labels[0], ylabel=self._labels[1])
            axes.grid(False)
            axes.autoscale(False)
            yield axes

    def tour(self, caption: str, picture: Image, stops: Array) -> None:
        with self.show(caption, picture, wide=True) as axes:
            axes.plot(*stops.T, color="white", linewidth=1, alpha=0.9, marker=".")
            ring = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": INK}
            for number, (x, y) in enumerate(stops[:_NUMBERED], 1):
                axes.text(x, y, str(number), ha="center", va="center", size=6.5, bbox=ring)

    def maps(self, analysis: Analysis) -> None:
        from matplotlib.colors import PowerNorm

        seen = analysis.scene.seen
        colours = np.random.default_rng(0).integers(70, 250, (256, 3), np.uint8)
        for caption, regions in (
            ("Zones: k-means on colour, gradient and context.", analysis.zones),
            ("Surfaces: areas of known depth between creases and steps.", analysis.surfaces),
        ):
            if regions.any():
                picture = colours[regions % 256] * (regions > 0)[..., None]
                with self.show(caption, _on_paper(picture, seen), interpolation="nearest"):
                    pass
        self._sectors(analysis)
        utility = np.ma.masked_array(analysis.utility / analysis.utility[seen].mean(), ~seen)
        caption = "Expected utility, as a multiple of the scene's mean."
        with self.show(caption, utility, cmap="inferno", norm=PowerNorm(0.5, vmin=0)) as axes:
            axes.figure.colorbar(axes.images[0], shrink=0.8)

    def _sectors(self, analysis: Analysis) -> None:
        from matplotlib import colormaps

        labels, depths = analysis.sectors
        if not len(depths):
            self._page.text("No depth was used: the plan rests on colour, gradient and context.")
            return
        shades = colormaps["viridis_r"].resampled(len(depths)).with_extremes(over=RULE)
        with self.show(
            "Depth sectors, each with its mean depth. Grey has no depth.",
            np.ma.masked_array(labels, ~analysis.scene.seen),
            cmap=shades,
            vmin=-0.5,
            vmax=len(depths) - 0.5,
            interpolation="nearest",
        ) as axes:
            bar = axes.figure.colorbar(axes.images[0], shrink=0.8)
            bar.set_ticks(range(len(depths)), labels=[f"{depth:.3g} m" for depth in depths])


def add_picture_figures(page: Page, image: Image, plan: Plan) -> None:
    """Add the tour of one picture, and the maps behind it."""
    height, width = image.shape[:2]
    sheet = _Sheet(page, (-0.5, width - 0.5, height - 0.5, -0.5), ("x (px)", "y (px)"))
    if (scale := _WIDEST_PX / max(width, height)) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    stops = np.array([(gate.x, gate.y) for gate in plan.gates])
    sheet.tour("The tour, numbered in visiting order from the picture's centre.", image, stops)
    sheet.maps(plan.analysis)


def add_mosaic_figures(
    page: Page, mosaic: Mosaic, analysis: Analysis, gaze: GazePath, tour: Array, caption: str
) -> None:
    """Add a mosaic with the gaze upon it, a `tour` of (n, 2) directions, and the maps."""
    half = mosaic.cell / 2
    left, right, bottom, top = np.degrees(
        [
            mosaic.pans[0] + half,
            mosaic.pans[-1] - half,
            mosaic.tilts[-1] - half,
            mosaic.tilts[0] + half,
        ]
    )
    sheet = _Sheet(page, (left, right, bottom, top), ("pan (°)", "tilt (°)"))
    picture = _on_paper(mosaic.colour, mosaic.seen)
    about = "The mosaic, with each frame's gaze gate. Rings are fixations, larger when longer."
    with sheet.show(about, picture, wide=True) as axes:
        fixation, shift = MODE_COLOURS[:2]
        shifts = np.degrees(gaze.directions[~gaze.fixating])
        axes.scatter(shifts[:, 0], shifts[:, 1], s=3, color=shift, linewidths=0)
        places = np.degrees([f.direction for f in gaze.fixations]).reshape(-1, 2)
        sizes = [200 * min(f.duration_s, 2) for f in gaze.fixations]
        axes.scatter(
            places[:, 0], places[:, 1], s=sizes, facecolors=fixation + "70", edgecolors="white"
        )
    sheet.tour(caption, picture, np.degrees(tour).reshape(-1, 2))
    sheet.maps(analysis)


def add_search_figures(page: Page, policy: Policy) -> None:
    """Add a run's search, if `policy` made one."""
    if isinstance(policy, Searcher) and (mosaic := policy.explorer.mosaic).seen.any():
        page.heading("The search")
        analysis = finish(analyse(mosaic.scene(), policy.settings))
        caption = "The gates, numbered in the order of their visits."
        add_mosaic_figures(page, mosaic, analysis, policy.gaze(), np.array(policy.tour), caption)


def write_search_results(folder: Path, policy: Policy) -> None:
    """Write a run's `GAZE_RESULTS`, if `policy` made a search."""
    if isinstance(policy, Searcher) and policy.explorer.mosaic.seen.any():
        write_gaze(folder, policy.explorer.mosaic, policy.gaze())


def write_gaze(folder: Path, mosaic: Mosaic, gaze: GazePath) -> None:
    """Write gaze.csv, fixations.csv, and the mosaic.png that their x and y refer to."""
    modes = np.where(gaze.fixating, "fixation", "saccade").tolist()
    numbers = np.column_stack(
        [
            gaze.times,
            mosaic.pixels(gaze.directions),
            np.degrees(gaze.directions),
            gaze.points,
            np.degrees(gaze.speeds),
        ]
    )
    write_table(
        folder / GAZE,
        COLUMNS[GAZE],
        ((*row, mode) for row, mode in zip(numbers, modes, strict=True)),
    )
    write_table(
        folder / FIXATIONS,
        COLUMNS[FIXATIONS],
        (
            (start, duration, *mosaic.pixels(np.array(direction)), *direction.degrees(), distance)
            for start, duration, direction, distance in gaze.fixations
        ),
    )
    write_picture(folder / MOSAIC, mosaic.colour)


def _on_paper(picture: Image, seen: Array) -> Image:
    return np.where(seen[..., None], picture, np.uint8(_UNSEEN))
