"""`saccadia label`."""

from pathlib import Path

import click

from saccadia.commands._options import common, gaze_options


@click.command("label")
@click.argument("gaze", type=common.PATH)
@click.option(
    "--px-per-deg",
    type=float,
    metavar="N",
    help="Pixels in a degree of view. Pupil's exports need none.",
)
@common.out_file
@common.overwrite
@common.model
@gaze_options.size
@gaze_options.min_confidence
def command(
    gaze: Path,
    px_per_deg: float | None,
    out: Path,
    overwrite: bool,
    model: Path | None,
    size: tuple[int, int] | None,
    min_confidence: float,
) -> None:
    """Label each gaze sample as fixation, saccade or pursuit.

    GAZE is a CSV file with the columns t, x and y, or a Pupil Core, Pupil Cloud, Tobii or EyeLink
    export. The result holds its rows, in order, plus `mode`, which is empty where gaze was lost.
    """
    from saccadia.scenarios.eyetracking.gaze_model import label_file

    counts = label_file(
        gaze,
        out,
        px_per_deg,
        model=model,
        size=size,
        min_confidence=min_confidence,
        overwrite=overwrite,
        progress=True,
    )
    shares = ", ".join(f"{count:,} {mode or 'lost'}" for mode, count in counts.most_common())
    click.echo(f"wrote {out}: {shares}")
    if set(counts) == {""}:
        click.echo("Every sample is lost. For a Pupil Core export, try a lower --min-confidence.")
