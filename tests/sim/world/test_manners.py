"""Fidgeting, sitting, look-alikes, changes of pace and coming back."""

import math

import numpy as np
import pytest
from worlds import WALKER, history, yard

from saccadia.hal.support.errors import InputError
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.world.actors import Actors
from saccadia.sim.world.scenery import Scenery

STANDER = {"shape": "person", "stand": {"at": [[5, 0]]}}


def poses(*actors, seconds=20):
    cast = Actors(Scenery(yard(*actors), BulletScene()), 0)
    return [cast.actor_poses(step / 32) for step in range(32 * seconds)]


def test_a_seated_talker_stirs_in_place_and_does_not_count_as_moving():
    talker = STANDER | {"seated": True, "fidget": 1}
    track = [target for (target,) in history(yard(talker), 0, 20)]
    assert not any(target.worth for target in track)
    assert 0.2 < math.degrees(np.ptp([target.direction.pan for target in track])) < 3
    track = [pose for (pose,) in poses(talker)]
    assert np.ptp([pose.swing for pose in track]) > 0.5
    assert 1.2 < track[0].model.size[2] < 1.45


def test_a_speaker_turns_to_the_room_and_passes_smoothly_from_stride_to_gesture():
    path = WALKER["path"] | {"waits_s": [0, 5]}
    track = [
        pose for (pose,) in poses(WALKER | {"path": path, "fidget": 1, "rest_heading_deg": 180})
    ]
    walking, standing = track[2 * 32], track[9 * 32]
    assert [sum(bool(part.gain) for part in p.model.parts) for p in (walking, standing)] == [4, 2]
    assert math.cos(standing.heading) < -0.8
    assert np.abs(np.diff([pose.swing for pose in track])).max() < 0.3


def test_people_of_one_variant_look_alike():
    ((one, double, other), *_) = poses(*[STANDER | {"variant": 7}] * 2, STANDER, seconds=1)
    assert one.model is double.model is not other.model


@pytest.mark.parametrize(("keeps_id", "ids"), [(True, 1), (False, 3)])
def test_someone_who_comes_back_may_keep_their_id(keeps_id, ids):
    path = WALKER["path"] | {"then": "repeat", "speed_m_s": 1.4, "gap_s": 2}
    episode = history(yard(WALKER | {"path": path, "keeps_id": keeps_id}), 0, 18)
    assert not all(episode)
    assert len({target.id for targets in episode for target in targets}) == ids


def test_speed_changes_from_run_to_run():
    path = WALKER["path"] | {"speed_m_s": 2, "speed_change": 0.4}
    ys = np.array([pose.y for (pose,) in poses(WALKER | {"path": path}, seconds=30)])
    speeds = 32 * np.abs(np.diff(ys))[np.diff(ys > 0.5)]
    assert 1.2 <= speeds.min() < speeds.max() - 0.2 < 2.6


@pytest.mark.parametrize(
    ("actor", "message"),
    [
        (WALKER | {"seated": True}, "needs stand"),
        (WALKER | {"shape": "car", "clothes": "coat"}, "for a person, not a car"),
    ],
)
def test_keys_that_do_not_suit_an_actor_are_refused(actor, message):
    with pytest.raises(InputError, match=message):
        yard(actor)
