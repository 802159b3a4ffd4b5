"""Buildings, plants and street furniture."""

from functools import lru_cache

import numpy as np

from saccadia.sim.shapes.materials import lettering, mottle, paint, rgb, to_picture
from saccadia.sim.shapes.mesh import Material, Mesh, Part, Vector, ball, box, cylinder, panels

_WALLS = ("#d9b98a", "#b5654a", "#e6ddca", "#93a8b2", "#cf8f62", "#a7b08f", "#c9a4a0")
_SHOPS = (
    ("BAKERY", "#8a3b2c"), ("BOOKS", "#24506e"), ("CAFE", "#2f5d46"), ("FLOWERS", "#7c3f6b"),
    ("MARKET", "#b7791f"), ("CYCLES", "#33383f"),
)  # fmt: skip
_STOREY_M, _BAY_M = 3.1, 2.6
_STEEL = "#33414a"


def building(size: Vector, variant: int, colour: str | None) -> list[Mesh]:
    """Build a house with a shop that faces x. Variants differ in colour and by a storey."""
    depth, width, height = size
    colour = colour or _WALLS[variant % len(_WALLS)]
    storeys = max(1, round(height / _STOREY_M) - 1 - variant * 2 % 3 % 2)
    top = (storeys + 1) * _STOREY_M
    bays, x = max(1, round(width / _BAY_M)), depth / 2
    stretch = (1, width / bays / _STOREY_M, 1)
    upper = box((depth, bays * _STOREY_M, top - _STOREY_M), _storey(colour), (0, 0, _STOREY_M))
    stone, glass = paint("#e4dfd3", "plaster"), _shop_window(variant % 3)
    name, shop_colour = _SHOPS[variant % len(_SHOPS)]
    meshes = [
        upper.scaled(stretch),
        box((depth, width, _STOREY_M), paint(colour, "brick")),
        box((depth + 0.5, width, 0.35), stone, (0, 0, top)),
        box((depth + 0.2, width, 0.16), stone, (0, 0, _STOREY_M)),
        box((0.12, 0.86 * width, 2.95), paint(shop_colour), (x, 0, 0)),
        _poster(x + 0.08, min(3.6, 0.8 * width), 2.35, 2.93, _shop_sign(name, shop_colour)),
    ]
    for bay in range(bays):
        y, sill = 0.84 * width * ((bay + 0.5) / bays - 0.5), 0.1 if bay == bays // 2 else 0.6
        meshes.append(box((0.16, 0.74 * width / bays, 2.25 - sill), glass, (x, y, sill)))
    return meshes


def shelter() -> list[Mesh]:
    """Build a bus shelter that opens towards x, with a bench, a poster and the stop's flag."""
    steel, roof = paint(_STEEL), paint("#1f6f8b")
    fascia = lettering("BUS STOP", "#1f6f8b", 7)
    flag = lettering("BUS", "#f2c230", 1.3)
    return [
        box((1.7, 4.0, 0.3), roof, (0, 0, 2.35)),
        box((1.9, 4.2, 0.05), paint("#c5ccd0"), (0, 0, 2.65)),
        *(_poster(0.86, 2.1, 2.35, 2.65, fascia).moved(heading=turn) for turn in (0, np.pi)),
        *(box((0.07, 0.07, 2.35), steel, (-0.7, y, 0)) for y in (-1.85, -0.62, 0.62, 1.85)),
        *(box((0.07, 0.07, 2.35), steel, (0.6, y, 0)) for y in (-1.85, 1.85)),
        *(box((0.04, 3.7, 0.04), steel, (-0.7, 0, z)) for z in (0.2, 1.0)),
        box((1.3, 0.1, 2.0), steel, (-0.05, 1.85, 0.25)),
        box((1.14, 0.13, 1.8), _advert(), (-0.05, 1.85, 0.35)),
        *(mesh.moved((-0.35, 0.3, 0)) for mesh in bench()),
        cylinder((0.07, 0.07, 2.6), steel, (0.8, -2.9, 0), sides=6),
        box((0.05, 0.66, 0.5), flag, (0.8, -2.9, 2.6)),
        box((0.1, 0.34, 0.5), paint("#eeeae0", "stripes"), (0.8, -2.9, 1.3)),
    ]


def bench() -> list[Mesh]:
    """Build a slatted bench that faces x."""
    wood, steel = paint("#a8713f", "wood"), paint(_STEEL)
    return [
        box((0.45, 1.8, 0.05), wood, (0, 0, 0.42)),
        *(box((0.04, 1.8, 0.11), wood, (-0.23, 0, z)) for z in (0.56, 0.73)),
        *(box((0.4, 0.05, 0.42), steel, (0, y, 0)) for y in (-0.75, 0.75)),
        *(box((0.04, 0.05, 0.84), steel, (-0.26, y, 0)) for y in (-0.75, 0.75)),
    ]


