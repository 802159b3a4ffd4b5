"""A simulated head with a spy on its wire, for tests on the virtual clock."""

import math
from dataclasses import replace

import numpy as np

from saccadia.hal.clock import VirtualClock
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.ptu.emulator.firmware import Firmware
from saccadia.hal.ptu.emulator.simulated_head import SimulatedHead
from saccadia.hal.ptu.models import Quirks
from saccadia.hal.spec import RigSpec

FRAME_S = 1 / 30


class Spy(Firmware):
    """Firmware that notes each command, and the furthest that its targets lay from the head."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.commands = []
        self.furthest_deg = 0.0

    def receive(self, data, time, baud=None):
        super().receive(data, time, baud)
        self.commands.append(data.decode().strip())
        if any(map(str.isdigit, self.commands[-1])):
            target = self.state(math.inf).pose
            for moment in np.linspace(time, max(time, self.unit.done_at) + 0.3, 7).tolist():
                reach = math.degrees(separation(target, self.state(moment).pose))
                self.furthest_deg = max(self.furthest_deg, reach)


def settings_of(firmware):
    """All that another program could find changed in a unit."""
    unit = firmware.unit
    axes = [replace(axis.setup) for axis in unit.axes.values()]
    return replace(unit.modes), unit.velocity_mode, unit.baud, axes


class Bench:
    """`left` is typed to the unit long before the driver connects."""

    def __init__(self, left="", quirks=None, unit=None, limits=None, seed=0, prepare=None, **head):
        self.spec = RigSpec.parse({"head": head, "limits": limits or {}})
        rng = np.random.default_rng(seed)
        self.unit = Spy(self.spec.head.updated(unit or {}), rng, Quirks(**quirks or {}))
        Firmware.receive(self.unit, left.encode(), -121.0)
        self.unit.transmit(-120.0)
        if prepare:
            prepare(self.unit)
        self.clock = VirtualClock()
        self.head = SimulatedHead(self.spec, self.clock, rng, self.unit)
        self.handshake, self.unit.commands = self.unit.commands, []

    @property
    def pose(self):
        """The true pose in degrees."""
        return np.degrees(self.head.true_state(self.clock.now()).pose)

    @property
    def estimate(self):
        """The estimated pose in degrees."""
        return np.degrees(self.head.state(self.clock.now()).pose)

    def wait(self, seconds):
        self.clock.sleep_until(self.clock.now() + seconds)
        self.head.state(self.clock.now())

    def step(self, direction, velocity=(0, 0)):
        """Aim, in degrees, as the rig would, and let a frame pass."""
        now, limits = self.clock.now(), self.spec.limits
        goal = limits.reachable(Pose.from_degrees(*direction), self.head.state(now).pose)
        self.head.aim(Aim(goal, limits.in_speed(Pose.from_degrees(*velocity)), now))
        self.wait(FRAME_S)

    def go(self, direction, seconds):
        """Aim at a still direction, and return the true path."""
        path = []
        for _ in range(round(seconds / FRAME_S)):
            self.step(direction)
            path.append(self.pose)
        return np.array(path)

    def pursue(self, velocity, seconds, noise=0.0):
        """Follow a target from the present pose; return true errors and errors of the estimate."""
        rng, velocity = np.random.default_rng(1), np.array(velocity, float)
        target, errors, estimates = self.pose, [], []
        for _ in range(round(seconds / FRAME_S)):
            jitter = rng.normal(0, noise, 4)
            self.step(target + jitter[:2], velocity + 10 * jitter[2:])
            target = target + velocity * FRAME_S
            errors.append(math.dist(self.pose, target))
            estimates.append(math.dist(self.pose, self.estimate))
        return np.array(errors), np.array(estimates)
