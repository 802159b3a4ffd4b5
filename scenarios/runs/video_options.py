"""What `--video` and `--size` ask for, checked before anything runs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from saccadia.hal.spec import MAX_PICTURE_SIDE, MIN_PICTURE_SIDE
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.env_settings import EnvSettings
from saccadia.scenarios.reporting.output import check_folder


class VideoRequest(NamedTuple):
    """A video to write. With no size, it takes its source's."""

    path: Path
    size: tuple[int, int] | None

    def check(self, env: EnvSettings, overwrite: bool, inputs: Iterable[Path]) -> None:
        """Refuse a file or a size that cannot be written, and change nothing."""
        if self.path.suffix.lower() != ".mp4":
            raise InputError(f"{self.path}: the video is an MP4 file, so end its name in .mp4")
        check_folder(self.path.parent, [self.path.name], overwrite, inputs, "--video")
        camera = env.rig.camera
        size = self.size if _is_footage(env) else (camera.width, camera.height)
        if size is not None and (size[0] % 2 or size[1] % 2):
            width, height = size
            raise InputError(
                f"a video's width and height must be even, not {width}×{height}: try"
                f" --size {width + width % 2}x{height + height % 2}"
            )


def parse_size(size: str | Sequence[int]) -> tuple[int, int]:
    """Read `1280x720`, or a width and a height."""
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    found = re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)
    if found is None:
        raise InputError(f"size must be WIDTHxHEIGHT in pixels, as in 1280x720, not {size!r:.60}")
    width, height = map(int, found.groups())
    if min(width, height) < MIN_PICTURE_SIDE or max(width, height) > MAX_PICTURE_SIDE:
        raise InputError(
            f"size must be {MIN_PICTURE_SIDE} to {MAX_PICTURE_SIDE} pixels a side,"
            f" not {width}×{height}"
        )
    return width, height


def camera_size(size: tuple[int, int], env: EnvSettings, has_video: bool) -> dict[str, int]:
    """Return the camera's width and height for pictures of `size`.

    A video of footage is cut from the source, so there the camera needs only the same shape.
    """
    scale = 1.0
    if has_video and _is_footage(env):
        scale = min(1.0, max(env.rig.camera.width / size[0], MIN_PICTURE_SIDE / size[1]))
    return {"width": round(size[0] * scale), "height": round(size[1] * scale)}


def _is_footage(env: EnvSettings) -> bool:
    return env.scenario is not None and env.scenario.footage is not None
