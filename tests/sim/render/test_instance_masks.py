"""Which actor shows in each pixel, against the picture; and the floor of a room."""

import cv2
import numpy as np
import pytest
from worlds import RED_BALL, WALKER, redness, yard

from saccadia.hal.geometry import Pose
from saccadia.hal.spec import CameraSpec
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.stage import SyntheticStage
from saccadia.sim.world.world import World

each_renderer = pytest.mark.parametrize("renderer", ["tiles", "direct"])


def staged(world, renderer):
    stage = SyntheticStage(world, CameraSpec(width=160, height=120), BulletScene(), True, renderer)
    stage.begin(0, False)
    return stage


@each_renderer
def test_a_mask_shows_what_scenery_and_nearer_actors_leave_in_sight(renderer):
    behind_post = RED_BALL | {"size_m": [1, 1, 1], "stand": {"at": [[6, 1.3, 1]]}}
    in_front = {"colour": "blue", "size_m": [0.3, 0.3, 0.3], "stand": {"at": [[4, 0.6, 1.5]]}}
    stage = staged(yard(behind_post, in_front, head_heading_deg=5), renderer)
    pose = Pose(0.1, -0.05)
    mask, red = stage.instance_mask(0, pose), redness(stage.expose(0, pose).image) > 0.45
    assert (mask.dtype, mask.shape, set(mask.flat)) == (np.int32, (120, 160), {-1, 0, 1})
    assert 100 < red.sum() < 300  # The whole ball would be 400 pixels.
    assert not cv2.erode(((mask == 0) != red).astype(np.uint8), np.ones((2, 2))).any()


@each_renderer
def test_a_mask_holds_the_id_of_the_truth_also_after_a_return(renderer):
    late = WALKER | {"path": WALKER["path"] | {"start_s": 100}}
    route = {"points": [[6, -1], [6, -2]], "then": "repeat", "gap_s": 0.1}
    stage = staged(yard(late, {"shape": "person", "path": route}), renderer)
    seen = [(stage.targets(time), stage.instance_mask(time, Pose())) for time in np.arange(0, 6)]
    assert all(set(mask.flat) == {-1, *(each.id for each in truth)} for truth, mask in seen)
    assert len({mask.max() for _, mask in seen}) > 2


def test_a_room_has_a_floor_which_a_floor_at_its_base_hides():
    room, down = {"shape": "room", "colour": "blue"}, Pose(0.7, -0.9)
    carpet = {"at": [0, 0, -0.1], "size_m": [8, 8, 0.1], "colour": "red"}
    bare, laid = (
        staged(World.parse({"scenery": scenery}), "direct").expose(0, down)
        for scenery in ([room], [room, carpet])
    )
    assert bare.depth[60, 80] == pytest.approx(1.6 / np.sin(0.9), rel=0.03)
    assert redness(laid.image).min() > 0.5
