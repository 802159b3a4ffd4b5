"""Makes scenarios of a folder of clips that have ground truth beside them."""

import logging
import mimetypes
from collections.abc import Iterable, Iterator
from pathlib import Path

from saccadia.hal.cameras.image_sequence import SEQUENCE_INFO, sequence_truth
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.scenario import Scenario, load_scenario
from saccadia.sim.footage.clip import people
from saccadia.sim.footage.footage import Footage

FOOTAGE_FOV_DEG, VIEW_DEG = 60.0, 35.0
"""What a clip's view and the camera's are taken to be, where nothing says."""

_TRUTH_SUFFIXES = {
    "boxes": (".boxes.csv", ".gt.txt", ".csv"),
    "masks": (".masks.npz", ".masks.npy"),
}
_log = logging.getLogger(__name__)


def is_footage(path: Path) -> bool:
    """Tell a video or a folder from a scenario's name or file."""
    return path.is_dir() or _is_video(path)


def truth_files(sources: Iterable[Path]) -> set[Path]:
    """Return the files that could be the ground truth of the videos among `sources`."""
    suffixes = [suffix for group in _TRUTH_SUFFIXES.values() for suffix in group]
    videos = [path for path in sources if path.is_file() and _is_video(path)]
    return {video.with_name(video.stem + suffix) for video in videos for suffix in suffixes}


def clip_scenarios(source: Path, fov_deg: float | None) -> list[Scenario]:
    """Return the tasks on one clip, or on each in a folder.

    A folder's scenario files come first, and a clip that one of them names is left to it.
    """
    is_folder = source.is_dir() and not _is_video(source)
    paths = sorted(source.iterdir()) if is_folder else [source]
    scenarios = [load_scenario(path) for path in paths if path.suffix.lower() == ".toml"]
    named = {scenario.footage.video.resolve() for scenario in scenarios if scenario.footage}
    for video in filter(_is_video, paths):
        if video.resolve() in named:
            continue
        if truth := _truth_beside(video):
            scenarios += _tasks(video, truth, FOOTAGE_FOV_DEG if fov_deg is None else fov_deg)
        elif is_folder:
            _log.warning("%s is left out: it has no ground truth beside it", video.name)
    if not scenarios:
        for truth_file in sorted(source.glob("*/*/gt/gt.txt"))[:1]:
            raise InputError(f"{source}: name the folder of sequences, {truth_file.parents[2]}")
        raise InputError(
            f"{source}: found no video with ground truth, as in a.mp4 with a.boxes.csv, a.gt.txt"
            " or a.masks.npz, and no MOTChallenge sequence with gt/gt.txt"
        )
    return scenarios


def _is_video(path: Path) -> bool:
    is_file = path.is_file() and not path.name.startswith(".")
    is_video = is_file and str(mimetypes.guess_type(path.name)[0]).startswith("video/")
    return (
        is_video or (is_file and path.suffix.lower() == ".mkv") or (path / SEQUENCE_INFO).is_file()
    )


def _truth_beside(video: Path) -> dict[str, Path]:
    if video.is_dir():
        return {"boxes": file} if (file := sequence_truth(video)) else {}
    beside = {path.name.lower(): path for path in video.parent.iterdir()}
    for key, suffixes in _TRUTH_SUFFIXES.items():
        for suffix in suffixes:
            if found := beside.get(video.stem.lower() + suffix):
                return {key: found}
    return {}


def _tasks(video: Path, truth: dict[str, Path], fov_deg: float) -> Iterator[Scenario]:
    view_deg = min(VIEW_DEG, Footage.parse({"video": video, "fov_deg": fov_deg}, "").fov_deg)
    watch = load_scenario(
        {
            "name": video.absolute().name if video.is_dir() else video.stem,
            "description": f"Footage, taken as {fov_deg:g}° wide.",
            "rig": {"camera": {"fov_deg": view_deg}},
            "footage": {"video": video, "fov_deg": fov_deg, **truth},
        }
    )
    yield watch
    assert watch.footage is not None
    if "boxes" in truth and people(watch.footage):
        yield watch.updated({"name": f"{watch.name}-follow", "task": "follow"})
