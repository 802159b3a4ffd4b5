"""Each built-in scenario is what its description says, for any seed."""

import math
from functools import cache
from itertools import groupby, pairwise

import numpy as np
import pytest
from worlds import history

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.spec import RigSpec
from saccadia.scenarios.scenario import builtin_names, load_scenario

RATE = 20
FIXED = [name for name in builtin_names() if load_scenario(name).world]


@cache
def episodes(name, seconds=None, seeds=4):
    scenario = load_scenario(name)
    length = seconds or (scenario.seconds if scenario.task in ("watch", "follow") else 1)
    return [history(scenario.world, seed, length, RATE) for seed in range(seeds)]


def worthy(targets):
    return [target for target in targets if target.worth]


def motion(target):
    """Its speed in degrees a second, and its bearing in degrees."""
    across, up = target.velocity.pan * math.cos(target.direction.tilt), target.velocity.tilt
    return math.degrees(math.hypot(across, up)), math.degrees(math.atan2(up, across))


def turn(a, b):
    return abs((a - b + 180) % 360 - 180)


def spells(flags):
    """The length in seconds of each run of true flags."""
    return [len(list(run)) / RATE for flag, run in groupby(flags) if flag]


@pytest.mark.parametrize("name", sorted(set(FIXED) - {"quiet-room"}))
def test_targets_vary_by_seed_stay_in_reach_and_can_be_seen_from_home(name):
    limits = RigSpec.parse(load_scenario(name).rig).limits
    for episode in episodes(name):
        directions = [target.direction for targets in episode for target in worthy(targets)]
        assert all(limits.in_range(direction) == direction for direction in directions)
        assert any(abs(pan) < 0.5 and abs(tilt) < 0.4 for pan, tilt in directions[: 10 * RATE])
    assert episodes(name)[0] != episodes(name)[1]


def test_the_bus_stop_has_people_cars_and_a_bus_that_stops():
    for episode in episodes("bus-stop"):
        assert {t.kind for targets in episode for t in worthy(targets)} == {"person", "car", "bus"}
        assert any(t.kind == "bus" and not t.worth for targets in episode for t in targets)


