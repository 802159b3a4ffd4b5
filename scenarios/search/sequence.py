"""`saccadia gates`: the mosaic, gaze gates and fixations of a head-mounted sequence."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from saccadia.attention.search.fixations import GazePath, gaze_path, sight, turning_speeds
from saccadia.attention.search.gates import RemainingUtility, choose_gates
from saccadia.attention.search.mosaic import Mosaic
from saccadia.attention.search.plan import in_metres, picture_camera
from saccadia.attention.search.settings import SearchSettings
from saccadia.attention.search.tour import short_tour
from saccadia.attention.search.utility import analyse, finish
from saccadia.hal.cameras.pictures import read_depth, read_rgb
from saccadia.hal.geometry import Pinhole, Pose, separation
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.tables import Table, column_key
from saccadia.scenarios.reporting.output import locked_folder, progress_bar
from saccadia.scenarios.reporting.page import Page
from saccadia.scenarios.reporting.stale_results import check_results, clear_results
from saccadia.scenarios.search.report import GAZE_RESULTS, add_mosaic_figures, write_gaze

_RESULTS = (*GAZE_RESULTS, "report.html")
_REQUIRED = ("t", "pan_deg", "tilt_deg")
_EYE = ("eye_pan_deg", "eye_tilt_deg")
_PLACE = ("x_m", "y_m", "z_m")


@dataclass(frozen=True)
class Sequence:
    """The n frames of a head-mounted camera, with angles in radians."""

    times: Array
    images: list[Path]
    depths: list[Path | None]
    poses: Array
    """(n, 2) pan and tilt of the head."""
    eyes: Array
    """(n, 2) pan and tilt of the eye in the head."""
    places: Array
    """(n, 3) position of the head in metres."""


def read_sequence(path: str | Path) -> Sequence:
    """Read a sequence's table. Its pictures are named relative to it."""
    path = Path(path)
    needed = {"image", *map(column_key, _REQUIRED)}
    table = Table(path, needed.issubset, "the columns t, image, pan_deg and tilt_deg")
    numbers = [name for name in _REQUIRED + _EYE + _PLACE if column_key(name) in table.keys]
    texts = [name for name in ("image", "depth") if name in table.keys]
    columns = table.read([column_key(name) for name in numbers], texts)
    for name in _REQUIRED:
        if not (finite := np.isfinite(columns[column_key(name)])).all():
            raise InputError(f"{path}: row {finite.argmin() + 1} of the data has no {name}")
    times = columns["t"]
    if not (rising := np.diff(times) > 0).all():
        raise InputError(f"{path}: t must rise, but does not after {times[rising.argmin()]}")
    if (columns["image"] == "").any():
        raise InputError(f"{path}: no image at t = {times[(columns['image'] == '').argmax()]}")

    def bridged(*names: str) -> Array:
        """Return columns side by side, with lost samples interpolated and absent columns 0."""
        values = np.zeros((len(times), len(names)))
        for index, name in enumerate(names):
            column = columns.get(column_key(name), values[:, index])
            if (known := np.isfinite(column)).any():
                values[:, index] = np.interp(times, times[known], column[known])
        return values

    poses, eyes = bridged("pan_deg", "tilt_deg"), bridged(*_EYE)
    if max(np.abs(poses[:, 1]).max(), np.abs(eyes).max()) >= 90:
        raise InputError(f"{path}: tilt_deg and the eye's angles must lie between -90 and 90")
    poses[:, 0] = (poses[:, 0] + 180) % 360 - 180
    depths = columns.get("depth", [""] * len(times))
    return Sequence(
        times,
        [path.parent / name for name in columns["image"]],
        [path.parent / name if name else None for name in depths],
        np.radians(poses),
        np.radians(eyes),
        bridged(*_PLACE),
    )