def lamp() -> list[Mesh]:
    """Build a street lamp that leans towards x."""
    steel = paint(_STEEL)
    return [
        cylinder((0.17, 0.17, 1.0), steel, sides=6),
        cylinder((0.1, 0.1, 5.2), steel, sides=6),
        box((1.1, 0.07, 0.07), steel, (0.5, 0, 5.15)),
        box((0.55, 0.24, 0.1), paint("#eef0e6"), (0.95, 0, 5.05)),
    ]


def plant(rng: np.random.Generator, colour: str | None, trunk_m: float) -> list[Part]:
    """Build a tree, or a bush if it has no trunk, whose three boughs sway out of step."""
    leaves, spread = paint(colour or "#5a8c3e", "leaves"), 1.0 if trunk_m else 0.45
    parts = []
    for bough, gain in enumerate((0.1, -0.07, 0.13)):
        angle = 2.1 * bough + rng.uniform(0, 0.8)
        centre = spread * np.array([0.65 * np.cos(angle), 0.65 * np.sin(angle), 0.45 * bough])
        tufts = []
        for width in spread * rng.uniform(0.9, 1.7, 6):
            x, y, z = centre + spread * rng.uniform((-0.6, -0.6, -0.3), (0.6, 0.6, 0.9))
            tufts.append(ball((width, width, 0.85 * width), leaves, (x, y, max(0, z + trunk_m)), 8))
        parts.append(Part(tufts, gain / spread**0.5, (0.0, 0.0, trunk_m / 2)))
    if trunk_m:
        parts.append(
            Part([cylinder((0.26, 0.26, trunk_m + 0.7), paint("#5d4734", "wood"), sides=7)])
        )
    return parts


def _poster(x: float, width: float, bottom: float, top: float, picture: Material) -> Mesh:
    half = width / 2
    return panels([(x, -half, bottom), (x, half, bottom), (x, half, top), (x, -half, top)], picture)


@lru_cache(maxsize=len(_SHOPS))
def _shop_sign(name: str, colour: str) -> Material:
    return lettering(name, colour, 6)


@lru_cache(maxsize=32)
def _storey(colour: str) -> Material:
    """One bay of one storey: a sash window in a plastered wall."""
    wall = rgb(colour) * (1 + 0.025 * mottle(np.random.default_rng(1), 20))[..., None]
    wall[22:100, 34:94] = rgb("#f0ece2")
    wall[27:95, 40:88] = np.linspace(rgb("#7f9fb8"), rgb("#2c3d4c"), 68)[:, None]
    wall[27:95, 62:66] = wall[50:53, 40:88] = wall[98:103, 29:99] = rgb("#f0ece2")
    wall[103:107, 31:97] *= 0.72
    return Material(to_picture(wall), _STOREY_M)


@lru_cache(maxsize=3)
def _shop_window(seed: int) -> Material:
    """Goods on two shelves, behind glass that mirrors the sky."""
    rng = np.random.default_rng(seed)
    inside = np.tile(np.linspace(rgb("#8a7a5c"), rgb("#3a3c40"), 64)[:, None], (1, 80, 1))
    for shelf in (34, 56):
        inside[shelf : shelf + 2] = rgb("#d9d2c2")
        for left in range(5, 72, 12):
            top, right = shelf - rng.integers(6, 15), left + rng.integers(6, 11)
            inside[top:shelf, left:right] = rgb(rng.choice(_WALLS)) * rng.uniform(0.8, 1.15)
    slant = np.add.outer(np.arange(64), np.arange(80))[..., None]
    sheen = 0.2 + 0.16 * (np.abs(slant - 42) < 13)
    return Material(to_picture(inside + sheen * (rgb("#a9c8e0") - inside)))


def _advert() -> Material:
    """A sunset over the sea."""
    down, across = np.mgrid[0:1.6:96j, 0:1:60j][..., None]
    dusk = rgb("#f6c35b") + (rgb("#e2604a") - rgb("#f6c35b")) * down
    is_sea = down > 1.05 + 0.03 * np.sin(across * 14)
    is_sun = np.hypot(across - 0.5, down - 0.8) < 0.24
    return Material(to_picture(np.select([is_sea, is_sun], [rgb("#27618c"), rgb("#fff3d0")], dusk)))
