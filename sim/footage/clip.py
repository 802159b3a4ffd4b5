"""Footage once its files are open: the video, its geometry and its ground truth."""

import math
from functools import cached_property, lru_cache

import numpy as np

from saccadia.hal.cameras.image_sequence import open_video
from saccadia.hal.limits import Limits
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.sim.footage.annotations import Annotations
from saccadia.sim.footage.box_files import read_boxes
from saccadia.sim.footage.footage import Footage
from saccadia.sim.footage.masks import read_blobs
from saccadia.sim.footage.projections import Equirectangular, Projection, Rectilinear

STAMP_SLACK = 0.05
"""Files round their time stamps, so a frame counts as showing this share of a period early."""
LEAST_FOLLOW_S = 3.0


class AnnotatedClip:
    """Holds nothing open, and changes no more once it is made."""

    def __init__(self, footage: Footage) -> None:
        self.video = video = open_video(footage.video)
        kind = Equirectangular if footage.is_equirectangular else Rectilinear
        self.projection: Projection = kind(video.display_size, math.radians(footage.fov_deg))
        self.annotations: Annotations | None = None
        size, outlines = (video.width, video.height), None
        if footage.masks:
            rows, outlines = read_blobs(footage.masks, size, len(self.times))
        elif footage.boxes:
            rows = read_boxes(footage.boxes, size, len(self.times))
        else:
            return
        rows[:, 2:] /= size * 2
        self.annotations = Annotations(rows, self.times, self.projection, outlines)

    @cached_property
    def times(self) -> Array:
        """The time of each frame."""
        return self.video.timestamps()

    def frame_at(self, time: float) -> int:
        """Return the number of the frame that shows at `time`."""
        showing = self.times.searchsorted(time + STAMP_SLACK / self.video.fps, "right") - 1
        return max(0, int(showing))

    def start_of_frame(self, time: float) -> float:
        """Return when the frame that shows at `time` began."""
        if time and time >= (length := self.times[-1] + 1 / self.video.fps):
            raise InputError(f"{self.video.path} lasts {length:.1f} s, so cannot start at {time:g}")
        return float(self.times[self.frame_at(time)]) if time else 0.0

    def appearances(self, start_s: float, end_s: float | None) -> dict[int, tuple[float, float]]:
        """Return for each id the times of its first frame in plain sight, and of its last."""
        if self.annotations is None:
            return {}
        frames = self.annotations.follow_frames(self.frame_at(start_s))
        spans = {
            id_: np.minimum(self.times[list(ends)], end_s or np.inf) for id_, ends in frames.items()
        }
        return {
            id_: (float(first), float(last)) for id_, (first, last) in spans.items() if last > first
        }


def open_clip(footage: Footage) -> AnnotatedClip:
    """Open a clip, or share one that is open on the same files."""
    found = [
        file for file in (footage.video, footage.boxes, footage.masks) if file and file.exists()
    ]
    stamps = tuple(f"{file.absolute()} {file.stat().st_mtime_ns}" for file in found)
    whole = footage.model_copy(update={"start_s": 0.0, "end_s": None})
    return _cached(whole.model_dump_json(exclude={"weather"}), stamps)


@lru_cache(maxsize=4)
def _cached(footage_json: str, stamps: tuple[str, ...]) -> AnnotatedClip:
    return AnnotatedClip(Footage.model_validate_json(footage_json))


def people(footage: Footage) -> list[int]:
    """Return the ids that stay long enough to be followed, an episode for each."""
    spans = open_clip(footage).appearances(footage.start_s, footage.end_s)
    return [id_ for id_, (first, last) in spans.items() if last - first >= LEAST_FOLLOW_S - 1e-6]


def out_of_range(footage: Footage, limits: Limits) -> set[int]:
    """Return the ids that the head cannot point at when they are first in plain sight."""
    clip = open_clip(footage)
    if (annotations := clip.annotations) is None:
        return set()
    return {
        id_
        for id_, (first, _) in annotations.follow_frames(clip.frame_at(footage.start_s)).items()
        for target in annotations.targets(first)
        if target.id == id_ and limits.in_range(target.direction) != target.direction
    }
