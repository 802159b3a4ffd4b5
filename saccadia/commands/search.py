"""`saccadia search`."""

from pathlib import Path
from typing import Any

import click

from saccadia.commands._options import common
from saccadia.commands._options.common import PATH


@click.command("search")
@click.option("--rgb", "--left", type=PATH, required=True, metavar="PNG", help="The picture.")
@click.option("--depth", type=PATH, metavar="PNG", help="Its depth: 16-bit mm, 0 for missing.")
@click.option("--right", type=PATH, metavar="PNG", help="Or the right picture of a stereo pair.")
@click.option(
    "--baseline", "baseline_m", type=float, metavar="M", help="Of a rectified pair, in metres."
)
@click.option("--rig", type=PATH, metavar="FILE", help="Or a rig file, to rectify a raw pair.")
@click.option("--fov", "fov_deg", type=float, required=True, metavar="DEG", help="Horizontal view.")
@click.option("--gates", type=int, metavar="N", help="How many gates [by the stopping rule].")
@common.out_folder
@common.overwrite
@click.option("--no-report", is_flag=True, help="Leave out report.html.")
@common.config
@common.overrides
def command(config: Path | None, overrides: tuple[str, ...], no_report: bool, **given: Any) -> None:
    """Plan where to look in an RGB-D picture or a stereo pair."""
    from saccadia.attention.search.settings import SearchSettings
    from saccadia.scenarios.search.picture import search_picture

    settings = SearchSettings.parse(common.given_settings(config, overrides))
    plan = search_picture(settings=settings, report=not no_report, inputs=[config], **given)
    count, asked = len(plan.gates), given["gates"]
    why = "" if asked == count else " (no more fit)" if asked else " (by the stopping rule)"
    click.echo(
        f"{count} gates{why} cover {plan.share:.0%} of the expected utility: "
        f"{given['out'] / 'gates.csv'}"
    )
