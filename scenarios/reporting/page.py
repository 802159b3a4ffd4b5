"""A self-contained report page, built block by block. All text is escaped."""

import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from saccadia.hal.support.arrays import Image
from saccadia.hal.support.files import write_atomically
from saccadia.robot.live.theme import INK, MUTED, PALETTE, RULE, templates
from saccadia.robot.live.thumbnails import data_uri, to_jpeg

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_STYLE: dict[Any, Any] = {
    "axes.edgecolor": RULE,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.labelcolor": MUTED,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "text.color": INK,
    # A file name with dollar signs is not a formula.
    "text.parse_math": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


class Page:
    """One HTML file that needs no other. Blocks that are not `wide` sit two to a row."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title = title
        self._subtitle = subtitle
        self._blocks: list[dict[str, Any]] = []

    def add(self, template: str, **values: Any) -> None:
        """Add a block drawn by its own Jinja template in scenarios/reporting/pages."""
        self._blocks.append({"kind": "template", "template": template, **values})

    def heading(self, text: str) -> None:
        """Begin a section."""
        self._blocks.append({"kind": "heading", "text": text})

    def text(self, text: str, *, warning: bool = False) -> None:
        """Add a paragraph."""
        self._blocks.append({"kind": "text", "text": text, "warning": warning})

    def code(self, text: str, *, folded_under: str = "") -> None:
        """Add a command or a listing, which a label can hide until it is clicked."""
        self._blocks.append({"kind": "code", "text": text, "label": folded_under})

    def tiles(self, figures: Mapping[str, object]) -> None:
        """Add a row of headline figures, each under its label."""
        tiles = [(label, _shown(value)) for label, value in figures.items()]
        self._blocks.append({"kind": "tiles", "tiles": tiles})

    def table(
        self,
        columns: Sequence[str],
        rows: Iterable[Iterable[object]],
        caption: str = "",
        *,
        bold: Iterable[tuple[int, int]] = (),
    ) -> None:
        """Add a table, with the cells at the (row, column) places in `bold` standing out."""
        cells = [[_shown(value) for value in row] for row in rows]
        self._blocks.append(
            {"kind": "table", "columns": columns, "rows": cells, "text": caption, "bold": set(bold)}
        )

    def picture(self, image: Image, caption: str, *, wide: bool = False) -> None:
        """Add an RGB or grey picture."""
        self._add_image(data_uri("image/jpeg", to_jpeg(image, 90)), caption, wide)

    @contextmanager
    def plot(
        self, caption: str, *, wide: bool = False, height: float = 3.4, copy_to: Path | None = None
    ) -> Iterator["Figure"]:
        """Yield a matplotlib figure in the page's style, `height` inches tall, then add it.

        It is also saved as the PNG file `copy_to`, if that is given.
        """
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        png = io.BytesIO()
        with rc_context(_PLOT_STYLE):
            figure = Figure(figsize=(11 if wide else 5.4, height), dpi=150, layout="constrained")
            yield figure
            figure.savefig(png, format="png")
        if copy_to is not None:
            write_atomically(copy_to, png.getvalue())
        self._add_image(data_uri("image/png", png.getvalue()), caption, wide)

    def write(self, path: Path) -> None:
        """Save the page."""
        report = templates("saccadia.scenarios.reporting").get_template("report.html")
        html = report.render(title=self._title, subtitle=self._subtitle, blocks=self._blocks)
        write_atomically(path, html)

    def _add_image(self, source: str, caption: str, wide: bool) -> None:
        self._blocks.append({"kind": "image", "source": source, "text": caption, "wide": wide})


def _shown(value: object) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        if math.isnan(number):
            return "–"
        return f"{number:,.0f}" if abs(number) >= 999.5 else f"{number:.3g}"
    return "–" if value is None else str(value)
