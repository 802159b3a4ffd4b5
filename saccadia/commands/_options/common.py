"""Options that commands of every kind share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)

out_folder = click.option(
    "--out", type=PATH, required=True, metavar="DIR", help="The folder for the results."
)
out_file = click.option(
    "--out", type=PATH, required=True, metavar="FILE", help="The file to write."
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace earlier results in --out.")
policy = click.option(
    "--policy", metavar="NAME", help="See `saccadia list`; or your own, as MODULE:FACTORY."
)
preset = click.option("--preset", metavar="NAME", help="Attention settings; see `saccadia list`.")
saliency = click.option(
    "--saliency", metavar="MODULE:FACTORY", help="Your own saliency, in place of the whole map."
)
detector = click.option(
    "--detector", metavar="NAME", help="faces, hf:MODEL, simulated, or your own as MODULE:FACTORY."
)
model = click.option("--model", type=PATH, metavar="FILE", help="A gaze model from `saccadia fit`.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="The random seed [0]."
)
config = click.option("--config", type=PATH, metavar="FILE", help="Settings in a TOML file.")
overrides = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Override one setting; repeatable.",
)


def given_settings(config: Path | None, overrides: Iterable[str]) -> dict[str, Any]:
    """Return the tables of `--config` with each `--set` laid over them."""
    from saccadia.hal.support.settings import merge, parse_overrides, read_toml

    return merge(read_toml(config) if config else {}, parse_overrides(overrides))
