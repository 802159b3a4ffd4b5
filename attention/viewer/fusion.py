"""The fitted fusion of the cues: the log of the chance of gaze at a cell is their weighted sum."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from saccadia.attention.saliency.motion import Motion
from saccadia.attention.viewer.faces import FaceFinder
from saccadia.attention.viewer.features import CENTRE_CUES, CUES, FRAMING_CUES, SceneCues
from saccadia.hal.geometry import Pinhole
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import unknown
from saccadia.hal.support.settings import Settings

SHIPPED_FUSION = Path(__file__).with_name("fusion.json")
_RIDGE = 0.02
"""The penalty on the weights of cues scaled to unit variance."""


class FusionSettings(Settings):
    """How the cues are weighed."""

    weights: dict[str, Annotated[float, Field(ge=-1e3, le=1e3)]] = Field(default_factory=dict)
    """Weights that replace the shipped ones, by the cue's name."""
    centre_bias: float = Field(default=0.5, ge=0, le=10)
    """How much of people's pull to the centre is kept. At 1 it hides what the picture adds."""

    @field_validator("weights")
    @classmethod
    def _known(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in weights.keys() - set(CUES):
            raise unknown("cue", name, CUES)
        return weights

    def vector(self) -> Array:
        """Return the weights in force, in the order of `CUES`."""
        weights = json.loads(SHIPPED_FUSION.read_bytes())["weights"] | self.weights
        shares = np.where(np.isin(CUES, CENTRE_CUES), self.centre_bias, 1)
        return np.array(shares * [weights[name] for name in CUES], np.float32)


class ViewerMap:
    """Turns a stream of pictures into maps of where a viewer looks.

    Args:
        settings: The weights.
        grid: The camera that has one pixel a cell.
        framed: Whether someone aimed the camera. A head that aims itself would chase its own lead.
    """

    def __init__(self, settings: FusionSettings, grid: Pinhole, *, framed: bool = True) -> None:
        self._weights = settings.vector() * (framed | ~np.isin(CUES, FRAMING_CUES))
        self._grid = (grid.width, grid.height)
        self._find_faces = FaceFinder()
        self.reset()

    def reset(self) -> None:
        """Forget the past, as at a scene cut."""
        self._scene = SceneCues(self._grid, self._find_faces)

    def update(self, image: Image, motion: Motion | None, frames: int = 1) -> Array:
        """Return the float32 map, with peak 1, of the `cues` that `SceneCues.update` gives."""
        self.cues = self._scene.update(image, motion, frames)
        return fuse(self.cues, self._weights)


def fuse(cues: Array, weights: Array) -> Array:
    """Turn cues × rows × columns into a map in proportion to the chance of gaze, with peak 1."""
    evidence = np.einsum("k,k...->...", weights, cues)
    saliency: Array = np.exp(np.maximum(evidence - evidence.max(), -30))
    return saliency


class Example(NamedTuple):
    """Some frames of one clip."""

    cues: Array
    """Frames × cues × cells."""
    gaze: Array
    """Frames × cells: each cell's share of the frame's gaze."""


def fit_weights(examples: Sequence[Example]) -> dict[str, float]:
    """Find the weights that make the gaze likeliest, with every clip counting the same."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    spread = np.sqrt(np.mean([e.cues.var(axis=2).mean(axis=0) for e in examples], axis=0)) + 1e-6

    def cost(scaled: Array) -> tuple[float, Array]:
        weights = (scaled / spread).astype(np.float32)
        surprise, slope = 0.0, np.zeros(len(CUES))
        for cues, gaze in examples:
            log_chance = log_softmax(weights @ cues, axis=1)
            surprise -= (gaze * log_chance).sum(axis=1).mean() / len(examples)
            excess = np.exp(log_chance) - gaze
            slope += (cues @ excess[..., None]).mean(axis=0)[:, 0] / len(examples)
        return surprise + _RIDGE * float(scaled @ scaled) / 2, slope / spread + _RIDGE * scaled

    best = minimize(cost, np.zeros(len(CUES)), jac=True, method="L-BFGS-B", tol=1e-6).x
    return dict(zip(CUES, (best / spread).round(4).tolist(), strict=True))
