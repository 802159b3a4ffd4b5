"""For paper_figures.py: the IMM against the map's peak, through the limited head."""

import math

import numpy as np
import pandas as pd

import saccadia
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.robot.loop import closed_loop
from saccadia.scenarios.reporting.output import progress_bar
from saccadia.scenarios.viewing.gaze_metrics import score_places
from saccadia.scenarios.viewing.score import START_S

FOOTAGE_FOV_DEG, CAMERA_FOV_DEG = 45, 30
SEEDS = range(8)
POLICIES = {
    "paper": ("paper", {}),
    "its peak": ("argmax", {"preset": "paper"}),
    "paper without removal": ("paper", {"motion": {"remove_camera_motion": False}}),
    "attention": ("attention", {}),
    "argmax": ("argmax", {}),
}
PAIRS = (("paper", "its peak"), ("paper", "paper without removal"), ("attention", "argmax"))


def infos(env, name, seed):
    """Yield the info of an episode's reset and of each step."""
    policy_name, options = POLICIES[name]
    steps = closed_loop(env, saccadia.make_policy(policy_name, env, **options), seed)
    yield env.info
    yield from (step.info for step in steps)


def on_footage(clips, seconds):
    """Score where the head points inside each clip against people's gaze."""
    rows = {}
    for clip in progress_bar("Through the head", clips, unit="clip"):
        whole = Pinhole.from_fov(*clip.video.display_size, math.radians(FOOTAGE_FOV_DEG))
        view = {"fov_deg": CAMERA_FOV_DEG, "width": 200, "height": 150, "seconds": seconds}
        with saccadia.make_env(
            footage=clip.video.path, footage_fov_deg=FOOTAGE_FOV_DEG, **view
        ) as env:
            for name in POLICIES:
                scores = []
                for info in infos(env, name, seed=0):
                    gaze, _ = clip.gaze_at(info["t"])
                    if info["t"] >= START_S and len(gaze):
                        pixel = whole.pixels(np.array(info["truth"].pose), Pose())
                        # A head that has run off the clip counts as at its edge.
                        place = clip.place_of(*clip.video.stored_pixel(*pixel)).clip(0, 1)
                        scores.append(score_places(place[None], gaze, clip.aspect))
                for key, value in zip(("hits", "squared_error"), np.mean(scores, 0), strict=True):
                    rows.setdefault((key, name), {})[clip.name] = value
    return pd.DataFrame(rows)


def at_bus_stop(seconds):
    """Score each seed against the simulation's own truth."""
    rows = {}
    with saccadia.make_env("bus-stop", seconds=seconds) as env:
        for seed in progress_bar("At the bus stop", SEEDS, unit="seed"):
            for name in POLICIES:
                metrics = saccadia.Metrics(env.rig.spec.limits, env.task)
                for info in infos(env, name, seed):
                    metrics.add(info)
                for key in ("time_on_target", "travel_deg", "reversals"):
                    rows.setdefault((key, name), {})[seed] = metrics.summary()[key]
    return pd.DataFrame(rows)
