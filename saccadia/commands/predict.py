"""`saccadia predict`."""

from pathlib import Path
from typing import Any

import click

from saccadia.commands._options import common, viewer


@click.command()
@click.argument("video", type=common.PATH)
@common.out_folder
@click.option("--maps", is_flag=True, help="Also write every frame's map to saliency.npy.")
@viewer.predictor_options
@common.overwrite
def command(video: Path, out: Path, maps: bool, overwrite: bool, **given: Any) -> None:
    """Predict where a viewer would look in VIDEO, from past frames only."""
    from saccadia.hal.cameras.video import Video
    from saccadia.hal.support.files import files_named
    from saccadia.scenarios.viewing.predict import SCANPATH_FILE, saved, watch

    options = viewer.resolve(**given)
    inputs = files_named([video, given, options])
    predictions = saved(watch(Video(video), **options), out, maps, overwrite, inputs)
    frames = sum(1 for _ in predictions)
    click.echo(f"Wrote {frames:,} frames to {out / SCANPATH_FILE}.")
