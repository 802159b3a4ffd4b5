"""Zones, dwell and idling as an operator sets them, on a simulated head."""

import numpy as np
import pandas as pd
import pytest

import saccadia

CAMERA = {"width": 160, "height": 120}
LEFT = {"pan_deg": [8, 30], "tilt_deg": [-8, 8]}


def ball(near_y, far_y, **path):
    """A ball that goes to and fro at eye level, 5 m ahead."""
    points = [[5, near_y, 1.3], [5, far_y, 1.3]]
    route = {"points": points, "speed_m_s": [0.8, 0.8], "acceleration_m_s2": 20, **path}
    return {"shape": "ball", "size_m": [0.6] * 3, "texture": "patches", "path": route}


@pytest.fixture
def watch(tmp_path):
    def run(actors, seconds, on_start=None, limits=None, **policy):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        summary = saccadia.run(
            {"world": {"actors": actors}},
            out=out,
            seconds=seconds,
            rig={"camera": CAMERA, "limits": limits or {}},
            policy=policy,
            report=False,
            on_start=on_start,
        )
        return pd.read_csv(out / "trace.csv").set_index("t"), summary["events"]

    return run


@pytest.mark.parametrize("pose_deg", [(0, 0), (18, 0), (42, 12), (-8, -15)])
def test_a_mover_in_an_ignore_zone_is_never_followed_from_any_pose(watch, pose_deg):
    def turn(policy):
        policy.look_at(*pose_deg, seconds=1.2)

    trace, events = watch([ball(1.2, 2.2)], 3.5, turn, ignore=[LEFT], idle="hold")
    assert "target_acquired" not in events
    assert np.abs(trace.loc[1.2:, ["pan_deg", "tilt_deg"]].to_numpy() - pose_deg).max() < 0.5


def test_the_same_mover_is_followed_without_the_zone_as_far_as_the_range_permits(watch):
    trace, events = watch([ball(1.2, 2.2)], 3, limits={"pan_deg": [-17, 17]})
    assert events["target_acquired"] >= 1
    assert 16 < trace.pan_deg.max() < 17.06
    assert trace.target_pan_deg.max() <= 17


@pytest.mark.parametrize("side", [1, -1])
def test_a_priority_zone_decides_between_equals(watch, side):
    zone = {"pan_deg": sorted([3 * side, 30 * side])}
    trace, _ = watch([ball(0.6, 1.6), ball(-0.6, -1.6)], 2.5, priority=[zone])
    assert (side * trace.pan_deg.loc[1.5:]).min() > 3


def test_the_longest_dwell_shares_the_gaze_out(watch):
    trace, _ = watch([ball(0.4, 1.2), ball(-0.4, -1.2)], 4, longest_dwell_s=1)
    assert trace.pan_deg.min() < -4 < 4 < trace.pan_deg.max()


def test_idling_holds_goes_home_or_searches(watch):
    passer = [ball(0.5, 1.5, then="leave")]
    held, home, searching = (
        watch(passer, 5, idle_after_s=0.5, **idle)[0].pan_deg.loc[4:]
        for idle in ({}, {"idle": "home"}, {"idle": "search"})
    )
    assert held.min() > 10
    assert np.ptp(held) < 0.2
    assert home.abs().max() < 0.3
    assert np.ptp(searching) > 2
