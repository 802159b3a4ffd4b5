"""The options that `predict` and `score` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from saccadia.commands._options import common

_OPTIONS = (
    common.preset,
    common.saliency,
    click.option("--cue", metavar="MODULE:FACTORY", help="Your own cue, added to the map."),
    common.model,
    click.option(
        "--fov", "fov_deg", type=float, metavar="DEG", help="How wide the video looks [30]."
    ),
    common.config,
    common.overrides,
)


def predictor_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that shape a prediction."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def resolve(config: Path | None, overrides: tuple[str, ...], **named: Any) -> dict[str, Any]:
    """Turn those options into the keywords of `Predictor`, and keep OpenCV to one core."""
    import cv2

    # The pictures are so small that more threads only add their overhead.
    cv2.setNumThreads(1)
    named["settings"] = common.given_settings(config, overrides) or None
    return {name: value for name, value in named.items() if value is not None}
