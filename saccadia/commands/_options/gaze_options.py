"""Options of the commands that read gaze files."""

import click

size = click.option(
    "--size",
    type=(click.IntRange(min=1), click.IntRange(min=1)),
    metavar="W H",
    help="Pupil Core: the scene camera's size in pixels, if the export has no 3D gaze.",
)
min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.6,
    metavar="C",
    help="Pupil Core: a sample under this confidence is lost [0.6].",
)
