"""What recording, the live page and the report cost, and how well an ignore zone is kept.

On a quiet machine: `python -m benchmarks.speed.operating [watching] [zones] [report] [memory]`.
"""

import http.client
import multiprocessing
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median

import cv2
import numpy as np

import saccadia
from benchmarks.speed.resident import resident_mb
from saccadia.attention.zones import Zone
from saccadia.robot.live.console import Console
from saccadia.robot.live.server import LiveServer
from saccadia.robot.loop import closed_loop
from saccadia.robot.recording.writer import Recorder

ROUNDS = 5
PAGE_PAUSE_S = 0.07


def watch(address: tuple[str, int], token: str, watching) -> None:
    """Ask as the page's script does. A browser's own drawing is not the robot's cost."""
    connection = http.client.HTTPConnection(*address)
    while True:
        connection.request("GET", f"/state?token={token}")
        connection.getresponse().read()
        watching.set()
        time.sleep(PAGE_PAUSE_S)


def step_cost(env, policy, steps: int, *, watched: bool, paced: bool) -> tuple[float, float]:
    """Return the loop's own time and the whole process's CPU time, in seconds a step."""
    loop = closed_loop(env, policy, 0)
    with ExitStack() as stack:
        takers = []
        if watched:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            recorder = stack.enter_context(Recorder(folder / "run.mcap", env.rig.spec, {}))
            console = Console("benchmark", "", policy)
            server, watching = stack.enter_context(LiveServer(console)), multiprocessing.Event()
            browser = multiprocessing.Process(
                target=watch, args=(server.server_address, server.token, watching)
            )
            browser.start()
            stack.callback(browser.kill)
            watching.wait()
            takers = [recorder.add, console.add]
        started, cpu, asleep = time.perf_counter(), time.process_time(), 0.0
        for step in islice(loop, steps):
            for take in takers:
                take(step)
            if paced:
                now = time.perf_counter()
                time.sleep(max(0.0, started + step.info["t"] - now))
                asleep += time.perf_counter() - now
        return (time.perf_counter() - started - asleep) / steps, (time.process_time() - cpu) / steps


def watching_costs() -> None:
    print("| Loop | Step alone | With both | Cost to the loop | CPU of all threads |")
    print("|---|---|---|---|---|")
    with saccadia.make_env("bus-stop") as env:
        policy = saccadia.make_policy("attention", env)
        step_cost(env, policy, 300, watched=True, paced=False)
        for label, steps, paced in (("free-running", 300, False), ("30 Hz", 90, True)):
            pairs = [
                [step_cost(env, policy, steps, watched=on, paced=paced) for on in (False, True)]
                for _ in range(ROUNDS)
            ]
            alone, both = (1000 * median(pair[side][0] for pair in pairs) for side in (0, 1))
            loop, cpu = (median(on[k] / off[k] - 1 for off, on in pairs) for k in (0, 1))
            print(f"| {label} | {alone:.2f} ms | {both:.2f} ms | {loop:+.0%} | {cpu:+.0%} |")


def zone_keeping(seeds: int = 3) -> None:
    """Count the steps with a target inside an ignore zone that people walk through."""
    zone = Zone(pan_deg=(-25, 10), tilt_deg=(-25, 10))
    print("\n| Policy | Steps with a target | Aimed inside the zone | Deepest |\n|---|---|---|---|")
    with saccadia.make_env("bus-stop", seconds=12) as env:
        for name in ("attention", "paper"):
            policy = saccadia.make_policy(name, env, ignore=[zone])
            aims = []
            for seed in range(seeds):
                steps = closed_loop(env, policy, seed)
                policy.look_at(*np.random.default_rng(seed).uniform((-45, -20), (30, 5)), seconds=1)
                decisions = (step.decision for step in steps)
                aims += [one.aim.direction.degrees() for one in decisions if one.target is not None]
            low, high = np.array([zone.pan_deg, zone.tilt_deg]).T
            aims = np.reshape(aims, (-1, 2))
            depths = np.minimum(aims - low, high - aims).min(axis=1)
            inside, deepest = (depths > 0).sum(), depths.max(initial=0)
            print(f"| {name} | {len(aims)} | {inside} | {deepest:.1f}° |")


def report_cost(out: str) -> tuple[float, int]:
    """Return a run's report's seconds and bytes. It is begun as the summary is finished."""
    summary, report = (Path(out, name).stat() for name in ("summary.json", "report.html"))
    return report.st_mtime - summary.st_mtime, report.st_size


def report_costs() -> None:
    print("\n| Camera | Run | Report | Share of the run's length | Size |\n|---|---|---|---|---|")
    for width, height, seconds in ((320, 240, 2), (320, 240, 20), (1280, 720, 10)):
        with tempfile.TemporaryDirectory() as out:
            rig = {"camera": {"width": width, "height": height}}
            saccadia.run("bus-stop", out=out, seconds=seconds, rig=rig)
            took, size = report_cost(out)
        print(
            f"| {width}×{height} | {seconds} s | {took:.1f} s | {took / seconds:.0%}"
            f" | {size / 1e6:.1f} MB |"
        )


def memory(minutes: int = 20) -> None:
    """Watch the resident size over a long run with everything on. It needs Linux."""
    sizes = {}

    def note(event) -> None:
        sizes.setdefault(int(event.time // 240), (event.time, resident_mb()))

    with tempfile.TemporaryDirectory() as out:
        saccadia.run(
            "bus-stop",
            out=out,
            seconds=60 * minutes,
            rig={"camera": {"width": 84, "height": 84}},
            record=True,
            live=True,
            real_time=False,
            on_live=lambda url: None,
            on_start=lambda policy: policy.on_event(note),
        )
        print(f"\nA run of {minutes} minutes at 84×84: report in {report_cost(out)[0]:.1f} s")
    print(", ".join(f"{size:.0f} MB at {t / 60:.0f} min" for t, size in sizes.values()))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {
        "watching": watching_costs,
        "zones": zone_keeping,
        "report": report_costs,
        "memory": memory,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
