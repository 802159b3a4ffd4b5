"""Small worlds, and ways to look at them, for the tests of the simulator."""

import numpy as np

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec
from saccadia.sim.backend import SimBackend
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.world.actors import Actors
from saccadia.sim.world.scenery import Scenery
from saccadia.sim.world.world import World

WALL = {"at": [10.1, 0, -4], "size_m": [0.2, 24, 12], "colour": "gray", "texture": "brick"}
POST = {"at": [3, 0.9], "size_m": [0.2, 0.4, 3], "colour": "navy"}
RED_BALL = {"shape": "ball", "size_m": [0.5, 0.5, 0.5], "colour": "red", "texture": "glow"}
WALKER = {"shape": "person", "path": {"points": [[6, -3], [6, 4]]}}
CLEAN = {"width": 160, "height": 120, "noise": 0, "exposure_s": 0}


def yard(*actors, **world):
    """A brick wall 10 m ahead, a post in front of it, and `actors`."""
    return World.parse({"scenery": [WALL, POST], "actors": actors, **world})


def rig_in(world, camera=None, seed=0, **options):
    """A started rig with a clean camera, and its first frame."""
    rig = Rig(SimBackend(RigSpec.parse({"camera": CLEAN | (camera or {})}), world, **options))
    return rig, rig.reset(np.random.default_rng(seed))


def frames(rig, count, pan_rate=0.0):
    """Step a rig whose head turns left at `pan_rate` radians a second."""
    taken = []
    for _ in range(count):
        velocity = Pose(pan_rate, 0)
        rig.aim(Aim(rig.state().pose.advanced(velocity, 0.05), velocity))
        taken.append(rig.next_frame())
    return taken


def history(world, seed, seconds, rate=20):
    """The ground truth at each of a series of times."""
    cast = Actors(Scenery(world, BulletScene()), seed)
    return [cast.targets(step / rate) for step in range(round(seconds * rate))]


def redness(image):
    """How much of each pixel is the red ball's."""
    red, green, _ = image.astype(float).transpose(2, 0, 1)
    return np.where(red - green > 20, red - green, 0) / 255


def centroid(weights):
    rows, columns = np.indices(weights.shape)
    return np.array([np.average(columns, weights=weights), np.average(rows, weights=weights)])
