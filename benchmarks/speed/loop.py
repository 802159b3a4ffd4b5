"""The closed loop against the plain stack, on one core, side by side in one run.

    python -m benchmarks.speed.loop

The plain stack is what one would first write: PyBullet draws each frame directly, OpenCV's
Farnebäck gives the flow, and filterpy's own IMM over three UKFs follows the rarity map's peak. It
shares our rarity filter and simulated head, which flatters it. Times are CPU time. The two stacks
take turns, an episode each, and ours pays for drawing its tiles.
"""

import math
import resource
import time

import click
import cv2
import numpy as np
from filterpy.kalman import IMMEstimator, MerweScaledSigmaPoints, UnscentedKalmanFilter
from threadpoolctl import threadpool_limits

import saccadia
from saccadia.attention.dynamics import load_dynamics
from saccadia.attention.gaze.imm import STATE_SIZE, transition
from saccadia.attention.saliency.flow import farneback_flow
from saccadia.attention.saliency.rarity import Rarity
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.rig import Rig
from saccadia.robot.env.env import GazeEnv
from saccadia.robot.env.observation import View, to_action
from saccadia.scenarios.scenario import load_scenario
from saccadia.sim.backend import SimBackend

CELL_PX = 4


class PlainPolicy:
    """Farnebäck, rarity and stock filterpy."""

    def __init__(self, rig):
        self.rig, self.camera = rig, rig.camera.pinhole
        self.grid = self.camera.resized(rig.camera.width // CELL_PX, rig.camera.height // CELL_PX)

    def reset(self):
        self.before, self.rarity = None, Rarity((self.grid.height, self.grid.width), 0.25)
        step = transition(load_dynamics(), 1 / self.rig.camera.fps)
        filters = []
        for matrix, noise in zip(step.matrices, step.noise, strict=True):
            points = MerweScaledSigmaPoints(STATE_SIZE, alpha=0.5, beta=2.0, kappa=0.0)
            ukf = UnscentedKalmanFilter(
                STATE_SIZE, 2, 1, self.measure, lambda x, _, matrix=matrix: matrix @ x, points
            )
            ukf.P, ukf.Q, ukf.R = ukf.P * 1e-3, noise + 1e-8 * np.eye(STATE_SIZE), ukf.R * 4
            filters.append(ukf)
        self.imm = IMMEstimator(filters, np.ones(3), step.kernel)

    def measure(self, state):
        return self.grid.pixels(state[:2], self.pose)

    def __call__(self, observation):
        view = View.of(observation)
        grey = cv2.cvtColor(view.image, cv2.COLOR_RGB2GRAY)
        before, self.before, self.pose = self.before, grey, view.frame_pose
        flow = farneback_flow(grey if before is None else before, grey, CELL_PX)
        shift = flow.shift_px - np.median(flow.shift_px, axis=0)
        moving = np.hypot(*shift.T) > 0.3
        rates = -shift[moving] / self.camera.focal_px / view.dt
        saliency = self.rarity.update(flow.cells[moving], rates, view.dt, np.zeros(2)).sum(axis=0)
        self.imm.predict()
        self.imm.update(np.array(cv2.minMaxLoc(saliency)[3], float))
        # It is timed, not judged: this keeps it on the street that ours has to draw.
        aim = Pose(*self.imm.x[:2].clip((-0.5, -0.15), (0.5, 0.05)))
        return to_action(Aim(aim), view.pose, self.rig.limits)


def episode(env, policy, seed, steps):
    """Return the mean milliseconds of `env.step` and of the policy."""
    observation, _ = env.reset(seed=seed)
    policy.reset()
    spent = np.zeros(2)
    for _ in range(steps):
        started = time.process_time()
        action = policy(observation)
        decided = time.process_time()
        observation, *_ = env.step(action)
        spent += time.process_time() - decided, decided - started
    return 1e3 * spent / steps


@click.command(help=__doc__)
@click.option("--scenario", default="bus-stop", show_default=True)
@click.option("--seeds", default=3, show_default=True)
def main(scenario, seeds):
    cv2.setNumThreads(1)
    print(
        "| Camera | Plain: step + policy, ms | Ours: step + policy, ms | Step | Loop "
        "| Loops a second | Peak memory |"
    )
    print("|---|---|---|---|---|---|---|")
    for width, height in (320, 240), (84, 84), (1280, 720):
        with saccadia.make_env(scenario, width=width, height=height) as env, threadpool_limits(1):
            policy, spec = saccadia.make_policy("attention", env), env.rig.spec
            backend = SimBackend(spec, load_scenario(scenario).world, renderer="direct")
            steps = math.floor(env.seconds * spec.camera.fps)
            times, peak_mb = [], None
            with GazeEnv(Rig(backend), lambda *_: 0.0, backend) as direct:
                for seed in range(seeds):
                    ours = episode(env, policy, seed, steps)
                    peak_mb = peak_mb or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                    few = max(10, 40 * 320 // max(width, 320))
                    times.append((episode(direct, PlainPolicy(spec), seed, few), ours))
        plain, ours = np.mean(times, axis=0)
        cells = [
            f"{width}×{height}",
            "{:.1f} + {:.1f}".format(*plain),
            "{:.2f} + {:.2f}".format(*ours),
        ]
        cells += [f"{plain[0] / ours[0]:.0f}×", f"{plain.sum() / ours.sum():.1f}×"]
        print(f"| {' | '.join(cells)} | {1e3 / ours.sum():.0f} | {peak_mb:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
