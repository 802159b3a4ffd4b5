"""`saccadia eval`."""

import shlex
import sys
from pathlib import Path

import click

from saccadia.commands._options import common
from saccadia.hal.support.errors import SaccadiaError


@click.command("eval")
@click.argument("scenarios", nargs=-1, metavar="[SCENARIO]...")
@click.option(
    "--policy",
    "policies",
    multiple=True,
    default=["attention"],
    metavar="NAME",
    help="A policy or MODULE:FACTORY; repeatable. The first is compared with the rest [attention].",
)
@click.option(
    "--seeds", type=click.IntRange(1, 10**6), default=5, metavar="N", help="How many seeds [5]."
)
@click.option(
    "--first-seed", type=click.IntRange(min=0), default=0, metavar="N", help="The first [0]."
)
@click.option("--seconds", type=float, metavar="S", help="Episode length [the scenario's].")
@click.option("--rig", type=common.PATH, metavar="FILE", help="A rig file.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Processes [one a core].")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@click.option(
    "--footage-fov", "footage_fov_deg", type=float, metavar="DEG", help="The clips' view [60]."
)
@click.option(
    "--preset", "presets", multiple=True, metavar="NAME", help="Repeat it to compare presets."
)
@common.detector
@common.model
@common.saliency
@common.config
@common.overrides
@common.out_folder
@common.overwrite
def command(
    scenarios: tuple[str, ...],
    policies: tuple[str, ...],
    seeds: int,
    first_seed: int,
    seconds: float | None,
    rig: Path | None,
    jobs: int | None,
    scheduler: str | None,
    footage_fov_deg: float | None,
    presets: tuple[str, ...],
    detector: str | None,
    model: Path | None,
    saliency: str | None,
    config: Path | None,
    overrides: tuple[str, ...],
    out: Path,
    overwrite: bool,
) -> None:
    """Compare policies over scenarios and seeds.

    A SCENARIO is a name, a TOML file, a clip with ground truth beside it, or a folder of those.
    With none it takes the built-in ones, but for the test split. Run it again to resume, or to
    add seeds, scenarios or policies to the same --out.
    """
    from saccadia.hal.support.files import files_named
    from saccadia.hal.support.redact import redact
    from saccadia.scenarios.benchmark.evaluation import FAILURES, REPORT, evaluate
    from saccadia.scenarios.benchmark.planning import plan_episodes
    from saccadia.scenarios.benchmark.report import terminal_summary, write_report

    episodes = plan_episodes(
        scenarios,
        policies,
        range(first_seed, first_seed + seeds),
        rig=rig,
        seconds=seconds,
        footage_fov_deg=footage_fov_deg,
        presets=presets,
        detector=detector,
        model=model,
        saliency=saliency,
        settings=common.given_settings(config, overrides),
    )
    again = [redact(argument) for argument in sys.argv[1:] if argument != "--overwrite"]
    evaluation = evaluate(
        episodes,
        out,
        jobs=jobs,
        scheduler=scheduler,
        overwrite=overwrite,
        inputs=files_named([scenarios, rig, model, config]),
        on_end=lambda ended: write_report(ended, out / REPORT, shlex.join(["saccadia", *again])),
    )
    click.echo(terminal_summary(evaluation, sys.stdout.encoding) + "\n")
    if evaluation.resumed:
        click.echo(f"Kept {evaluation.resumed} earlier episodes; --overwrite plays them again.")
    click.echo(f"{len(evaluation.results)} of {len(episodes)} episodes: {out / REPORT}")
    if evaluation.interrupted:
        raise click.Abort
    if failures := evaluation.failures:
        scenario, policy, seed, cause = failures[0]
        raise SaccadiaError(
            f"{len(failures)} failed (see {out / FAILURES}), first {policy} on {scenario} with"
            f" seed {seed}: {cause}"
        )
