import math
from itertools import islice

import numpy as np
import pytest

from saccadia.hal.geometry import Pose, separation
from saccadia.robot.loop import closed_loop
from saccadia.robot.policies.baselines.direction_filter import DirectionFilter
from saccadia.robot.policies.baselines.kalman_settings import KalmanSettings, TrackSettings
from saccadia.robot.policies.baselines.kalman_tracks import KalmanTracks, Measurement
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import make_policy

RIG = {"camera": {"width": 160, "height": 120}}
RED, BLUE = np.eye(2)


def seen(pan_deg, colour):
    return Measurement(Pose.from_degrees(pan_deg, 0), np.radians([3.0, 8.0]), colour)


def test_the_filter_aims_ahead_of_an_old_measurement_and_stops_after_coasting():
    noise = np.full(2, 1e-3)
    estimate = DirectionFilter(Pose(), noise, 0, coast_s=0.5)
    for time in np.linspace(0.1, 1, 10):
        estimate.predict(time, 0.1)
        estimate.update(Pose(0.2 * time, 0), noise)
    assert estimate.aim(1.1)[:2] == (
        pytest.approx((0.22, 0), abs=1e-3),
        pytest.approx((0.2, 0), abs=1e-3),
    )
    assert estimate.aim(9)[:2] == (pytest.approx((0.3, 0), abs=1e-3), (0, 0))


def test_tracks_keep_their_ids_through_a_crossing():
    tracks = KalmanTracks(TrackSettings())
    for step in range(21):
        tracks.update([seen(step - 10, RED), seen(10 - step, RED)], step / 10)
    ends = {track.id: round(track.filter.direction.degrees()[0]) for track in tracks.tracks}
    assert ends == {1: 10, 2: -10}


def test_a_kept_track_outlives_an_absence_and_is_known_by_its_colour():
    tracks = KalmanTracks(KalmanSettings().on_boxes)
    tracks.keep(seen(0, RED), 0)
    for step in range(1, 80):
        tracks.update([seen(0, BLUE), seen(-100, RED)] if step > 60 else [], step / 10)
    assert (tracks.kept.id, round(tracks.kept.filter.direction.degrees()[0])) == (1, -100)


def test_one_changed_setting_leaves_the_rest_of_its_table():
    changed = KalmanSettings().updated({"on_boxes": {"gate": 3}}).on_boxes
    assert changed == KalmanSettings().on_boxes.model_copy(update={"gate": 3})


@pytest.mark.parametrize(
    ("name", "is_shown"),
    [("kalman", False), ("kalman", True), ("kalman-detector", False), ("appearance", True)],
)
def test_it_pursues_one_target_and_sends_its_velocity(name, is_shown):
    with make_env("pursuit", rig=RIG) as env:
        policy = make_policy(name, env)
        steps = closed_loop(env, policy, 1000)
        if is_shown:
            policy.follow(box=env.boxes()[0][2:])
        late = list(islice(steps, 75))[45:]
    truths = [step.info["truth"] for step in late]
    assert np.median([separation(t.pose, t.targets[0].direction) for t in truths]) < math.radians(2)
    assert len({step.decision.target for step in late} - {None}) == 1
    assert any(step.action[2] for step in late)
