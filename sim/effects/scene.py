"""The effects that a weather table asks for, in the order in which they are painted."""

import numpy as np

from saccadia.hal.spec import CameraSpec
from saccadia.sim.effects.effect import Effect
from saccadia.sim.effects.lighting import Lighting
from saccadia.sim.effects.particles import Snowfall, Swarm
from saccadia.sim.effects.patches import Patch
from saccadia.sim.weather import Weather


def scene_effects(weather: Weather, spec: CameraSpec, rng: np.random.Generator) -> list[Effect]:
    """Build them. Each kind has its own random stream, so adding one leaves the rest as it was."""
    camera = spec.pinhole
    boughs, light, screens, snow, insects = rng.spawn(5)
    effects: list[Effect] = [Patch(bough, camera, boughs.spawn(1)[0]) for bough in weather.boughs]
    if weather.cloud_shadow or weather.lamps or weather.daylight < 1:
        effects.append(Lighting(weather, camera, light))
    # Screens give their own light, and what is near the lens catches the camera's.
    effects += [Patch(screen, camera, screens.spawn(1)[0]) for screen in weather.screens]
    if weather.snow:
        effects.append(Snowfall(weather.snow, camera, spec.exposure_s, snow))
    if weather.insects:
        effects.append(Swarm(weather.insects, camera, spec.exposure_s, insects))
    return effects
