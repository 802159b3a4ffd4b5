"""The one place that chooses between a simulated rig and a real one."""

from functools import partial

import numpy as np

from saccadia.hal.contracts import Backend
from saccadia.hal.devices import EMULATOR, open_head
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.env_settings import EnvSettings


def make_backend(settings: EnvSettings, *, depth: bool = False, pictures: bool = True) -> Backend:
    """Build the backend. A real rig that is not calibrated is measured first.

    Args:
        settings: The rig and what it looks at.
        depth: Whether a simulated camera gives depth.
        pictures: False leaves a simulated camera's pictures blank.
    """
    rig, scenario = settings.rig, settings.scenario
    # A stereo rig finds its depth by matching, as a real one must.
    depth = depth and not rig.camera.baseline_m
    if settings.mount is not None:
        from saccadia.sim.mounted.backend import MountedBackend

        return MountedBackend(rig, settings.mount, depth=depth, pictures=pictures)
    if scenario is None:
        from saccadia.robot.calibration.hardware import real_backend

        if rig.head.port == EMULATOR and rig.camera.source is None:
            raise InputError("the emulator needs something to see: a scenario, footage or a camera")
        return real_backend(rig)
    from saccadia.scenarios.plans import plan_episode
    from saccadia.sim.backend import SimBackend
    from saccadia.sim.world.world import World

    plan = partial(plan_episode, scenario, rig.limits)
    if scenario.footage is not None:
        plan(np.random.default_rng(0))  # Refuses a wrong id or box now, and not at the first reset.

    return SimBackend(
        rig,
        scenario.world or scenario.footage or World(),
        depth=depth,
        open_head=open_head if settings.rehearsal else None,
        renderer="tiles" if pictures else "none",
        randomise=scenario.randomise,
        plan=plan,
    )


def measure_rig(settings: EnvSettings) -> RigSpec:
    """Move the head a little, and return the rig's description as measured."""
    from saccadia.robot.calibration import calibration, hardware

    if settings.scenario is None:
        return hardware.measure(settings.rig)
    # What was measured in a simulation must not vouch for a real rig.
    measured = calibration.calibrate(make_backend(settings))
    if measured.errors.focal_length or measured.errors.delay_s:
        # The measured view and delay hold these errors already.
        measured = measured.updated({"errors": {"focal_length": 0, "delay_s": 0}})
    return measured.updated({"calibrated": False, "head": {"port": None}})
