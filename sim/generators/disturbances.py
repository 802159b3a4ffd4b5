"""The camera, link and weather that a seed draws. Each split has its own forms of disturbance."""

from typing import Any, Literal, NamedTuple

import numpy as np

from saccadia.hal.support.settings import merge
from saccadia.sim.generators.splits import DEVELOPMENT, Split

_DISTURBED_CHANCE, _ANOTHER_CHANCE = 0.5, 0.35


class _Disturbance(NamedTuple):
    """Tables in which a pair is a range to draw from, and a set holds choices."""

    table: Literal["weather", "camera", "both"]
    development: dict[str, Any]
    test: dict[str, Any]
    where: Literal["anywhere", "indoors", "outdoors"] = "anywhere"
    hides: bool = False
    """Whether it would hide people without ground truth knowing. Only empty worlds have those."""


_AHEAD = {"pan_deg": (-16.0, 16.0), "tilt_deg": (-10.0, 10.0)}
_DISTURBANCES = (
    _Disturbance("weather", {"rain": (20, 80)}, {"rain": (80, 200)}, "outdoors"),
    _Disturbance(
        "weather",
        {"snow": {"flakes": (15, 60), "size_deg": (0.4, 0.7), "fall_deg_s": (8.0, 18.0)}},
        {
            "snow": {
                "flakes": (60, 160),
                "size_deg": (0.2, 0.45),
                "fall_deg_s": (5.0, 25.0),
                "wind_deg_s": (-20.0, 20.0),
            }
        },
        "outdoors",
    ),
    _Disturbance(
        "weather",
        {"insects": {"darts_hz": (0.3, 1.0), "speed_deg_s": (60.0, 110.0)}},
        {"insects": {"darts_hz": (1.0, 3.0), "size_deg": (0.4, 2.0), "speed_deg_s": (25.0, 60.0)}},
        "outdoors",
    ),
    _Disturbance(
        "weather",
        {
            "light_change": (0.1, 0.3),
            "cloud_shadow": {"depth": (0.2, 0.4), "edge_deg": (8.0, 20.0)},
        },
        {
            "cloud_shadow": {
                "depth": (0.3, 0.55),
                "speed_deg_s": (4.0, 30.0),
                "edge_deg": (3.0, 8.0),
                "width_deg": (25.0, 60.0),
            }
        },
        "outdoors",
    ),
    _Disturbance(
        "weather",
        {"daylight": (0.5, 0.8), "lamps": [{**_AHEAD, "on_s": (2.0, 14.0)}]},
        {
            "daylight": (0.35, 0.6),
            "lamps": [{**_AHEAD, "on_s": (1.0, 8.0), "for_s": (1.0, 4.0), "every_s": (5.0, 9.0)}],
        },
    ),
    _Disturbance(
        "both",
        {"weather": {"flicker": (0.03, 0.12)}, "camera": {"readout_s": (0.02, 0.03)}},
        {
            "weather": {"flicker": (0.08, 0.2), "mains_hz": 60},
            "camera": {"readout_s": (0.01, 0.035)},
        },
        "indoors",
    ),
    _Disturbance(
        "camera",
        {"clock": {"size": (0.03, 0.045), "corner": {"top-left", "top-right"}}},
        {"clock": {"size": (0.045, 0.07), "corner": {"bottom-left", "bottom-right"}}},
    ),
    _Disturbance(
        "camera",
        {"specks": {"count": (1, 2), "size": (0.05, 0.09), "opacity": (0.5, 0.8)}},
        {"specks": {"count": (3, 8), "size": (0.02, 0.05), "opacity": (0.3, 0.9)}},
    ),
    _Disturbance(
        "camera",
        {"night": {"on_s": {0, 6, 12}, "grain": (2.0, 4.0)}},
        {
            "night": {
                "on_s": (0.0, 10.0),
                "for_s": (6.0, 20.0),
                "beam_at": [(0.3, 0.7), (0.3, 0.7)],
                "beam_width": (0.7, 1.2),
                "grain": (4.0, 7.0),
            }
        },
    ),
    _Disturbance("camera", {"sensor_fps": {15, 25}}, {"sensor_fps": {10, 12.5, 20}}),
    _Disturbance(
        "weather",
        {"screens": [{**_AHEAD, "cut_s": (1.5, 4.0)}]},
        {"screens": [{**_AHEAD, "size_deg": [(5.0, 10.0), (8.0, 14.0)], "cut_s": (0.5, 8.0)}]},
        "indoors",
        hides=True,
    ),
    _Disturbance(
        "weather",
        {"boughs": [{**_AHEAD, "sway": (0.5, 1.2)}]},
        {"boughs": [{**_AHEAD, "size_deg": [(6.0, 20.0), (6.0, 16.0)], "sway": (1.0, 2.0)}] * 2},
        "outdoors",
        hides=True,
    ),
)


def draw_conditions(
    split: Split, rng: np.random.Generator, is_indoors: bool, is_empty: bool
) -> dict[str, Any]:
    """Draw the tables `camera`, `head` and `weather`.

    An empty world always has a disturbance, and any other half of the time. Some have two.
    """
    camera = {
        "delay_s": rng.uniform(*split.delay_s),
        "noise": rng.uniform(*split.noise),
        "exposure_s": rng.uniform(*split.exposure_s),
        "auto_exposure": rng.random() < split.auto_exposure_chance,
    }
    tables = {"camera": camera, "head": {"command_s": rng.uniform(*split.command_s)}, "weather": {}}
    places = "anywhere", "indoors" if is_indoors else "outdoors"
    possible = [one for one in _DISTURBANCES if one.where in places and (is_empty or not one.hides)]
    if is_empty or rng.random() < _DISTURBED_CHANCE:
        for index in rng.permutation(len(possible))[: 1 + (rng.random() < _ANOTHER_CHANCE)]:
            one = possible[index]
            drawn = _drawn(one.development if split is DEVELOPMENT else one.test, rng)
            tables = merge(tables, drawn if one.table == "both" else {one.table: drawn})
    return tables


def _drawn(form: Any, rng: np.random.Generator) -> Any:
    match form:
        case dict():
            return {key: _drawn(value, rng) for key, value in form.items()}
        case list():
            return [_drawn(value, rng) for value in form]
        case set():
            return sorted(form)[rng.integers(len(form))]
        case (int(low), int(high)):
            return int(rng.integers(low, high + 1))
        case (low, high):
            return rng.uniform(low, high)
    return form
