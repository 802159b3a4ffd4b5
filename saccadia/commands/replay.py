"""`saccadia replay`."""

from typing import Any

import click

from saccadia.commands._options import common

_STRETCHES_SHOWN = 20


@click.command()
@click.argument("file", type=common.PATH)
@common.policy
@common.preset
@common.model
@common.saliency
@common.config
@common.overrides
@click.option("--out", type=common.PATH, metavar="DIR", help="Write every step to replay.csv here.")
@common.overwrite
def command(**options: Any) -> None:
    """Run a policy over a recording, and show where its commands differ.

    FILE is the run.mcap of `saccadia run --record`. The settings are as recorded, unless changed.
    """
    from saccadia.scenarios.runs.replay import replay

    outcome = replay(progress=True, **options)
    if outcome.controller_differs:
        click.echo("This recording is from Saccadia 0.1.0, whose controller differs from today's.")
    if not outcome.differing:
        click.echo(f"All {outcome.steps:,} commands are identical to the recorded ones.")
        return
    click.echo(
        f"{outcome.differing:,} of {outcome.steps:,} commands differ from the recorded ones."
    )
    for stretch in outcome.stretches[:_STRETCHES_SHOWN]:
        widest = stretch.widest
        click.echo(
            f"\n{stretch.start:.2f} to {stretch.end:.2f} s,"
            f" most at {widest.time:.2f} s, by {widest.apart_deg:.2f}°"
        )
        for side, said in (("recorded", widest.recorded), ("replayed", widest.replayed)):
            click.echo(f"  {side}: {said.mode}, {said.reason}")
    if (more := len(outcome.stretches) - _STRETCHES_SHOWN) > 0:
        click.echo(f"\nAnd {more:,} more stretches; --out writes every step.")
