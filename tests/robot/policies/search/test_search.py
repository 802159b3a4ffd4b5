import math

import numpy as np
import pytest
from gymnasium import spaces
from search_scenes import CAMERA, dome_view

import saccadia
from saccadia.attention.search.settings import SearchSettings
from saccadia.attention.zones import Zone
from saccadia.hal.geometry import Pose, separation, to_rays
from saccadia.hal.spec import RigSpec
from saccadia.robot.env.observation import View, action_space
from saccadia.robot.policies.policy import PolicyContext
from saccadia.robot.policies.search.baselines import (
    RandomGatesPolicy,
    RasterPolicy,
    StaticSaliencyPolicy,
)
from saccadia.robot.policies.search.searcher import Searcher

SMALL = CAMERA.resized(96, 72)
RIG = RigSpec.parse(
    {
        "camera": {"width": 96, "height": 72},
        "limits": {"pan_deg": (-70, 70), "tilt_deg": (-10, 10)},
    }
)
THINGS = [Pose.from_degrees(*place) for place in ((10, 5), (-12, -6), (62, 0), (-55, 8))]


def context(rig=RIG):
    actions = action_space()
    actions.seed(0)
    return PolicyContext(spaces.Dict(), actions, rig)


def spots(pose):
    """Red spots on a grey wall, two of them out of the first view."""
    image = np.full((72, 96, 3), 120, np.uint8)
    for x, y in SMALL.pixels(np.array(THINGS), pose):
        image[np.hypot(*(np.indices((72, 96)).T - (y, x)).T) < 2.2] = 220, 20, 20
    return image


def gates_of(policy, count, picture=spots, depth=lambda pose: None):
    """Drive a head that arrives at once, and return the gates on which it finished a dwell."""
    gates, pose, remember = [], Pose(), policy.visited
    policy.visited = lambda gate: (gates.append(gate), remember(gate))
    while len(gates) < count:
        policy.time += 0.1
        assert policy.time < count + 5, "the search has stalled"
        view = View(picture(pose), pose, pose, Pose(), 0, True, 0.1, depth(pose))
        pose = policy.decide(view).aim.direction
    return gates


def found(gates):
    return [min(separation(thing, gate) for gate in gates) < math.radians(3) for thing in THINGS]


def test_without_depth_it_surveys_finds_everything_and_does_not_return():
    gates = gates_of(Searcher(context()), 12)
    assert all(found(gates))
    assert min(separation(a, b) for i, a in enumerate(gates) for b in gates[:i]) > math.radians(1.4)


@pytest.mark.parametrize("solid", [0, 1])
def test_of_two_like_spots_the_solid_one_comes_before_the_flat_one(solid):
    def depth(pose):
        metres = dome_view(pose, camera=SMALL)[1]
        x, y = SMALL.pixels(np.array(THINGS[solid]), pose)
        metres[np.hypot(*(np.indices((72, 96)).T - (y, x)).T) < 2.2] *= 0.95
        return metres

    rig = RIG.updated({"limits": {"pan_deg": (-20, 20)}})
    gates = gates_of(Searcher(context(rig), SearchSettings(tour_gates=1)), 1, depth=depth)
    assert found(gates).index(True) == solid


def test_with_a_short_memory_it_returns_to_what_it_has_forgotten():
    rig = RIG.updated({"limits": {"pan_deg": (-20, 20)}})

    def visits(memory_gates):
        gates = gates_of(Searcher(context(rig), SearchSettings(memory_gates=memory_gates)), 14)
        return sum(separation(gate, THINGS[0]) < math.radians(1.5) for gate in gates)

    assert visits(None) == 1 < visits(2)


def test_no_gate_goes_into_an_ignore_zone():
    ignore = [Zone(pan_deg=(0, 70), tilt_deg=(-10, 10))]
    gates = gates_of(Searcher(context(), ignore=ignore), 10)
    assert found(gates) == [False, True, False, True]


def test_a_blank_scene_is_covered_and_then_searched_again():
    rig = RIG.updated({"limits": {"pan_deg": (-4, 4), "tilt_deg": (0, 0)}})
    gates = gates_of(Searcher(context(rig)), 12, lambda pose: np.zeros((72, 96, 3), np.uint8))
    assert 2 <= len(set(gates)) < 12
    assert all(rig.limits.in_range(gate) == gate for gate in gates)


def test_frames_from_a_saccade_stay_out_of_the_mosaic():
    policy = Searcher(context())
    for pan, is_blurred in ((0, False), (20, True), (40, True), (40, False)):
        pose = Pose.from_degrees(pan, 0)
        image, depth = dome_view(pose, camera=SMALL)
        policy.time += 0.03
        policy.decide(View(image | 255 * is_blurred, pose, pose, Pose(), 0, True, 0.03, depth))
    mosaic = policy.explorer.mosaic
    assert mosaic.seen[mosaic.cell_at(Pose.from_degrees(65, 0))]
    assert not mosaic.colour[..., 2].any()
    assert np.linalg.norm(policy.gaze().points, axis=1) == pytest.approx(2, 0.01)


def covered(gates):
    places = np.radians(np.random.default_rng(0).uniform((-70, -10), (70, 10), (2000, 2)))
    nearest = (to_rays(places) @ to_rays(np.array(gates)).T).max(axis=1)
    return np.mean(nearest > math.cos(math.radians(3)))


def test_the_blind_baselines_cover_the_range():
    quick, blind = SearchSettings(dwell_s=0), lambda pose: None
    raster = gates_of(RasterPolicy(context(), quick), 260, blind)
    assert covered(raster[:125]) > 0.88
    assert covered(raster) > 0.97
    assert covered(gates_of(RandomGatesPolicy(context(), quick), 200, blind)) > 0.75


def test_static_saliency_goes_to_what_stands_out_and_is_then_inhibited():
    assert found(gates_of(StaticSaliencyPolicy(context()), 2))[:2] == [True, True]


def episode(env, steps):
    policy = saccadia.make_policy("search", env)
    observation, info = env.reset(seed=3)
    policy.reset()
    for _ in range(steps):
        action = policy(observation)
        yield policy.decision, action.tolist(), info
        observation, *_, info = env.step(action)


def test_in_the_room_it_finds_targets_the_same_way_each_time():
    with saccadia.make_env("clutter-search") as env:
        metrics, actions = saccadia.Metrics(env.rig.spec.limits, "search"), []
        for _, action, info in episode(env, 210):
            metrics.add(info)
            actions.append(action)
        assert metrics.summary()["targets_seen"] >= 0.2
        assert [action for _, action, _ in episode(env, 60)] == actions[:60]


def test_it_gives_way_to_motion_but_is_not_starved_by_it():
    with saccadia.make_env("bus-stop", width=160, height=120) as env:
        decisions = [decision for decision, *_ in episode(env, 240)]
    following = [decision.reason.startswith("giving way") for decision in decisions]
    assert 0.1 < np.mean(following) < 0.6
    assert not all(following[following.index(True) :][:70])


def test_a_simulated_stereo_rig_gives_matched_depth_near_the_truth():
    depths = []
    for baseline_m in (0, 0.12):
        with saccadia.make_env("clutter-search", rig={"camera": {"baseline_m": baseline_m}}) as env:
            depths.append(env.reset(seed=3)[0]["depth"])
    true, matched = depths
    errors = np.abs(matched / true - 1)[(matched > 0) & (true > 0)]
    assert len(errors) > 0.6 * true.size
    assert 0.001 < np.median(errors) < 0.05
