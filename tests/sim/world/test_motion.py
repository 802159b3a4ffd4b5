"""Rules of motion, read from the ground truth."""

import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import RED_BALL, WALKER, frames, history, rig_in, yard

from saccadia.hal.support.errors import InputError
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.world.actors import Actors
from saccadia.sim.world.scenery import Scenery

LINE = {"points": [[5, -4], [5, -2], [5, 0]], "speed_m_s": 1, "acceleration_m_s2": 1000}


def cast_of(*actors, seed=0, **world):
    return Actors(Scenery(yard(*actors, **world), BulletScene()), seed)


def along(cast, *times):
    return [
        round(actor_poses[0].y, 1) if (actor_poses := cast.actor_poses(time)) else None
        for time in times
    ]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"then": "return"}, [-3, -1, -1, -2.5]),
        ({"then": "stay"}, [-3, -1, 0, 0]),
        ({"then": "leave"}, [-3, -1, None, None]),
        ({"then": "repeat", "gap_s": 2}, [-3, -1, None, -3.5]),
        ({"then": "stay", "start_s": 2}, [None, -3, -1, 0]),
        ({"then": "stay", "start_s": -0.5}, [-2.5, -0.5, 0, 0]),
        ({"then": "stay", "waits_s": [0, 3.5, 0]}, [-3, -2, -2, -1]),
    ],
)
def test_a_path_is_followed_to_its_timetable(rule, expected):
    assert along(cast_of(RED_BALL | {"path": LINE | rule}), 1, 3, 5, 6.5) == expected


def test_a_stop_is_eased_into_and_out_of():
    cast = cast_of(RED_BALL | {"path": LINE | {"acceleration_m_s2": 0.5, "waits_s": [1, 1, 1]}})
    places = [cast.actor_poses(step / 8)[0].y for step in range(160)]
    assert np.abs(np.diff(places, 2)).max() * 64 == pytest.approx(0.5, rel=0.02)


def test_a_newcomer_has_a_new_id_and_only_movers_are_worth_looking_at():
    route = LINE | {"then": "repeat", "waits_s": [0, 1, 0]}
    steps = history(yard(RED_BALL | {"path": route, "count": 2}), 0, 12, rate=2)
    assert {target.id for targets in steps for target in targets} == {0, 1, 2, 3}
    assert [steps[step][0].worth for step in (2, 5, 8)] == [True, False, True]


def test_truth_gives_the_box_and_the_velocity_from_the_heads_own_heading():
    route = {"points": [[0, 5, 1.35], [-9, 5, 1.35]], "speed_m_s": 1}
    (ball,) = cast_of(RED_BALL | {"path": route}, head_heading_deg=80).targets(0)
    assert ball.direction.degrees() == pytest.approx((10, 0), abs=0.01)
    assert ball.half_size == pytest.approx((0.05, 0.05), rel=0.02)
    assert ball.velocity == pytest.approx((0.2, 0), abs=1e-3)
    assert ball.distance_m == pytest.approx(5)


def test_a_box_stays_whole_where_pan_wraps_round():
    steps = history(yard(RED_BALL | {"path": {"points": [[-5, 1, 1], [-5, -1, 1]]}}), 0, 1.5)
    assert max(ball.half_size.pan for (ball,) in steps) < 0.06
    assert max(abs(ball.velocity.pan) for (ball,) in steps) < 0.4


def test_a_bus_hides_a_person_but_a_person_does_not_hide_a_bus():
    bus = {"shape": "bus", "heading_deg": 90, "stand": {"at": [[-8, 0]]}}
    people = {"shape": "person", "count": 2, "stand": {"at": [[-12, 0], [-5, 0]]}}
    assert [target.visible for target in cast_of(bus, people).targets(0)] == [True, False, True]


def test_a_walker_faces_the_way_ahead_and_swings_only_while_walking():
    cast = cast_of(WALKER | {"path": LINE | {"waits_s": [0, 0, 2]}})
    out, waiting, back = (
        [cast.actor_poses(t)[0] for t in np.arange(s, s + 1.5, 0.05)] for s in (1, 4.2, 8)
    )
    assert (math.sin(out[0].heading), math.sin(back[0].heading)) == pytest.approx((1, -1))
    assert np.ptp([figure.swing for figure in out]) > 1.5
    assert {figure.swing for figure in waiting} == {0}


def test_any_time_can_be_asked_for_again_and_memory_stays_flat():
    cast = cast_of(WALKER | {"count": 3}, RED_BALL | {"wander": {}})
    early = cast.targets(3.3)
    cast.targets(20)
    tracemalloc.start()
    late = cast.targets(200)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 300_000
    assert late != early == cast.targets(3.3)


def test_standing_room_that_is_missing_or_too_small_is_refused():
    with pytest.raises(InputError, match="unknown scenery 'boxes': did you mean 'box'"):
        cast_of(RED_BALL | {"stand": {"on": "boxes"}})
    with pytest.raises(InputError, match="of 40 find room in sight on box"):
        cast_of(RED_BALL | {"count": 40, "stand": {"on": "box"}})


points = st.lists(st.integers(-3, 3), min_size=2, max_size=3)
spans = st.lists(st.floats(-200, 200), min_size=2, max_size=2).map(sorted)
fields = st.fixed_dictionaries(
    {"pan_deg": spans, "tilt_deg": spans, "distance_m": st.floats(0.3, 9)}
)
rules = st.one_of(
    st.tuples(st.sampled_from(["wander", "onset", "flock"]), fields),
    st.tuples(
        st.just("path"),
        st.lists(points, max_size=3).map(lambda p: {"points": [[4, 4], *p, [0, 0]]}),
    ),
)


@settings(max_examples=25)
@given(shape=st.sampled_from(["ball", "person", "bus", "bush"]), rule=rules)
def test_any_rule_gives_finite_truth_and_a_picture_even_through_the_head(shape, rule):
    world = yard({"shape": shape, "count": 2, "sway": 1, rule[0]: rule[1]})
    rig, _ = rig_in(world, {"width": 48, "height": 36, "fps": 2}, depth=True)
    for _ in range(12):
        assert np.isfinite(frames(rig, 1)[0].capture.depth).all()
        for target in rig.backend.truth(rig.time).targets:
            assert np.isfinite(np.hstack(target[2:6])).all()
    rig.close()
