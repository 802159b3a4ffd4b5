"""Score the `follow` preset on real footage: the CAVIAR1 clip of the SBI 2015 collection.

    python -m benchmarks.control.follow_footage ../shared/data/sbi2015

A man walks away down a corridor, stands, walks on, is passed by a woman and leaves behind a pillar.
The clip's masks do not tell people apart, so he is followed through them by the top of his head.
"""

import math
from pathlib import Path

import click
import cv2
import numpy as np

import saccadia
from benchmarks.control.probes import UPPER_BODY, off_centre
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.scenarios.benchmark.tables import ReportTable

FOOTAGE_FOV_DEG = 60
FIRST_CROWN, FIRST_HEIGHT_PX = (345, 166), 85
REACH_PX = 10
"""His head moves less than this in a frame."""
POLICIES = {
    "follow": ("attention", "follow"),
    "attention": ("attention", None),
    "tracker": ("tracker", None),
    "still": ("still", None),
}


def chests(masks):
    """Yield the middle of the man's upper body in each frame, in pixels, until he leaves."""
    (x, y), height = FIRST_CROWN, FIRST_HEIGHT_PX
    for mask in masks:
        _, labels, boxes, _ = cv2.connectedComponentsWithStats((mask == 255).astype(np.uint8))
        near = labels[y - REACH_PX : y + REACH_PX, x - REACH_PX : x + REACH_PX]
        rows, columns = np.nonzero(near)
        if not rows.size:
            return
        x, y = x - REACH_PX + round(columns.mean()), y - REACH_PX + rows[0]
        _, _, _, tall, _ = boxes[near[rows[0], columns[0]]]
        # A sudden change is the woman's mask touching his, or his own breaking up.
        height = tall if 0.8 < tall / height < 1.2 else height
        yield x, y + UPPER_BODY / 2 * height


def places(video, directions, policy_name, preset, fov_deg, seed):
    """Yield how far out in the picture the man is, from when it can first show him."""
    with saccadia.make_env(footage=video, footage_fov_deg=FOOTAGE_FOV_DEG, fov_deg=fov_deg) as env:
        policy, rig = saccadia.make_policy(policy_name, env, preset=preset), env.rig.spec
        observation, info = env.reset(seed=seed)
        first = next(i for i, way in enumerate(directions) if off_centre(way, Pose(), rig) <= 1)
        while (frame := round(info["t"] * rig.camera.fps)) < len(directions):
            if frame >= first:
                yield off_centre(directions[frame], info["truth"].pose, rig)
            observation, _, _, _, info = env.step(policy(observation))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--fov", "fovs", multiple=True, type=float, default=[40, 30])
@click.option("--seeds", default=3)
def main(folder, fovs, seeds):
    cv2.setNumThreads(1)
    masks = np.load(folder / "CAVIAR1.masks.npz")["masks"]
    whole = Pinhole.from_fov(masks.shape[2], masks.shape[1], math.radians(FOOTAGE_FOV_DEG))
    directions = whole.directions(np.array(list(chests(masks))), Pose())
    rows = []
    for fov_deg in fovs:
        rows.append([f"{fov_deg:g}° of {FOOTAGE_FOV_DEG}°"])
        for name, preset in POLICIES.values():
            video = folder / "CAVIAR1.mp4"
            runs = (places(video, directions, name, preset, fov_deg, s) for s in range(seeds))
            out = np.array([place for run in runs for place in run])
            rows[-1].append(f"{np.mean(out <= 1):.0%} ({np.mean(out <= 0.5):.0%})")
    caption = "His upper body in view (in the central half), from when he walks into the home view"
    click.echo(ReportTable(caption, ["camera's view", *POLICIES], rows, []).text())


if __name__ == "__main__":
    main()
