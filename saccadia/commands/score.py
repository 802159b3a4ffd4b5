"""`saccadia score`."""

from pathlib import Path
from typing import Any

import click

from saccadia.commands._options import common, viewer

_SHOWN = ["nss", "auc", "shuffled_auc", "hits", "peak_hits", "human_hits", "off_picture"]


@click.command()
@click.argument("source", metavar="DIR_OR_VIDEO", type=common.PATH)
@common.out_folder
@click.option(
    "--gaze", type=common.PATH, metavar="FILE", help="One video's gaze, if it has another name."
)
@click.option(
    "--maps",
    type=common.PATH,
    metavar="PATH",
    help="Score maps made elsewhere: a folder with CLIP.npy (frames × h × w), CLIP/saliency.npy,"
    " CLIP.mp4 or pictures in CLIP/ for each clip. One video's maps may be named directly.",
)
@viewer.predictor_options
@common.overwrite
def command(
    source: Path, out: Path, gaze: Path | None, maps: Path | None, overwrite: bool, **given: Any
) -> None:
    """Score maps and scan-paths against human gaze.

    Each video needs a gaze file of its name beside it, as in a.mp4 and a.csv.
    """
    from saccadia.scenarios.viewing.score import score

    options = viewer.resolve(**given)
    table = score(source, out, gaze=gaze, maps=maps, overwrite=overwrite, **options)
    shown = table.set_index("clip").rename_axis(None)[_SHOWN]
    shown.loc["(mean)"] = shown.mean()
    click.echo(shown.to_string(float_format="{:.3f}".format, na_rep="–"))
    click.echo(f"Wrote {out / 'scores.csv'} and {out / 'report.html'}.")
