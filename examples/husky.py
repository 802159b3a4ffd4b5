"""The head on a Husky that drives, stops and watches, in a PyBullet world of your own.

`attention` takes its base to be still, so it follows well at the stops and less well on the way.
This prints how well. From this folder: python husky.py
"""

import argparse
import math

import numpy as np
import pybullet
import pybullet_data
from pybullet_utils.bullet_client import BulletClient

import saccadia

STEPS_A_FRAME = 8  # PyBullet's 240 Hz, and the camera's 30
FRAME_S = 1 / 30
WHEELS = [2, 3, 4, 5]  # left, right, left, right
ROUTE = [(2, 3, 3), (1.5, 2, 4), (1.5, 4, 2)]  # seconds, then left and right wheels in rad/s
WATCH_S = 4
ON_TARGET_DEG = 5


class Yard:
    """A Husky, some furniture, and an R2-D2 that goes to and fro."""

    def __init__(self, chequered=False):
        self.client = client = BulletClient(pybullet.DIRECT)
        client.setAdditionalSearchPath(pybullet_data.getDataPath())
        client.setGravity(0, 0, -9.81)
        floor = client.loadURDF("plane.urdf")
        if not chequered:  # PyBullet does not filter textures, so distant squares flicker.
            client.changeVisualShape(floor, -1, textureUniqueId=-1, rgbaColor=(0.5, 0.5, 0.5, 1))
        for place in (9, -3, 0), (10, 1, 0), (8, 4, 0):
            client.loadURDF("table/table.urdf", place, useFixedBase=True)
        self.husky = client.loadURDF("husky/husky.urdf")
        self.walker = client.loadURDF("r2d2.urdf", (7, 0, 0.5), useFixedBase=True)
        self.time = 0.0

    def advance(self, left, right):
        """Drive the wheels at these speeds for one frame."""
        self.time += FRAME_S
        self.client.setJointMotorControlArray(
            self.husky, WHEELS, pybullet.VELOCITY_CONTROL, targetVelocities=[left, right] * 2
        )
        place = 7, 2 * math.sin(0.5 * self.time), 0.5
        self.client.resetBasePositionAndOrientation(self.walker, place, (0, 0, 0, 1))
        for _ in range(STEPS_A_FRAME):
            self.client.stepSimulation()

    def error_deg(self, pose, mount):
        """Return the angle between the head's gaze and the R2-D2."""
        lens, rotation = mount.base_in_world()
        walker = self.client.getBasePositionAndOrientation(self.walker)[0]
        towards = rotation.inv().apply(walker - lens)
        pan, tilt = pose
        gaze = math.cos(tilt) * math.cos(pan), math.cos(tilt) * math.sin(pan), math.sin(tilt)
        return math.degrees(math.acos(min(1, towards @ gaze / np.linalg.norm(towards))))


def patrol(yard, route=ROUTE, **options):
    """Drive each leg of `route` and then watch. Yield each phase's name and its gaze errors."""
    mount = saccadia.BulletMount(yard.client, yard.husky, "user_rail_link", position_m=(0, 0, 0.02))
    with saccadia.make_env(mount=mount, **options) as env:
        policy = saccadia.make_policy("attention", env)
        obs, _ = env.reset(seed=0)
        for drive_s, *wheels in route:
            for phase, seconds, speeds in ("drive", drive_s, wheels), ("watch", WATCH_S, (0, 0)):
                errors = []
                for _ in range(round(seconds / FRAME_S)):
                    action = policy(obs)
                    yard.advance(*speeds)
                    obs, *_ = env.step(action)
                    errors.append(yard.error_deg(obs["pose"], mount))
                yield phase, np.array(errors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", action="store_true", help="show the camera's picture")
    parser.add_argument("--chequered", action="store_true", help="keep the floor's own texture")
    arguments = parser.parse_args()
    yard, mode = Yard(arguments.chequered), "human" if arguments.window else None
    legs = list(patrol(yard, render_mode=mode))
    print()  # PyBullet leaves its last warning without a line end.
    for phase in "drive", "watch":
        errors = np.concatenate([leg for name, leg in legs if name == phase])
        share = np.mean(errors < ON_TARGET_DEG)
        print(f"{phase}: {share:.0%} on target, median error {np.median(errors):.1f}°")
