"""Draws an episode of a scenario."""

from typing import TYPE_CHECKING

import numpy as np

from saccadia.hal.geometry import AngularSize, Pose
from saccadia.hal.limits import Limits
from saccadia.hal.support.errors import InputError
from saccadia.sim.episodes import EpisodePlan, Follow
from saccadia.sim.footage.footage import Footage

if TYPE_CHECKING:
    from saccadia.scenarios.scenario import Scenario

_IDS_SHOWN = 12


def plan_episode(scenario: "Scenario", limits: Limits, rng: np.random.Generator) -> EpisodePlan:
    """Settle what the scenario leaves to the seed: a generated world, or a person to follow."""
    start = Pose.from_degrees(*scenario.start_deg) if scenario.start_deg else None
    follow = Follow(scenario.follow) if scenario.task == "follow" else None
    if scenario.generator is not None:
        drawn = scenario.generator.draw(scenario.task, rng)
        return EpisodePlan(drawn.world, drawn.rig, follow, start)
    if scenario.footage is None:
        assert scenario.world is not None
        return EpisodePlan(scenario.world, {}, follow, start)
    footage = scenario.footage
    if scenario.follow_box is not None:
        footage, follow = _in_box(footage, np.array(scenario.follow_box))
    elif follow is not None:
        footage, follow = _identity(footage, follow.id, limits, rng)
    return EpisodePlan(footage, {}, follow, start)


def footage_played(scenario: "Scenario", limits: Limits, followed: int | None) -> Footage:
    """Return the stretch of a scenario's footage that makes the episode of following this id."""
    settled = scenario.model_copy(update={"follow": followed})
    footage = plan_episode(settled, limits, np.random.default_rng(0)).world
    assert isinstance(footage, Footage)
    return footage


def beyond_range(limits: Limits) -> str:
    """Say where those who cannot be followed start."""
    (right, left), (down, up) = limits.pan_deg, limits.tilt_deg
    return f"beyond the head's range (pan {right:g}° to {left:g}°, tilt {down:g}° to {up:g}°)"


def _identity(
    footage: Footage, identity: int | None, limits: Limits, rng: np.random.Generator
) -> tuple[Footage, Follow]:
    """Cut the footage to the time for which one identity can be followed."""
    from saccadia.sim.footage.clip import LEAST_FOLLOW_S, open_clip, out_of_range, people

    beyond = out_of_range(footage, limits)
    if identity is None:
        if not (candidates := people(footage)):
            raise InputError(
                f"{footage.video}: no one stays for {LEAST_FOLLOW_S:g} s to be followed"
            )
        if not (candidates := [id_ for id_ in candidates if id_ not in beyond]):
            raise InputError(f"{footage.video}: everyone to follow starts {beyond_range(limits)}")
        identity = int(rng.choice(candidates))
    spans = open_clip(footage).appearances(footage.start_s, footage.end_s)
    if identity not in spans:
        known = ", ".join(map(str, list(spans)[:_IDS_SHOWN])) + "…" * (len(spans) > _IDS_SHOWN)
        when = f" from {footage.start_s:g} s on" if footage.start_s else ""
        others = f"choose from {known}" if known else "nor is anyone else"
        raise InputError(f"id {identity} is never in plain sight{when}: {others}")
    if identity in beyond:
        raise InputError(f"id {identity} starts {beyond_range(limits)}")
    first, last = spans[identity]
    return footage.model_copy(update={"start_s": first, "end_s": last}), Follow(identity)


def _in_box(footage: Footage, box_px: np.ndarray) -> tuple[Footage, Follow]:
    """Follow whoever is in a box of the first frame. With ground truth, that one is scored."""
    from saccadia.sim.footage.clip import open_clip
    from saccadia.sim.footage.projections import angular_boxes

    clip, identity = open_clip(footage), None
    width, height = clip.video.width, clip.video.height
    box = box_px / (width, height, width, height)
    middle = box[:2] + box[2:] / 2
    is_in_shares = (box_px <= 1).all()
    if is_in_shares or (box[2:] <= 0).any() or (middle < 0).any() or (middle > 1).any():
        raise InputError(f"the box to follow is X,Y,W,H within the video's {width}×{height} pixels")
    if clip.annotations is not None:
        identity = clip.annotations.identity_in(clip.frame_at(footage.start_s), box)
        if identity is None:
            raise InputError("the ground truth has no one in the box to follow")
    pan, tilt, wide, high = angular_boxes(clip.projection, box[None])[0].tolist()
    return footage, Follow(identity, (Pose(pan, tilt), AngularSize(wide, high)))
