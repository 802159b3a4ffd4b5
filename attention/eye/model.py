"""A fitted gaze model: its file, and how it labels gaze."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import Field

from saccadia.attention.dynamics import MODEL_FORMAT, SHIPPED_MODEL, Dynamics, read_model_file
from saccadia.attention.eye.features import CONTEXT_S, features
from saccadia.attention.eye.hmm import Hmm
from saccadia.attention.eye.network import Network
from saccadia.attention.eye.recordings import UNKNOWN, GazeRecording, to_grid
from saccadia.attention.eye.saccades import evident_saccades
from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.files import write_atomically
from saccadia.hal.support.settings import Settings

_BLOCK_STEPS = 32_768


class GazeModel(Settings):
    """All that `saccadia fit` learns."""

    format: int = MODEL_FORMAT
    credit: str = ""
    """Whose recordings the model was fitted on."""
    dynamics: Dynamics
    hmms: tuple[Hmm, ...] = Field(min_length=1)
    """One for each of several sampling rates."""
    network: Network

    def hmm_for(self, dt: float) -> Hmm:
        """Return the HMM whose rate is nearest to a step of `dt` seconds."""
        return min(self.hmms, key=lambda hmm: abs(np.log(hmm.rate_hz * dt)))

    def label(self, track: GazeRecording, advance: Callable[[int], object] = int) -> Array:
        """Return each sample's `Mode`, or `UNKNOWN` where it is lost.

        Args:
            track: One recording.
            advance: Told how many more samples are done.
        """
        seen = np.isfinite(track.gaze_deg)
        if not seen.any():
            return np.full(len(seen), UNKNOWN, np.int8)
        grid, steps = to_grid(track, max(hmm.rate_hz for hmm in self.hmms))
        hmm, context = self.hmm_for(grid.dt), round(CONTEXT_S / grid.dt)
        modes = np.empty(len(grid.lost), np.int8)
        for start in range(0, len(modes), _BLOCK_STEPS):
            first = max(0, start - context)
            block = grid.part(slice(first, start + _BLOCK_STEPS + context))
            decoded = hmm.decode(self.network.observe(features(block)), grid.dt)
            decoded[evident_saccades(block)] = Mode.SACCADE
            kept = decoded[start - first :][:_BLOCK_STEPS]
            modes[start : start + len(kept)] = kept
            advance(len(seen) * len(kept) // len(modes))
        return np.where(seen, modes[steps], np.int8(UNKNOWN))

    def save(self, path: str | Path) -> None:
        """Write the model as JSON."""
        write_atomically(path, self.model_dump_json() + "\n")


def load_model(path: str | Path | None = None) -> GazeModel:
    """Read a model that `saccadia fit` wrote; by default, the shipped one."""
    path = path or SHIPPED_MODEL
    return GazeModel.parse(read_model_file(path), str(path))
