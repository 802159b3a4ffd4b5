"""Rooms and their furniture."""

from dataclasses import replace

import numpy as np

from saccadia.sim.shapes.mesh import Material, Mesh, Vector, box, facets

_BOARD_M, _SHELF_PITCH_M = 0.03, 0.45
_FLOOR_DROP_M = 0.02
"""A room's floor lies this far below its base, so that a floor laid at the base hides it."""
_FLOOR_SHADE = 0.6
_TOP, _BOTTOM = (8, 9), (10, 11)


def room(size: Vector, surface: Material) -> list[Mesh]:
    """Build four walls, a ceiling and a darker floor, seen from the inside."""
    flooring = replace(surface, picture=(_FLOOR_SHADE * surface.picture).astype(np.uint8))
    tray = box((size[0], size[1], _FLOOR_DROP_M), flooring, (0, 0, -_FLOOR_DROP_M))
    return [_inside(box(size, surface), without=_BOTTOM), _inside(tray, without=_TOP)]


def _inside(solid: Mesh, without: tuple[int, int]) -> Mesh:
    """Turn a box inside out, and leave out the two triangles of one face."""
    corners, uv = (np.delete(values, without, 0)[:, ::-1] for values in (solid.corners, solid.uv))
    return facets(corners, uv, solid.paint)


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
