"""Search on real RGB-D pictures: objects reached, planning time, and stereo accuracy.

Usage: python -m benchmarks.search.pictures ../shared/data/rgbd
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from saccadia.attention.search.plan import plan_search
from saccadia.attention.search.settings import SearchSettings
from saccadia.hal.cameras.pictures import read_depth, read_rgb
from saccadia.hal.cameras.stereo import disparity

FOV_DEG = 62.7
FOVEA_PX = 28


def planned(**settings):
    def choose(image, depth, count):
        given = SearchSettings(**settings)
        plan = plan_search(image, depth, fov_deg=FOV_DEG, gates=count, settings=given)
        return [(gate.y, gate.x) for gate in plan.gates]

    return choose


def random_gates(image, depth, count, rng=np.random.default_rng(0)):  # noqa: B008
    return rng.choice(np.argwhere(depth > 0), count)


def gradient_peaks(image, depth, count):
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    gradient = cv2.GaussianBlur(np.hypot(*np.gradient(grey)), (0, 0), FOVEA_PX / 3) * (depth > 0)
    gates = []
    for _ in range(count):
        x, y = cv2.minMaxLoc(gradient)[3]
        cv2.circle(gradient, (x, y), 2 * FOVEA_PX, 0, cv2.FILLED)
        gates.append((y, x))
    return gates


def reached(scenes, choose, gates_an_object):
    """Return each scene's objects with a gate on their own pixels, its objects and its gates."""
    counts = []
    for image, depth, labels in scenes:
        objects = set(np.unique(labels).tolist()) - {0, 1}
        gates = choose(image, depth, gates_an_object and gates_an_object * len(objects))
        counts.append((len(objects & {labels[y, x] for y, x in gates}), len(objects), len(gates)))
    return np.array(counts)


def coverage(scenes):
    print("| Gates by | Two for each object | One for each object |\n|---|---|---|")
    for name, choose, repeats in (
        ("`search`", planned(), 1),
        ("without depth", planned(use_depth=False), 1),
        ("without the depth utility", planned(k=0), 1),
        ("without memorisation", planned(gamma=0), 1),
        ("without frequency", planned(delta=0), 1),
        ("gradient peaks with inhibition, where there is depth", gradient_peaks, 1),
        ("chance, where there is depth", random_gates, 20),
    ):
        totals = [reached(scenes * repeats, choose, each).sum(axis=0) for each in (2, 1)]
        print(f"| {name} |", " | ".join(f"{hit / all_:.1%}" for hit, all_, _ in totals), "|")
    hits, objects, gates = reached(scenes, planned(), None).T
    print(f"\nStopping rule: {gates.tolist()} gates for {objects.tolist()} objects;")
    print(f"{hits.sum()} of {objects.sum()} objects reached ({hits.sum() / objects.sum():.1%})\n")


def timing(scenes):
    for size in ((320, 240), (640, 480), (1280, 960), (2560, 1920)):
        seconds = []
        for scene in scenes:
            image, depth = (cv2.resize(a, size, interpolation=cv2.INTER_NEAREST) for a in scene[:2])
            start = time.process_time()
            plan_search(image, depth, fov_deg=FOV_DEG)
            seconds.append(time.process_time() - start)
        median, worst = 1000 * np.quantile(seconds, [0.5, 1])
        print(f"Planning at {size[0]}×{size[1]}: median {median:.1f} ms, worst {worst:.1f} ms")


def stereo(folder):
    left, right, truth = (read_rgb(folder / f"aloe{end}") for end in ("L.jpg", "R.jpg", "GT.png"))
    found, truth = disparity(left, right), truth[..., 0]
    errors = np.abs(found - truth)[(found > 0) & (truth > 0)]
    print(
        f"\nAloe: {len(errors) / np.count_nonzero(truth):.1%} of the pixels with a true disparity "
        f"matched; median error {np.median(errors):.2f} px; {np.mean(errors <= 2):.1%} within 2 px"
    )


def main(folder):
    cv2.setNumThreads(1)
    scenes = [
        (
            read_rgb(path),
            read_depth(path.with_name(path.name.replace("_rgb", "_depth"))),
            read_rgb(path.with_name(path.name.replace("_rgb", "_labels")))[..., 0],
        )
        for path in sorted(folder.glob("mosd/*_rgb.png"))
    ]
    coverage(scenes)
    timing(scenes)
    stereo(folder / "aloe")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
