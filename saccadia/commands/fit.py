"""`saccadia fit`."""

from pathlib import Path

import click

from saccadia.commands._options import common, gaze_options


@click.command("fit")
@click.argument("gaze", nargs=-1, required=True, type=common.PATH)
@click.option(
    "--px-per-deg",
    type=float,
    multiple=True,
    metavar="N",
    help="Pixels in a degree of view: once, or once for each GAZE. Pupil's exports need none.",
)
@common.out_file
@common.overwrite
@common.seed
@click.option("--no-labels", is_flag=True, help="Ignore the files' `label` columns.")
@click.option("--credit", default="", metavar="TEXT", help="Whose recordings these are.")
@gaze_options.size
@gaze_options.min_confidence
def command(
    gaze: tuple[Path, ...],
    px_per_deg: tuple[float, ...],
    out: Path,
    overwrite: bool,
    seed: int,
    no_labels: bool,
    credit: str,
    size: tuple[int, int] | None,
    min_confidence: float,
) -> None:
    """Fit the gaze model to recorded gaze, with labels or without.

    GAZE is a CSV file with the columns t, x and y, an eye tracker's export, or a folder of them.
    `run`, `predict` and `label` take the result as --model.
    """
    from saccadia.attention.modes import Mode
    from saccadia.scenarios.eyetracking.gaze_model import fit_gaze, gaze_files_at
    from saccadia.scenarios.reporting.output import claim_file

    claim_file(out, overwrite, inputs=[file for path in gaze for file in gaze_files_at(path)])
    model = fit_gaze(
        gaze,
        px_per_deg,
        seed=seed,
        labels=not no_labels,
        size=size,
        min_confidence=min_confidence,
        progress=True,
    )
    model.updated({"credit": f"{credit} {model.credit}".strip()}).save(out)
    click.echo(f"{'at 30 Hz':<10}" + "".join(f"{'to ' + mode.label:>13}" for mode in Mode))
    for mode, row in zip(Mode, model.dynamics.kernel(1 / 30), strict=True):
        click.echo(f"{mode.label:<10}" + "".join(f"{chance:>13.3f}" for chance in row))
    click.echo(f"wrote {out}")
