"""`saccadia gates`."""

from pathlib import Path
from typing import Any

import click

from saccadia.commands._options import common


@click.command("gates")
@click.argument("sequence", type=common.PATH)
@click.option("--fov", "fov_deg", type=float, required=True, metavar="DEG", help="Horizontal view.")
@click.option(
    "--eye-offset",
    "eye_offset_px",
    type=float,
    default=15.0,
    metavar="PX",
    help="How far below the picture's centre the eyes look [15].",
)
@common.out_folder
@common.overwrite
@common.config
@common.overrides
def command(config: Path | None, overrides: tuple[str, ...], **given: Any) -> None:
    """Find the 3-D gaze gates and fixations in a head-mounted sequence.

    SEQUENCE is a CSV file with the columns t, image, pan_deg and tilt_deg, and optionally depth,
    eye_pan_deg, eye_tilt_deg, x_m, y_m and z_m.
    """
    from saccadia.attention.search.settings import SearchSettings
    from saccadia.scenarios.search.sequence import find_gates

    settings = SearchSettings.parse(common.given_settings(config, overrides))
    gaze = find_gates(settings=settings, progress=True, inputs=[config], **given)
    click.echo(
        f"{len(gaze.fixations)} fixations in {len(gaze.times)} frames: "
        f"{given['out'] / 'report.html'}"
    )
