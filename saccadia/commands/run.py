"""`saccadia run`."""

from pathlib import Path
from typing import Any

import click

from saccadia.commands._options import common


@click.command()
@click.argument("scenario", required=False)
@common.out_folder
@click.option("--overwrite", is_flag=True, help="Replace earlier results in --out, and --video.")
@click.option("--seconds", type=float, metavar="S", help="How long; a real rig runs until Ctrl-C.")
@click.option("--seed", type=int, metavar="N", help="The random seed [0].")
@common.policy
@common.preset
@common.model
@common.saliency
@common.detector
@click.option("--fov", "fov_deg", type=float, metavar="DEG", help="The camera's horizontal view.")
@click.option("--size", metavar="WxH", help="The size of its picture, and of --video.")
@click.option("--rig", type=common.PATH, metavar="FILE", help="A rig file.")
@click.option("--footage", metavar="VIDEO", help="Look around inside this video.")
@click.option(
    "--footage-fov",
    "footage_fov_deg",
    type=float,
    metavar="DEG",
    help="The video's view; 180 or 360 for a panorama.",
)
@click.option(
    "--boxes", metavar="FILE", help="Its ground truth: frame,id,x,y,w,h, or MOTChallenge's gt.txt."
)
@click.option("--masks", metavar="FILE", help="Or its foreground masks, as .npy or .npz.")
@click.option("--start", "start_s", type=float, metavar="S", help="Where in the video to begin.")
@click.option("--follow", type=int, metavar="ID", help="Follow this identity of the ground truth.")
@click.option(
    "--follow-box", metavar="X,Y,W,H", help="Follow whoever is in this box of the first frame."
)
@click.option("--ptu", metavar="PORT", help="A real head's device or pyserial URL, or `emulator`.")
@click.option(
    "--camera", metavar="SOURCE", help="A real camera's index, URL, file or MODULE:FACTORY."
)
@common.config
@common.overrides
@click.option("--report/--no-report", default=True, help="Write report.html [yes].")
@click.option("--record", is_flag=True, help="Write run.mcap, for `saccadia replay`.")
@click.option(
    "--video",
    type=common.PATH,
    metavar="OUT.mp4",
    help="Write the camera's clean picture, with the footage's sound.",
)
@click.option("--live", is_flag=True, help="Serve a page to watch and steer the run.")
@click.option("--listen", metavar="HOST:PORT", help="Where to serve it [127.0.0.1, any port].")
@click.option(
    "--real-time/--free-running",
    default=None,
    help="Slow a simulation to real time [only with --live].",
)
@click.option("--open", "show", is_flag=True, help="Open the live page or report in a browser.")
def command(out: Path, live: bool, listen: str | None, show: bool, **options: Any) -> None:
    """Run the closed loop on a scenario, on footage or on a real rig.

    SCENARIO is a built-in name or a TOML file. To repeat a run, give its summary.json as --config.
    """
    from saccadia.scenarios.runs.report import headlines
    from saccadia.scenarios.runs.results import REPORT
    from saccadia.scenarios.runs.run import run

    def announce(url: str) -> None:
        click.echo(f"Live page: {url}")
        if show:
            click.launch(url)

    started: list[object] = []
    try:
        summary = run(
            out=out,
            live=listen or live,
            progress=True,
            on_start=started.append,
            on_live=announce,
            **options,
        )
    except KeyboardInterrupt:
        if not started:
            raise
        click.echo(f"saccadia: interrupted; the results so far are in {out}", err=True)
        raise click.exceptions.Exit(130) from None
    for label, value in headlines(summary).items():
        click.echo(f"{label:<21}{value}")
    click.echo(f"{'Results':<21}{out / REPORT if options['report'] else out}")
    if options["video"]:
        click.echo(f"{'Video':<21}{options['video']}")
    if show and options["report"] and not (listen or live):
        click.launch((out / REPORT).resolve().as_uri())
