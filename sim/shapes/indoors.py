"""Rooms and their furniture."""

import numpy as np

from saccadia.sim.shapes.mesh import Material, Mesh, Vector, box, facets

_BOARD_M, _SHELF_PITCH_M = 0.03, 0.45


def room(size: Vector, surface: Material) -> list[Mesh]:
    """Build four walls and a ceiling, seen from the inside."""
    outside = box(size, surface)
    floorless = slice(0, -2)
    return [facets(outside.corners[floorless, ::-1], outside.uv[floorless, ::-1], surface)]


def table(size: Vector, surface: Material) -> list[Mesh]:
    """Build a table."""
    length, width, height = size
    corners = [(x * length, y * width, 0.0) for x in (-0.44, 0.44) for y in (-0.44, 0.44)]
    return [
        box((length, width, 0.06 * height), surface, (0, 0, 0.94 * height)),
        *(box((0.05, 0.05, 0.94 * height), surface, corner) for corner in corners),
    ]


def shelves(size: Vector, surface: Material) -> list[Mesh]:
    """Build a bookcase that opens towards x."""
    depth, width, height = size
    levels = np.linspace(0.02 * height, height, max(1, round(height / _SHELF_PITCH_M)) + 1)
    return [
        box((_BOARD_M, width, height), surface, (-depth / 2, 0, 0)),
        *(box((depth, _BOARD_M, height), surface, (0, y, 0)) for y in (-width / 2, width / 2)),
        *(box((depth, width, _BOARD_M), surface, (0, 0, z - _BOARD_M)) for z in levels),
    ]
