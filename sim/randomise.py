"""Variation of the rig from episode to episode, so that a policy cannot lean on one rig."""

from typing import Self

import numpy as np
from pydantic import model_validator

from saccadia.hal.spec import RigSpec
from saccadia.hal.support.settings import Settings
from saccadia.sim.world.motion import AmountSpan


class Randomise(Settings):
    """Ranges to draw from by seed. What is left out stays as the rig has it."""

    delay_s: AmountSpan | None = None
    """The camera's delay."""
    noise: AmountSpan | None = None
    """The sensor's noise, in grey levels."""
    command_s: AmountSpan | None = None
    """The time that the head takes to serve a command."""

    @model_validator(mode="after")
    def _fits_a_rig(self) -> Self:
        self._at(RigSpec(), [1.0] * 3)
        return self

    def draw(self, spec: RigSpec, rng: np.random.Generator) -> RigSpec:
        """Return `spec` with a value drawn uniformly from each range."""
        return self._at(spec, rng.random(3).tolist())

    def _at(self, spec: RigSpec, shares: list[float]) -> RigSpec:
        keys = ("camera", "delay_s"), ("camera", "noise"), ("head", "command_s")
        for (table, key), share in zip(keys, shares, strict=True):
            if span := getattr(self, key):
                spec = spec.updated({table: {key: span[0] + share * (span[1] - span[0])}}, "rig")
        return spec
