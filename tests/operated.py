"""A small rig and a user's policy, for tests of orders, recordings and the live page."""

from contextlib import contextmanager
from itertools import islice

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.robot.loop import closed_loop
from saccadia.robot.policies.policy import Decision, Policy
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import make_policy

SMALL = {"camera": {"width": 64, "height": 48}}


class Fickle(Policy):
    """Attends to something on the left for a second, then on the right, then to nothing."""

    def decide(self, view):
        second = int(self.time)
        if second >= 2:
            return Decision(Aim(view.pose), "nothing")
        mode = Mode.SACCADE if self.time % 1 < 0.2 else Mode.PURSUIT
        aim = Aim(Pose.from_degrees(-5 if second else 5, 0))
        return Decision(aim, "<img src=x onerror=alert(1)>", mode, target=second)


class Scribbler(Policy):
    """Steers by the picture's every pixel, then wipes it."""

    def decide(self, view):
        aim = Aim(Pose.from_degrees(int(view.image.sum()) % 7, 0))
        view.image[:] = 0
        return Decision(aim, "scribbling")


@contextmanager
def running(policy="operated:Fickle", rig=SMALL, **options):
    """Yield a policy, and a function that runs it for some seconds and returns the steps."""
    with make_env("pursuit", rig=rig, seconds=1e6, **{"pictures": False, **options}) as env:
        built = make_policy(policy, env)
        steps = closed_loop(env, built, 0)
        yield built, lambda seconds: list(islice(steps, round(30 * seconds)))
