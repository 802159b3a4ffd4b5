"""The look that every page, plot and overlay shares."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

INK = "#1c2430"
MUTED = "#5f6b7a"
RULE = "#dfe3e8"

MODE_COLOURS = ("#2f7fe0", "#f0862b", "#17a878")
"""One colour for each `Mode`, told apart with any colour vision."""

PALETTE = (*MODE_COLOURS, "#a05fd0", "#d94f6a", "#8a6d3b", "#2bb3c9", "#7a8594")


@cache
def templates(package: str) -> "Environment":
    """Return the templates in `package`'s pages folder, which may extend base.html."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=ChoiceLoader(
            [PackageLoader(name, "pages") for name in (package, "saccadia.robot.live")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(ink=INK, muted=MUTED, rule=RULE, mode_colours=MODE_COLOURS)
    return environment
