"""People: a trunk and four limbs that swing, in clothes drawn by lot."""

import numpy as np

from saccadia.hal.support.arrays import Image
from saccadia.sim.shapes.materials import mottle, rgb, to_picture
from saccadia.sim.shapes.mesh import Material, Mesh, Part, ball, joined, lathe

_TOPS = (
    "#c8402f", "#2f6db5", "#e2b13c", "#3c8f5f", "#e9e4d8", "#7a4a9c", "#dd7a2e", "#2b8f9c",
    "#b8375f", "#44506b", "#8a9a45", "#a9c4de",
)  # fmt: skip
_TROUSERS = ("#2d3c5c", "#30323a", "#5c4a3a", "#48628c", "#8c7f62")
_SKINS = ("#efc6a4", "#dba57c", "#b17a52", "#7d5136")
_HAIR = ("#2a211d", "#553620", "#b58f4c", "#8e8c8a", "#7c3a1e")

# The outfit's four columns, as windows of the picture. Each spans its piece from bottom to top.
_HEAD, _TRUNK, _ARM, _LEG = ((i / 4 + 0.002, 0.004, (i + 1) / 4 - 0.002, 0.996) for i in range(4))
_HIP_M, _SHOULDER_M = 0.92, 1.42


def person(rng: np.random.Generator, variant: int, colour: str | None) -> list[Part]:
    """Build a person of 1.64 to 1.85 m. A swing of one is a full stride."""
    outfit = Material(_outfit(rng, colour or _TOPS[variant % len(_TOPS)]))
    scale = rng.uniform(0.94, 1.06)

    def part(meshes: list[Mesh], gain: float = 0.0, pivot_m: float = 0.0) -> Part:
        sized = joined(mesh.scaled([scale] * 3) for mesh in meshes)
        return Part(sized, gain, (0.0, 0.0, pivot_m * scale))

    chest = [(0.1, 0.8), (0.185, 0.9), (0.17, 1.1), (0.2, 1.38), (0.17, 1.46), (0.05, 1.5)]
    trunk = lathe([*chest, (0.05, 1.56)], outfit).scaled((0.7, 1, 1)).mapped(*_TRUNK)
    head = ball((0.21, 0.185, 0.25), outfit, (0.01, 0, 1.5), sides=10).mapped(*_HEAD)
    arm_profile = [(0.01, 0.76), (0.04, 0.82), (0.042, 0.92), (0.058, 1.4), (0.01, 1.46)]
    arm = lathe(arm_profile, outfit, sides=6).mapped(*_ARM)
    leg_profile = [(0.055, 0.03), (0.062, 0.2), (0.075, 0.5), (0.098, 0.88), (0.05, 0.96)]
    leg = lathe(leg_profile, outfit, sides=7).mapped(*_LEG)
    shoe = ball((0.27, 0.11, 0.1), outfit, (0.05, 0, 0), sides=6).mapped(0.8, 0.01, 0.9, 0.03)
    parts = [part([trunk, head])]
    for side in (1, -1):
        hip = (0, 0.09 * side, 0)
        parts.append(part([leg.moved(hip), shoe.moved(hip)], 0.4 * side, _HIP_M))
        parts.append(part([arm.moved((0, 0.235 * side, 0))], -0.45 * side, _SHOULDER_M))
    return parts


def _outfit(rng: np.random.Generator, top_colour: str) -> Image:
    trousers, skin, hair = (rgb(rng.choice(kinds)) for kinds in (_TROUSERS, _SKINS, _HAIR))
    up, around = np.mgrid[1:0:128j, -1:1:64j][..., None]
    off_front = np.abs(around)
    folds = 1 + 0.07 * mottle(rng, 14, 9)[:, ::2, None]
    bands, checks = np.sin(up * 38) > 0, np.sin(around * 19) > 0
    weaves = (1.1 - 0.35 * bands, 1.15 - 0.2 * bands - 0.2 * checks, 1 - 0.5 * (off_front < 0.07))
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
