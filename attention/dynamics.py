"""What the IMM takes from a gaze model: the kernel between modes and each mode's process noise."""

import json
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import AfterValidator, Field

from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.settings import Settings, check_format

MODEL_FORMAT = 1
MAX_MODEL_BYTES = 20_000_000
SHIPPED_MODEL = Path(__file__).with_name("default_model.json")
_SETTLED_STEPS = 1e6


def _normalised(row: tuple[float, ...]) -> tuple[float, ...]:
    if min(row) < 0 or abs(sum(row) - 1) > 0.01:
        raise ValueError(f"probabilities must not be negative and must add up to 1, not {row}")
    return row if abs(sum(row) - 1) < 1e-9 else tuple(share / sum(row) for share in row)


Probabilities: TypeAlias = Annotated[
    tuple[float, ...], Field(min_length=1), AfterValidator(_normalised)
]
_Row: TypeAlias = Annotated[Probabilities, Field(min_length=len(Mode), max_length=len(Mode))]
Kernel: TypeAlias = tuple[_Row, _Row, _Row]
_MeanState: TypeAlias = tuple[float, float, float, float, float]


def rescale_kernel(kernel: Array, steps: float) -> Array:
    """Return the kernel over any number of its own steps, whole or not.

    A fraction of a step switches with that fraction of the chance. Unlike a matrix root, which
    eq. 16 does not have, this is always a kernel, and it keeps each mode's share and mean duration.
    """
    whole, fraction = divmod(min(steps, _SETTLED_STEPS), 1)
    rest = (1 - fraction) * np.eye(len(kernel)) + fraction * kernel
    rescaled: Array = np.linalg.matrix_power(kernel, int(whole)) @ rest
    rescaled /= rescaled.sum(axis=1, keepdims=True)
    return rescaled


class Dynamics(Settings):
    """How gaze switches between modes and moves within each. Noise is for one axis."""

    transitions: Kernel
    """The chance of going from each mode (row) to each (column) in `step_s`, in `Mode` order."""
    step_s: float = Field(default=1 / 30, ge=1e-4, le=10)
    """The interval that `transitions` spans."""
    fixation_drift_deg: float = Field(default=0.5, gt=0, le=1e3)
    """The random walk of position in a fixation, in degrees per root second."""
    pursuit_drift_deg_s: float = Field(default=10.0, gt=0, le=1e4)
    """The random walk of velocity in a pursuit, in degrees a second per root second."""
    saccade_acceleration_deg_s2: float = Field(default=5000.0, gt=0, le=1e6)
    """The standard deviation of acceleration in Singer's model."""
    saccade_time_s: float = Field(default=0.04, ge=1e-3, le=10)
    """The correlation time of that acceleration, Singer's 1/α."""
    means: tuple[_MeanState, _MeanState, _MeanState] = ((0.0,) * 5,) * 3
    """Each mode's starting velocity (x, y), acceleration (x, y) and saliency, in pixels and frames.

    A fit leaves them at zero, since gaze has no favoured direction; eq. 16 prints others.
    """

    def kernel(self, dt: float) -> Array:
        """Return the 3×3 transition matrix over `dt` seconds, in `Mode` order."""
        return rescale_kernel(np.array(self.transitions), dt / self.step_s)


# Eq. 16 of Mancas, Pirri and Pizzoli (2011), whose order is saccade, fixation, pursuit.
PAPER_DYNAMICS = Dynamics(
    transitions=((0.48, 0.48, 0.04), (0.45, 0.10, 0.45), (0.05, 0.57, 0.38)),
    means=(
        (0.01, -0.09, -0.23, -0.13, 0.28),
        (1.63, 9.43, 1.46, 17.53, 0.23),
        (0.04, -0.79, 1.18, -1.12, 2.3),
    ),
)


def read_model_file(path: str | Path) -> dict[str, Any]:
    """Read the tables of a file that `saccadia fit` wrote."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise InputError(f"larger than the limit of {MAX_MODEL_BYTES:,} bytes")
        tables = json.loads(path.read_bytes())
        if not isinstance(tables, dict) or not isinstance(tables.get("format"), int):
            raise InputError("not a gaze model: make one with `saccadia fit`")
        check_format(tables["format"], MODEL_FORMAT)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a gaze model in JSON: {error}") from None
    return tables


def load_dynamics(path: str | Path | None = None) -> Dynamics:
    """Read the dynamics of a fitted gaze model; by default, of the shipped one."""
    path = path or SHIPPED_MODEL
    return Dynamics.parse(read_model_file(path).get("dynamics", {}), f"{path}: dynamics")