def test_pursuit_has_uniform_speeds_and_turns_or_stops_about_every_four_seconds():
    speeds, lengths, turns = [], [], []
    for episode in episodes("pursuit", 120):
        motions = [motion(ball) for (ball,) in episode]
        runs = [list(run) for _, run in groupby(motions, lambda m: round(m[0] / 0.8))]
        steady = [run[len(run) // 2] for run in runs if len(run) > 4]
        legs = [next(run) for _, run in groupby(steady, lambda m: round(m[1] / 2))]
        speeds += [speed for speed, _ in legs if speed]
        turns += [turn(a[1], b[1]) for a, b in pairwise(legs) if a[0] and b[0]]
        lengths.append(120 / sum(speed > 0 for speed, _ in legs))
    assert np.percentile(speeds, [0, 25, 50, 75, 100]) == pytest.approx(
        np.linspace(5, 40, 5), abs=3.5
    )
    assert 60 < max(turns) < 91
    assert 3.5 < np.mean(lengths) < 5


def test_the_odd_one_alone_differs_in_direction_or_speed_and_stays_near_the_crowd():
    kinds = set()
    for odd, *crowd in (
        targets for episode in episodes("odd-one-out", 8, 10) for targets in episode[::9]
    ):
        (speed, bearing), usual = motion(odd), np.array([motion(one) for one in crowd])
        assert odd.worth
        assert not worthy(crowd)
        assert np.ptp(usual[:, 0]) < 0.5
        assert turn(usual[:, 1], usual[0, 1]).max() < 3
        kinds.add((speed > 1.8 * usual[0, 0], turn(bearing, usual[0, 1]) > 85))
        centre = Pose(*np.mean([one.direction for one in crowd], axis=0))
        assert separation(odd.direction, centre) < math.radians(26)
    assert kinds == {(True, False), (False, True)}


def test_each_onset_is_10_to_20_degrees_from_the_last_place_worth_looking_at():
    for episode in episodes("sudden-onset"):
        lives = [
            list(life) for _, life in groupby((t for ts in episode for t in ts), lambda t: t.id)
        ]
        axes = [Pose(), *(life[-1].direction for life in lives)]
        offsets = [
            separation(axis, life[0].direction) for axis, life in zip(axes, lives, strict=False)
        ]
        assert not episode[RATE]
        assert len(offsets) >= 3
        assert np.degrees(offsets) == pytest.approx([15] * len(offsets), abs=5.7)


def test_the_occluder_hides_the_target_for_about_a_second_while_others_move():
    for episode in episodes("occlusion"):
        hidden = spells(not targets[0].visible for targets in episode)
        assert hidden[:2] == pytest.approx([1, 1], abs=0.2)
        assert all(targets[0].worth and len(targets) == 3 for targets in episode[2 * RATE :])


def test_the_one_who_was_there_first_is_crossed_by_another():
    for episode in episodes("crossing"):
        sides = [ts[0].direction.pan > ts[1].direction.pan for ts in episode if len(ts) == 2]
        assert [target.worth for target in episode[0] + episode[-1]] == [True, True, False]
        assert sum(a != b for a, b in pairwise(sides)) >= 2


def test_the_corridors_person_comes_from_ten_metres_stands_ten_seconds_and_passes_at_one():
    assert load_scenario("corridor").rig["camera"]["auto_exposure"]
    for episode in episodes("corridor"):
        person = [targets[0] for targets in episode]
        assert person[0].distance_m == pytest.approx(10, abs=0.4)
        assert min(target.distance_m for target in person) == pytest.approx(1.1, abs=0.2)
        assert max(spells(target.velocity == (0, 0) for target in person)) == pytest.approx(
            10, abs=0.2
        )


def test_the_windy_day_has_only_foliage_at_first_and_the_quiet_room_nothing():
    for episode in episodes("windy-day"):
        assert {(t.kind, t.worth) for targets in episode[: 8 * RATE] for t in targets} == {
            ("foliage", False)
        }
        assert [target.kind for target in worthy(episode[-1])] == ["person"]
    assert not any(episodes("quiet-room")[0])


@pytest.mark.parametrize("name", [name for name in FIXED if name.endswith("-search")])
def test_search_targets_are_in_sight_among_clutter_near_and_far_over_a_wide_field(name):
    for things, *_ in episodes(name):
        targets = worthy(things)
        assert len(targets) == 10 <= len(things) - 8
        assert all(target.visible for target in targets)
        assert np.ptp([target.direction.pan for target in targets]) > math.radians(70)
        distances = [target.distance_m for target in targets]
        assert max(distances) > 1.4 * min(distances)


@pytest.mark.parametrize("name", ["shelf-search", "park-search"])
def test_search_targets_draw_their_looks_as_flat_distractors_do(name):
    world = load_scenario(name).world
    flat = [prop for prop in world.scenery if prop.shape == "box" and prop.colour is None]
    targets = [actor for actor in world.actors if actor.worth == "always"]
    assert len(flat) > 40
    assert all(min(prop.size_m) <= 0.01 for prop in flat)
    assert {(t.colour, t.texture) for t in targets} == {(p.colour, p.texture) for p in flat}


@pytest.mark.parametrize("name", [name for name in builtin_names() if name.endswith("-test")])
def test_a_test_split_sets_the_same_task_through_other_optics(name):
    test, development = load_scenario(name), load_scenario(name.removesuffix("-test"))
    assert (test.generator.split, development.generator.split) == ("test", "development")
    assert (test.generator.kind, test.task) == (development.generator.kind, development.task)
    assert all(
        test.rig["camera"][key] != development.rig["camera"][key] for key in ("fov_deg", "fps")
    )
