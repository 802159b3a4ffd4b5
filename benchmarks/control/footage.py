"""How often the head is on a real pedestrian in PETS 2009, at several fields of view.

    python -m benchmarks.control.footage ../shared/data/pets2009

Each row runs `saccadia run --footage` and scores every step of its trace against the annotated
boxes of that frame. A step is a hit when the gaze is within 2° of some person's box.
"""

import math
import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd

import saccadia
from saccadia.hal.cameras.video import Video
from saccadia.hal.geometry import Pinhole, Pose, to_rays

VIEWS = (70, 35), (70, 20), (50, 35), (100, 60)
"""The footage's field of view and the camera's, in degrees."""


def hits(trace, boxes, video, footage_fov_deg):
    """Return the share of the trace's steps that are within 2° of a box."""
    wide = Pinhole.from_fov(video.width, video.height, math.radians(footage_fov_deg))
    steps = trace.assign(frame=(trace.t * video.fps).round().astype(int), step=trace.index)
    pairs = steps.merge(boxes, on="frame")
    gaze = np.radians(pairs[["pan_deg", "tilt_deg"]].to_numpy())
    corner = pairs[["x", "y"]].to_numpy()
    nearest = wide.pixels(gaze, Pose()).clip(corner, corner + pairs[["w", "h"]].to_numpy())
    cosine = (to_rays(wide.directions(nearest, Pose())) * to_rays(gaze)).sum(axis=1)
    return pairs.step[cosine >= math.cos(math.radians(2))].nunique() / len(trace)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--policy", "policies", multiple=True, default=("attention", "tracker", "argmax", "still")
)
def main(folder, policies):
    video, boxes = Video(folder / "vtest.avi"), pd.read_csv(folder / "vtest.boxes.csv")
    print(
        f"| `--footage-fov` | `--fov` | {' | '.join(policies)} |\n{'|---' * (2 + len(policies))}|"
    )
    for footage_fov_deg, fov_deg in VIEWS:
        shares = []
        for policy in policies:
            with tempfile.TemporaryDirectory() as out:
                view = {"footage_fov_deg": footage_fov_deg, "fov_deg": fov_deg}
                saccadia.run(footage=video.path, out=out, policy=policy, report=False, **view)
                trace = pd.read_csv(Path(out) / "trace.csv")
            shares.append(f"{hits(trace, boxes, video, footage_fov_deg):.1%}")
        print(f"| {footage_fov_deg} | {fov_deg} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
