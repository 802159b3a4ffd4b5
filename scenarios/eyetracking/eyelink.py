"""Presents the samples of an EyeLink ASC file as a table."""

from collections.abc import Callable, Iterator

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.tables import Table, open_text

_EYES = ("LEFT", "RIGHT")


class EyeLinkTable(Table):
    """One row a sample line. Messages, events and calibration reports are left out."""

    def _find_header(self, is_header: Callable[[set[str]], bool], needs: str) -> list[str]:
        sides = [f"{name}_{eye.lower()}" for eye in _EYES for name in ("x", "y", "pupil")]
        return ["time_ms", *sides]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each sample after its line number; an eye that is lost or not tracked is empty."""
        eyes: list[str] = []
        with open_text(self.path) as text:
            for number, line in enumerate(text, 1):
                if eyes and line[0].isdigit():
                    cells = ["" if cell == "." else cell for cell in line.split()]
                    row = cells[: 1 + 3 * len(eyes)]
                    if eyes == ["RIGHT"]:
                        row[1:1] = [""] * 3
                    yield number, row + [""] * (len(self.header) - len(row))
                elif line.startswith(("START", "SAMPLES")):
                    words = line.split()
                    if words[0] == "SAMPLES" and "GAZE" not in words:
                        raise InputError(
                            f"{self.path}: line {number}: the samples are not screen positions:"
                            " convert the recording with `edf2asc -sg`"
                        )
                    eyes = [eye for eye in _EYES if eye in words]
                elif line.startswith("END"):
                    eyes = []
