"""People: a trunk and limbs that swing, on foot or seated, in clothes drawn by lot."""

from typing import Literal, TypeAlias

import numpy as np

from saccadia.hal.support.arrays import Image
from saccadia.sim.shapes.materials import mottle, rgb, to_picture
from saccadia.sim.shapes.mesh import Material, Mesh, Part, ball, joined, lathe

Clothes: TypeAlias = Literal["casual", "coat"]

_TOPS = (
    "#c8402f", "#2f6db5", "#e2b13c", "#3c8f5f", "#e9e4d8", "#7a4a9c", "#dd7a2e", "#2b8f9c",
    "#b8375f", "#44506b", "#8a9a45", "#a9c4de",
)  # fmt: skip
_TROUSERS = ("#2d3c5c", "#30323a", "#5c4a3a", "#48628c", "#8c7f62")
_SKINS = ("#efc6a4", "#dba57c", "#b17a52", "#7d5136")
_HAIR = ("#2a211d", "#553620", "#b58f4c", "#8e8c8a", "#7c3a1e")

# The outfit's four columns, as windows of the picture. Each spans its piece from bottom to top.
_HEAD, _TRUNK, _ARM, _LEG = ((i / 4 + 0.002, 0.004, (i + 1) / 4 - 0.002, 0.996) for i in range(4))
_CLOTH, _THIGH = (0.252, 0.25, 0.498, 0.75), (0.752, 0.4, 0.998, 0.9)
_HIP_M, _SHOULDER_M = 0.92, 1.42
_SEAT_DROP_M = 0.42
"""How much lower the hips are on a chair."""


def person(
    rng: np.random.Generator, variant: int, colour: str | None, clothes: Clothes, seated: bool
) -> list[Part]:
    """Build a person of 1.64 to 1.85 m. A swing of one is a full stride, or a raised arm."""
    outfit = Material(_outfit(rng, colour or _TOPS[variant % len(_TOPS)], clothes))
    scale = rng.uniform(0.94, 1.06)

    def part(meshes: list[Mesh], gain: float, pivot_m: float, gesture: float = 0.0) -> Part:
        if seated:
            meshes = [mesh.moved((0, 0, -_SEAT_DROP_M)) for mesh in meshes]
            gain, pivot_m = 0.0, pivot_m - _SEAT_DROP_M
        sized = joined(mesh.scaled([scale] * 3) for mesh in meshes)
        return Part(sized, gain, (0.0, 0.0, pivot_m * scale), gesture_gain=gesture)

    chest = [(0.1, 0.8), (0.185, 0.9), (0.17, 1.1), (0.2, 1.38), (0.17, 1.46), (0.05, 1.5)]
    trunk = lathe([*chest, (0.05, 1.56)], outfit).scaled((0.7, 1, 1)).mapped(*_TRUNK)
    head = ball((0.21, 0.185, 0.25), outfit, (0.01, 0, 1.5), sides=10).mapped(*_HEAD)
    arm_profile = [(0.01, 0.76), (0.04, 0.82), (0.042, 0.92), (0.058, 1.4), (0.01, 1.46)]
    arm = lathe(arm_profile, outfit, sides=6).mapped(*_ARM)
    leg_profile = [(0.055, 0.03), (0.062, 0.2), (0.075, 0.5), (0.098, 0.88), (0.05, 0.96)]
    leg = lathe(leg_profile, outfit, sides=7).mapped(*_LEG)
    shoe = ball((0.27, 0.11, 0.1), outfit, (0.05, 0, 0), sides=6).mapped(0.8, 0.01, 0.9, 0.03)
    body = [trunk, head, *(_outerwear(rng, outfit, seated) if clothes == "coat" else ())]
    if seated:
        shin = leg.scaled((1, 0.8, 0.55)).moved((0.38, 0, _SEAT_DROP_M))
        thigh = ball((0.56, 0.17, 0.17), outfit, (0.17, 0, 0.82), sides=6).mapped(*_THIGH)
        lap = [shin, thigh, shoe.moved((0.38, 0, _SEAT_DROP_M))]
        body += [mesh.moved((0, y, 0)) for mesh in lap for y in (0.1, -0.1)]
    parts = [part(body, 0.0, _HIP_M * seated, gesture=0.08 * seated)]
    for side, gesture in ((1, -0.6), (-1, -1.15)):
        hip, shoulder = (0, 0.09 * side, 0), (0, 0.235 * side, 0)
        if not seated:
            parts.append(part([leg.moved(hip), shoe.moved(hip)], 0.4 * side, _HIP_M))
        parts.append(part([arm.moved(shoulder)], -0.45 * side, _SHOULDER_M, gesture))
    return parts


def _outerwear(rng: np.random.Generator, outfit: Material, seated: bool) -> list[Mesh]:
    """Build the skirts of a coat, and by lot a hat and a rucksack of the trousers' cloth."""
    skirts = lathe([(0.24, rng.uniform(0.5, 0.7)), (0.19, 1.05)], outfit).scaled((0.8, 1, 1))
    hat = lathe([(0.15, 1.68), (0.105, 1.7), (0.09, 1.78), (0.0, 1.79)], outfit)
    rucksack = ball((0.2, 0.3, 0.42), outfit, (-0.17, 0, 1.02), sides=8)
    extras = [mesh.mapped(*_THIGH) for mesh in (hat, rucksack) if rng.random() < 0.45]
    return extras if seated else [skirts.mapped(*_CLOTH), *extras]


def _outfit(rng: np.random.Generator, top_colour: str, clothes: Clothes) -> Image:
    trousers, skin, hair = (rgb(rng.choice(kinds)) for kinds in (_TROUSERS, _SKINS, _HAIR))
    up, around = np.mgrid[1:0:128j, -1:1:64j][..., None]
    off_front = np.abs(around)
    folds = 1 + 0.07 * mottle(rng, 14, 9)[:, ::2, None]
    bands, checks = np.sin(up * 38) > 0, np.sin(around * 19) > 0
    weaves = (1.1 - 0.35 * bands, 1.15 - 0.2 * bands - 0.2 * checks, 1 - 0.5 * (off_front < 0.07))
    if clothes == "coat":
        quilting, scarf = np.abs(np.sin(up * 24)), up > 0.8
        weaves = (np.ones_like(up), 0.85 + 0.2 * quilting, 1 + 0.6 * scarf)
    cloth = rgb(top_colour) * weaves[rng.integers(len(weaves))] * folds

    hairline = np.where(off_front < 0.36, 0.76, rng.choice([0.08, 0.42]))
    head = np.where(up > hairline, hair * folds, skin)
    eyes = (np.abs(off_front - 0.13) < 0.05) & (np.abs(up - 0.55) < 0.035)
    mouth = (off_front < 0.1) & (np.abs(up - 0.27) < 0.02)
    head = np.select([eyes, mouth], [0.3 * hair, skin * (0.8, 0.55, 0.55)], head)
    trunk = np.select([up > 0.9, up > 0.2], [skin, cloth], trousers * folds)
    arm = np.where(up > rng.choice([0.17, 0.17, 0.6]), 0.92 * cloth, skin)
    leg = np.where(up > 0.06, trousers * folds**2, rgb(rng.choice(["#25221f", "#e4e1da"])))
    return to_picture(np.hstack([head, trunk, arm, leg]))
