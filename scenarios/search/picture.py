"""`saccadia search`: the plan for an RGB-D picture or a stereo pair, from files to files."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from saccadia.attention.search.plan import Plan, picture_camera, plan_search
from saccadia.attention.search.settings import SearchSettings
from saccadia.hal.cameras.pictures import read_depth, read_rgb
from saccadia.hal.cameras.stereo import Rectifier, disparity, stereo_depth
from saccadia.hal.spec import load_rig
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.reporting.output import locked_folder, write_table
from saccadia.scenarios.reporting.page import Page
from saccadia.scenarios.reporting.stale_results import (
    COLUMNS,
    GATES,
    STEREO_DEPTH,
    TOUR,
    clear_results,
    write_picture,
)
from saccadia.scenarios.search.report import add_picture_figures

_REPORT = "report.html"


def search_picture(
    rgb: str | Path,
    out: str | Path,
    *,
    fov_deg: float,
    depth: str | Path | None = None,
    right: str | Path | None = None,
    baseline_m: float | None = None,
    rig: str | Path | None = None,
    gates: int | None = None,
    settings: SearchSettings | None = None,
    report: bool = True,
    overwrite: bool = False,
    inputs: Iterable[str | Path | None] = (),
) -> Plan:
    """Plan the search of a picture, and write gates.csv, tour.csv and report.html.

    Args:
        rgb: The colour picture; the left one of a pair.
        out: The folder for the results.
        fov_deg: The picture's horizontal view.
        depth: A 16-bit picture of millimetres, aligned with `rgb`.
        right: In place of `depth`, the right picture of a stereo pair. The depth that it
            gives is written as stereo_depth.png.
        baseline_m: The distance between the lenses of a rectified pair.
        rig: In place of `baseline_m`, a rig file whose `camera.stereo` rectifies a raw pair.
        gates: How many gates; by default the stopping rule chooses.
        settings: The model's constants.
        report: Whether to write report.html.
        overwrite: Whether to replace earlier results.
        inputs: Other files that were read for this search, which no result may replace.
    """
    if depth is not None and right is not None:
        raise InputError("give a depth picture or the right picture of a pair, not both")
    if (right is not None) != (baseline_m is not None) + (rig is not None):
        raise InputError("a stereo pair needs --right, and either --baseline in metres or --rig")
    image = read_rgb(rgb)
    metres = None if depth is None else read_depth(depth)
    matched = None
    if right is not None:
        camera, other = picture_camera(image, fov_deg), read_rgb(right)
        if rig is not None:
            if (calibration := load_rig(rig).camera.stereo) is None:
                raise InputError(f"{rig}: has no [camera.stereo] table")
            image, other = Rectifier(calibration, camera)(image, other)
            baseline_m = calibration.baseline_m
        metres = matched = _match(image, other, camera.focal_px, baseline_m or 0.0)
    plan = plan_search(image, metres, fov_deg=fov_deg, gates=gates, settings=settings)

    names = (GATES, TOUR, _REPORT) if right is None else (GATES, TOUR, _REPORT, STEREO_DEPTH)
    with locked_folder(out) as folder:
        clear_results(folder, names, overwrite, (rgb, depth, right, rig, *inputs))
        write_table(folder / GATES, COLUMNS[GATES], plan.gates)
        write_table(folder / TOUR, COLUMNS[TOUR], plan.rotations())
        if matched is not None:
            millimetres = np.rint(matched * 1000 * (matched < 65.5)).astype(np.uint16)
            write_picture(folder / STEREO_DEPTH, millimetres)
        if report:
            _report(Path(rgb).name, image, metres, plan, bool(gates)).write(folder / _REPORT)
    return plan


def _report(name: str, image: Image, metres: Array | None, plan: Plan, as_asked: bool) -> Page:
    page = Page("Search plan", name)
    page.tiles(
        {
            "gates, as asked" if as_asked else "gates, by the stopping rule": len(plan.gates),
            "of the expected utility": f"{plan.share:.0%}",
            "saccades": len(plan.rotations()),
            "of the picture has depth": f"{0 if metres is None else np.mean(metres > 0):.0%}",
        }
    )
    add_picture_figures(page, image, plan)
    rows = [(number, *gate) for number, gate in enumerate(plan.gates, 1)]
    page.table(("gate", *COLUMNS[GATES]), rows, "The gates, in visiting order.")
    return page


def _match(left: Image, right: Image, focal_px: float, baseline_m: float) -> Array:
    if not 0 < baseline_m <= 2:
        raise InputError(f"the baseline must be above 0 and at most 2 metres, not {baseline_m}")
    depth = stereo_depth(left, right, focal_px, baseline_m)
    matched = np.mean(depth > 0)
    # A pair the wrong way round still matches here and there, at depths that mean nothing.
    if matched < 0.5 and np.mean(disparity(right, left) > 0) > 1.5 * matched:
        raise InputError("the pair matches better the other way round: swap left and right")
    if not matched:
        raise InputError("nothing in the pair could be matched: is it one rectified stereo pair?")
    return depth