def find_gates(
    sequence: str | Path,
    out: str | Path,
    *,
    fov_deg: float,
    eye_offset_px: float = 15.0,
    settings: SearchSettings | None = None,
    overwrite: bool = False,
    progress: bool = False,
    inputs: Iterable[str | Path | None] = (),
) -> GazePath:
    """Find a sequence's gaze gates; write gaze.csv, fixations.csv, mosaic.png and report.html.

    Args:
        sequence: The CSV file that lists the frames.
        out: The folder for the results.
        fov_deg: The camera's horizontal view.
        eye_offset_px: How far below the picture's centre the eyes look when straight ahead.
        settings: The model's constants.
        overwrite: Whether to replace earlier results.
        progress: Whether to show a progress bar.
        inputs: Other files that were read for this search, which no result may replace.
    """
    settings = settings or SearchSettings()
    frames = read_sequence(sequence)
    camera = picture_camera(read_rgb(frames.images[0]), fov_deg)
    if not abs(eye_offset_px) < camera.height / 2:
        raise InputError(f"an eye offset of {eye_offset_px} px is outside the picture")
    inputs = (sequence, *frames.images, *frames.depths, *inputs)
    with locked_folder(out) as folder:
        check_results(folder, _RESULTS, overwrite, inputs)
        mosaic, gaze = _watch(frames, camera, eye_offset_px, settings, progress)
        clear_results(folder, _RESULTS, overwrite, inputs)
        write_gaze(folder, mosaic, gaze)
        page = _report(Path(sequence).name, Pose(*frames.poses[0]), mosaic, gaze, settings)
        page.write(folder / "report.html")
    return gaze


def _report(
    name: str, start: Pose, mosaic: Mosaic, gaze: GazePath, settings: SearchSettings
) -> Page:
    analysis = finish(analyse(mosaic.scene(), settings))
    remaining = RemainingUtility(analysis, settings.fovea)
    gains = [remaining.gain[mosaic.cell_at(fixation.direction)] for fixation in gaze.fixations]
    attraction = np.mean(gains) / remaining.gain[mosaic.seen].mean() if gains else None
    gates = choose_gates(remaining, settings.share)
    stops = mosaic.directions(np.array([(gate.row, gate.column) for gate in gates]))
    tour = stops[short_tour(start, stops)]

    page = Page("Gaze gates", name)
    page.tiles(
        {
            "frames": len(gaze.times),
            "fixations": len(gaze.fixations),
            "of frames in fixation": f"{gaze.fixating.mean():.0%}",
            "utility at fixations, over the scene's mean": attraction,
        }
    )
    add_mosaic_figures(page, mosaic, analysis, gaze, tour, "The model's own tour of this scene.")
    return page


def _watch(
    frames: Sequence, camera: Pinhole, offset_px: float, settings: SearchSettings, progress: bool
) -> tuple[Mosaic, GazePath]:
    """Go through the frames, holding one at a time."""
    shift = math.radians(settings.shift_deg_s)
    speeds = turning_speeds(frames.times, frames.poses)
    sharp = speeds <= max(shift, speeds.min())
    steepest = min(np.abs(frames.poses[:, 1]).max(), 1.5)
    margin = np.array([camera.fov / math.cos(steepest), camera.vertical_fov]) * 0.55
    low, high = frames.poses.min(axis=0) - margin, frames.poses.max(axis=0) + margin
    mosaic = Mosaic(Pose(*low), Pose(*high), settings.fovea)

    sights = []
    painted: Pose | None = None
    for index in progress_bar("gates", range(len(speeds)), show=progress):
        pose, depth = Pose(*frames.poses[index]), _depth(frames.depths[index], camera)
        sights.append(sight(camera, pose, depth, Pose(*frames.eyes[index]), offset_px))
        if sharp[index] and (painted is None or separation(pose, painted) > settings.fovea):
            image = read_rgb(frames.images[index])
            if image.shape[:2] != (camera.height, camera.width):
                raise InputError(f"{frames.images[index]}: not the size of the first picture")
            mosaic.add(image, depth, camera, pose)
            painted = pose
    return mosaic, gaze_path(frames.times, np.array(sights), shift, frames.places)


def _depth(path: Path | None, camera: Pinhole) -> Array | None:
    if path is None:
        return None
    depth = read_depth(path)
    try:
        return in_metres(depth, camera)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
