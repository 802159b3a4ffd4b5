"""Exponential running means, over steps of any length."""

import math

from saccadia.hal.support.arrays import Array


def share_of(step: float, memory: float) -> float:
    """Return the share of a running mean that a step replaces. Both are times, or both angles."""
    return -math.expm1(-step / memory)


def towards(old: Array, new: Array, share: float) -> Array:
    """Return a running mean's next value."""
    moved: Array = old + share * (new - old)
    return moved
