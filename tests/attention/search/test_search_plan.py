import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from search_scenes import table

from saccadia.attention.search.plan import plan_search
from saccadia.attention.search.settings import SearchSettings
from saccadia.attention.search.tour import saccades, short_tour
from saccadia.hal.cameras.pictures import read_depth, read_rgb
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.limits import Limits
from saccadia.hal.support.errors import InputError

IMAGE, DEPTH, LABELS = table()


def hit(plan, labels=LABELS):
    return {int(labels[gate.y, gate.x]) for gate in plan.gates}


def holed(depth):
    return np.where(np.random.default_rng(0).random(depth.shape) < 0.3, np.nan, depth)


@pytest.mark.parametrize(
    ("image", "depth"),
    [(IMAGE, DEPTH), (IMAGE * 0, DEPTH), (IMAGE, holed(DEPTH))],
    ids=["both", "depth alone", "holes"],
)
def test_two_gates_a_box_reach_every_box(image, depth):
    plan = plan_search(image, depth, fov_deg=60, gates=8)
    assert len(plan.gates) == 8
    assert hit(plan) >= {1, 2, 3, 4}


def test_without_depth_every_box_is_still_within_a_degree_of_a_gate():
    gates = plan_search(IMAGE, fov_deg=60, gates=8).gates
    near = np.concatenate([LABELS[y - 5 : y + 6, x - 5 : x + 6] for x, y, *_ in gates], axis=None)
    assert set(near.tolist()) >= {1, 2, 3, 4}
    assert not any(gate.depth_m for gate in gates)


def test_a_gate_has_its_pixels_depth_and_direction():
    for gate in plan_search(IMAGE, (DEPTH * 1000).astype(np.uint16), fov_deg=60).gates:
        assert gate.depth_m == pytest.approx(DEPTH[gate.y, gate.x], abs=2e-3)
        left = (159.5 - gate.x) / 160 * math.tan(math.radians(30))
        assert gate.pan_deg == pytest.approx(math.degrees(math.atan(left)))
        assert (gate.tilt_deg > 0) == (gate.y < 120)


def test_the_plan_is_repeatable_and_ignores_the_scenes_scale():
    near, far = (plan_search(IMAGE, DEPTH * scale, fov_deg=60, gates=6) for scale in (1, 16))
    assert [gate[:2] for gate in near.gates] == [gate[:2] for gate in far.gates]
    assert near.gates == plan_search(IMAGE, DEPTH, fov_deg=60, gates=6).gates


@pytest.mark.parametrize("near", [1, 2])
def test_of_two_like_things_the_nearer_comes_first(near):
    image, _, labels = table([(60, 100, 30, 30), (230, 100, 30, 30)])
    image[labels > 0] = 20
    depth = np.select([labels == near, labels > 0], [1.0, 3.0], 4.0)
    assert hit(plan_search(image, depth, fov_deg=60, gates=1), labels) == {near}


def test_the_stopping_rule_takes_the_fewest_gates_that_reach_the_share():
    plan = plan_search(IMAGE, DEPTH, fov_deg=60, settings=SearchSettings(share=0.5))
    fewer = plan_search(IMAGE, DEPTH, fov_deg=60, gates=len(plan.gates) - 1)
    assert fewer.share < 0.5 <= plan.share


def test_utility_is_a_distribution_even_beyond_the_depth_threshold():
    settings = SearchSettings(beta=0.5, gamma=0, delta=0)
    utility = plan_search(IMAGE, DEPTH, fov_deg=60, settings=settings).analysis.utility
    assert utility.min() == 0
    assert utility.sum() == pytest.approx(1, abs=1e-4)
    assert not utility[:10].any()


def test_sectors_carry_their_mean_depth_and_wide_holes_are_furthest():
    depth = np.repeat([[1.0] * 100 + [3.0] * 100 + [0.0] * 120], 240, axis=0)
    depth[100:106, 40:46] = 0
    settings = SearchSettings(sectors=2)
    labels, depths = plan_search(IMAGE, depth, fov_deg=60, settings=settings).analysis.sectors
    assert depths == pytest.approx([1, 3], abs=0.05)
    assert (labels[:, :45] == 0).all()
    assert labels[50, [70, 140]].tolist() == [1, 2]


@pytest.mark.parametrize("shape", [(32, 32), (33, 901), (700, 41)])
@pytest.mark.parametrize("fov_deg", [2, 140])
def test_a_blank_picture_of_any_shape_gets_distinct_gates_inside_it(shape, fov_deg):
    plan = plan_search(np.zeros((*shape, 3), np.uint8), np.ones(shape), fov_deg=fov_deg, gates=5)
    assert len({gate[:2] for gate in plan.gates}) == len(plan.gates) > 0
    assert all(0 <= gate.y < shape[0] and 0 <= gate.x < shape[1] for gate in plan.gates)
    assert 0 < plan.share < 1.001


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"depth": DEPTH[:100]}, "depth picture is 320×100, but the colour picture is 320×240"),
        ({"depth": DEPTH.astype(np.uint8)}, "8-bit"),
        ({"depth": DEPTH * 0}, "every depth is missing"),
        ({"fov_deg": math.nan}, "fov_deg"),
        ({"gates": 0}, "from 1 to"),
    ],
)
def test_bad_input_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        plan_search(IMAGE, **{"depth": DEPTH, "fov_deg": 60} | change)


def test_tours_are_near_the_shortest():
    def length(points, order):
        return np.linalg.norm(np.diff(points[list(order)], axis=0, prepend=0), axis=1).sum()

    excess = []
    for points in np.random.default_rng(0).uniform(-1, 1, (10, 6, 2)):
        order = short_tour(Pose(), points)
        assert sorted(order) == list(range(6))
        best = min(length(points, other) for other in itertools.permutations(range(6)))
        excess.append(length(points, order) / best)
    assert np.mean(excess) < 1.04


poses = st.builds(Pose.from_degrees, st.floats(-158, 158), st.floats(-46, 31))


@given(poses, poses)
def test_a_chain_of_saccades_arrives_within_the_limit(start, goal):
    stops = [start, *saccades(start, goal, Limits())]
    assert separation(stops[-1], goal) < 1e-9
    assert max(map(separation, stops, stops[1:])) <= math.radians(9)


def test_two_gates_an_object_cover_real_scenes(data):
    covered = total = 0
    for path in sorted((data / "rgbd/mosd").glob("*_rgb.png")):
        labels = read_rgb(str(path).replace("_rgb", "_labels"))[..., 0]
        objects = set(np.unique(labels).tolist()) - {0, 1}
        depth = read_depth(str(path).replace("_rgb", "_depth"))
        plan = plan_search(read_rgb(path), depth, fov_deg=62.7, gates=2 * len(objects))
        covered, total = covered + len(hit(plan, labels) & objects), total + len(objects)
    assert total > 80
    assert covered / total >= 0.9
