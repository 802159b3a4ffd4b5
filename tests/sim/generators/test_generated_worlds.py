"""Generated worlds set the task that they claim to, in both splits."""

import math
from itertools import groupby

import numpy as np
import pytest
from worlds import history

from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.sim.generators.generator import WorldGenerator

RATE = 10
SPLITS = ("development", "test")
PEOPLED = ("street", "lecture-hall", "porch")


def draw(kind, task, seed=0, split="development"):
    return WorldGenerator(kind=kind, split=split).draw(task, np.random.default_rng(seed))


def test_a_seed_repeats_its_world_and_another_draws_another():
    first, again, other = (draw("street", "watch", seed) for seed in (1, 1, 2))
    assert first == again
    assert first.world.scenery != other.world.scenery
    assert first.rig != other.rig


@pytest.mark.parametrize("split", SPLITS)
def test_an_empty_world_has_nobody_and_a_valid_rig_that_leaves_the_optics_alone(split):
    for seed in range(60):
        world, rig = draw("empty", "rest", seed, split)
        assert all(actor.worth == "never" and actor.shape != "person" for actor in world.actors)
        assert not {"width", "height", "fov_deg", "fps"} & set(rig["camera"])
        RigSpec.parse(rig)


@pytest.mark.parametrize("kind", PEOPLED)
def test_the_splits_share_no_clothes_and_no_colour_of_wall_or_ground(kind):
    def looks(split):
        worlds = [draw(kind, "follow", seed, split).world for seed in range(2)]
        people = [actor for world in worlds for actor in world.actors if actor.shape == "person"]
        surfaces = {world.scenery[index].colour for world in worlds for index in (0, 1)}
        return surfaces | {look for one in people for look in (one.colour, one.clothes)}

    assert not looks("development") & looks("test")


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("kind", PEOPLED)
def test_the_one_to_follow_starts_in_plain_sight_and_keeps_one_id(kind, split):
    world = draw(kind, "follow", 3, split).world
    (chosen,) = (actor for actor in world.actors if actor.worth != "never")
    assert chosen.worth == "always"
    assert sum(actor.colour == chosen.colour for actor in world.actors) > 1
    track = [next(t for t in targets if t.worth) for targets in history(world, 0, 40, RATE)]
    assert len({target.id for target in track}) == 1
    assert track[0].visible
    assert track[0].half_size[1] < math.radians(12)
    assert all(RigSpec().limits.in_range(t.direction) == t.direction for t in track)
    if kind == "porch":
        spells = [(seen, len(list(run)) / RATE) for seen, run in groupby(t.visible for t in track)]
        assert 2 <= max(seconds for seen, seconds in spells if not seen) <= 10


@pytest.mark.parametrize("split", SPLITS)
def test_a_street_stays_busy_and_nobody_appears_or_vanishes_in_sight(split):
    episode = history(draw("street", "watch", 0, split).world, 0, 100, RATE)
    lives = {}
    for target in (target for targets in episode for target in targets):
        lives.setdefault(target.id, []).append(target.visible)
    first, last = ({target.id for target in targets} for targets in (episode[0], episode[-1]))
    assert not any(life[0] for identity, life in lives.items() if identity not in first)
    assert not any(life[-1] for identity, life in lives.items() if identity not in last)
    assert any(t.worth and t.visible for targets in episode[60 * RATE :] for t in targets)


def test_a_kind_refuses_a_task_that_it_cannot_set():
    with pytest.raises(InputError, match="is for the task follow or rest, not 'watch'"):
        draw("lecture-hall", "watch")
