"""Where a viewer would look in a video file: the scan-path, and the maps if they are asked for."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from saccadia.attention.modes import Mode
from saccadia.attention.viewer.predictor import Prediction, Predictor
from saccadia.hal.cameras.video import Video
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import files_named
from saccadia.scenarios.reporting.output import TableWriter, claimed_folder, progress_bar

if TYPE_CHECKING:
    import pandas as pd

SCANPATH_FILE, MAPS_FILE = "scanpath.csv", "saliency.npy"
COLUMNS = ("frame", "t", "x", "y", "mode", *(f"p_{mode.label}" for mode in Mode))


def predict(
    video: str | Path,
    out: str | Path | None = None,
    *,
    maps: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> "pd.DataFrame":
    """Predict a viewer's gaze in a video, using past frames only.

    Args:
        video: The file.
        out: A folder for scanpath.csv.
        maps: Whether to write saliency.npy there too.
        overwrite: Whether earlier results in `out` may be replaced.
        **options: Those of `Predictor`: preset, saliency, cue, model, fov_deg and settings.

    Returns:
        The rows of scanpath.csv.
    """
    import pandas as pd

    if maps and out is None:
        raise InputError("maps=True needs out=, a folder to write them to")
    predictions = watch(Video(video), **options)
    if out is not None:
        predictions = saved(predictions, out, maps, overwrite, files_named([video, options]))
    return pd.DataFrame([_row(*numbered) for numbered in enumerate(predictions)], columns=COLUMNS)


def watch(video: Video, **options: Any) -> Iterator[Prediction]:
    """Return a prediction for each frame as it is read, given the options of `Predictor`.

    The first two are made at once, so that bad options are refused before anything is written.
    """
    predictor = Predictor(*video.display_size, **options)
    frames = video.frames(predictor.picture_size, rough=True)
    shown = progress_bar(video.path.name, frames, total=video.frame_count or None)
    predictions = (_stored(predictor.update(frame.image, frame.time), video) for frame in shown)
    return itertools.chain(list(itertools.islice(predictions, 2)), predictions)


def saved(
    predictions: Iterable[Prediction],
    out: str | Path,
    maps: bool,
    overwrite: bool,
    inputs: Iterable[str | Path] = (),
) -> Iterator[Prediction]:
    """Pass predictions on while writing them to `out`. However it ends, the files are whole."""
    names = (SCANPATH_FILE, MAPS_FILE)
    with claimed_folder(out, names, overwrite, inputs) as folder, ExitStack() as files:
        table = files.enter_context(TableWriter(folder / SCANPATH_FILE, COLUMNS))
        stack = files.enter_context((folder / MAPS_FILE).open("wb")) if maps else None
        for frame, prediction in enumerate(predictions):
            if stack is not None:
                _put_map(stack, frame, prediction.saliency)
            table.write(_row(frame, prediction))
            yield prediction


def _stored(prediction: Prediction, video: Video) -> Prediction:
    """Give the gaze in the video's stored pixels, as gaze files do."""
    x, y = video.stored_pixel(prediction.x, prediction.y)
    return prediction._replace(x=x, y=y)


def _row(frame: int, prediction: Prediction) -> tuple[object, ...]:
    place = round(prediction.x, 2), round(prediction.y, 2)
    return frame, prediction.time, *place, prediction.mode.label, *prediction.probabilities


def _put_map(file: BinaryIO, frame: int, saliency: Array) -> None:
    """Add a map to a .npy file. NumPy leaves room in the header for the first axis to grow."""

    def declare(frames: int) -> None:
        file.seek(0)
        header = {"descr": "<f4", "fortran_order": False, "shape": (frames, *saliency.shape)}
        np.lib.format.write_array_header_1_0(file, header)

    if frame == 0:
        declare(0)
    file.seek(0, 2)
    file.write(saliency.astype("<f4").tobytes())
    declare(frame + 1)
