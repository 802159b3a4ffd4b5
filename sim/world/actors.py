"""The actors of one episode: where each is at any time, and the ground truth about them.

Tracks are worked out two seconds at a time, for all actors at once, into a table. A step then
only interpolates between two rows, and an episode of any length holds two tables.
"""

from typing import NamedTuple

import numpy as np

from saccadia.hal.geometry import AngularSize, AngularVelocity, Pose
from saccadia.hal.support.arrays import Array
from saccadia.sim.shapes.mesh import Model
from saccadia.sim.truth import TruthTarget
from saccadia.sim.world.animation import Animator
from saccadia.sim.world.fidgeting import Fidgeting
from saccadia.sim.world.motion import Segment, Surroundings, Trajectory
from saccadia.sim.world.scenery import Scenery
from saccadia.sim.world.visibility import observe_actors, wrapped

_RATE_HZ, _ROWS = 32, 64
_PAN = 5
"""The column of a table at which what the renderer needs ends, and ground truth begins."""
_VARIANTS = 12
_MOVING_M_S = 0.15


class ActorPose(NamedTuple):
    """One actor at one instant, as a renderer needs it."""

    member: int
    model: Model
    x: float
    y: float
    z: float
    heading: float
    swing: float


class _Table(NamedTuple):
    """Rows of time × actors. Each row of `values` comes with its change to the next row."""

    values: Array
    """x, y, z, heading, swing; then pan, tilt, half of each extent, and distance."""
    changes: Array
    flags: Array
    """Its id, or −1 while it is away; whether it is visible; whether it is worth looking at."""
    gestures: Array
    """Whether its swing is a gesture, and not a stride."""


class _TrajectoryReader:
    """Reads a trajectory forward in time, counting each return after an absence as new."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._trajectory, self._segment, self._began, self._appearance = (
            trajectory,
            Segment(0.0),
            0.0,
            -1,
        )

    def read(self, times: Array, places: Array, appearances: Array) -> None:
        """Fill in the rows of the times at which it is in the world."""
        done = 0
        while True:
            end = self._began + self._segment.seconds
            until = int(times.searchsorted(end))
            if until > done and self._segment.place:
                places[done:until] = self._segment.place(times[done:until] - self._began)
                appearances[done:until] = self._appearance
            if until == len(times):
                return
            done, was_away = max(done, until), self._segment.place is None
            self._segment, self._began = next(self._trajectory), end
            self._appearance += was_away and self._segment.place is not None


class Actors:
    """Everyone in a world for one seed. Times are seconds from the episode's start."""

    def __init__(self, scenery: Scenery, seed: int) -> None:
        self._scenery, self._seed = scenery, seed
        self._rewind()

    def actor_poses(self, time: float) -> list[ActorPose]:
        """Return the actors that are in the world at `time`."""
        table, row, share = self._locate(time)
        poses = (table.values[row, :, :_PAN] + share * table.changes[row, :, :_PAN]).tolist()
        models = [
            model.gesturing if gestures else model
            for model, gestures in zip(self._models, table.gestures[row].tolist(), strict=True)
        ]
        return [
            ActorPose(member, models[member], *poses[member])
            for member, identity in enumerate(table.flags[row, :, 0].tolist())
            if identity >= 0
        ]

    def targets(self, time: float) -> tuple[TruthTarget, ...]:
        """Return the ground truth about the actors that are in the world at `time`."""
        table, row, share = self._locate(time)
        changes = table.changes[row, :, _PAN:]
        views = (table.values[row, :, _PAN:] + share * changes).tolist()
        rates = (changes[:, :2] * _RATE_HZ).tolist()
        targets = []
        for kind, flags, view, rate in zip(
            self._kinds, table.flags[row].tolist(), views, rates, strict=True
        ):
            (identity, is_seen, is_worth), (pan, tilt, wide, high, distance) = flags, view
            if identity >= 0:
                box = Pose(pan, tilt), AngularSize(wide, high), AngularVelocity(*rate), distance
                targets.append(TruthTarget(identity, kind, *box, is_seen > 0, is_worth > 0))
        return tuple(targets)

    def _rewind(self) -> None:
        scenery, world = self._scenery, self._scenery.world
        rng = np.random.default_rng(self._seed)
        variants = rng.permutation(_VARIANTS).tolist()
        self._models: list[Model] = []
        self._readers: list[_TrajectoryReader] = []
        taken: list[tuple[list[float], float]] = []
        for actor, own in zip(world.actors, rng.spawn(len(world.actors)), strict=True):
            turns = [(len(self._models) + member) % _VARIANTS for member in range(actor.count)]
            looks = {turn: actor.model(variants[turn]) for turn in set(turns)}
            self._models += [looks[turn] for turn in turns]
            size = np.array(self._models[-1].size)
            site = Surroundings(
                scenery.eye, world.head_heading, size, scenery.tops, scenery.in_sight, taken
            )
            self._readers += map(
                _TrajectoryReader, actor.motion.trajectories(actor.count, site, own)
            )
        members = [(actor, member) for actor in world.actors for member in range(actor.count)]
        self._kinds = [actor.label for actor, _ in members]
        rules = np.array([actor.worth for actor, _ in members], str)
        is_first = np.array([member == 0 for _, member in members], bool)
        self._always = (rules == "always") | ((rules == "first") & is_first)
        self._when_moving = rules == "moving"
        self._animator = Animator([actor for actor, _ in members], _RATE_HZ, rng)
        self._fidgeting = Fidgeting([actor.fidget for actor, _ in members], _RATE_HZ, rng)
        self._keeps_id = np.array([actor.keeps_id for actor, _ in members], bool)
        self._tables: dict[int, _Table] = {}
        self._next = 0

    def _locate(self, time: float) -> tuple[_Table, int, float]:
        rows, share = divmod(max(time, 0.0) * _RATE_HZ, 1)
        index, row = divmod(int(rows), _ROWS)
        if index < self._next - 2:
            self._rewind()
        while index >= self._next:
            self._tables[self._next] = self._tabulate(self._next)
            self._tables.pop(self._next - 2, None)
            self._next += 1
        return self._tables[index], row, share

    def _tabulate(self, index: int) -> _Table:
        count = len(self._models)
        times = (index * _ROWS + np.arange(_ROWS + 1)) / _RATE_HZ
        places, appearances = np.zeros((_ROWS + 1, count, 3)), np.full((_ROWS + 1, count), -1)
        for member, reader in enumerate(self._readers):
            reader.read(times, places[:, member], appearances[:, member])
        is_here = appearances >= 0
        stays = is_here[:-1] & (appearances[:-1] == appearances[1:])
        steps = np.diff(places, axis=0) * stays[..., None]
        speeds = np.linalg.norm(steps, axis=-1) * _RATE_HZ
        headings = self._animator.headings(steps, is_unseen=~stays[0] | (index == 0))
        swings = self._animator.swings(times, speeds)
        gestures = self._fidgeting.add(times, speeds, places, headings, swings)
        outlines = np.reshape([model.outline for model in self._models], (count, 26, 3))
        views, visible = observe_actors(self._scenery, places, headings, outlines, is_here)
        values = np.dstack([places, headings, swings, views])
        changes = np.diff(values, axis=0) * stays[..., None]
        changes[..., _PAN] = wrapped(changes[..., _PAN])
        returns = np.where(self._keeps_id, 0, appearances[:-1])
        identities = np.where(stays, returns * count + np.arange(count), -1)
        worth = self._always | (self._when_moving & (speeds > _MOVING_M_S))
        return _Table(values, changes, np.dstack([identities, visible[:-1], worth]), gestures)
