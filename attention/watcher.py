"""Attention for a robot: from one frame's motion to where to look, and why."""

import math
from typing import NamedTuple

import numpy as np

from saccadia.attention import zones
from saccadia.attention.dynamics import Dynamics
from saccadia.attention.gaze import Candidates, Gaze, GazeState
from saccadia.attention.habituation import Habituation
from saccadia.attention.history import History, Past, velocity_gap
from saccadia.attention.likeness import Likeness, colour_bins
from saccadia.attention.motion import Motion
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.things import Cells, Things, blobs, describe, split
from saccadia.hal.arrays import Array
from saccadia.hal.geometry import Pinhole, Pose

_MOST_THINGS = 24
D = math.radians(1)


class Target:
    def __init__(self, half_size, mass, saliency) -> None:
        self.likeness = Likeness()
        self.half_size = half_size
        self.mass = mass
        self.saliency = saliency
        self.age = 0.0
        self.travelled = False
        self.seen_at = None
        self.still_s = 0.0
        self.share = 1.0


class Watcher:
    def __init__(self, settings: AttentionSettings, dynamics: Dynamics, camera: Pinhole) -> None:
        self._settings = settings
        self._gaze = Gaze(settings.gaze, dynamics, camera)
        self._history = History()
        self._habituation = Habituation()
        self._target = None
        self.debug = None

    def update(self, motion: Motion, saliency: Array):
        dt, grid = motion.dt, motion.grid
        cell_angle = 1 / grid.focal_px
        fam = self._habituation.update(motion.directions, motion.rates, dt)
        cells = Cells(
            motion.cells,
            motion.directions,
            motion.rates,
            motion.reliability,
            saliency.ravel()[motion.cells],
            fam,
        )
        bins = colour_bins(motion.colours)
        blob = blobs(cells, saliency.shape)
        members = split(cells, blob, _MOST_THINGS)
        n_blobs = len(members)
        target, state = self._target, self._gaze.state
        if target is not None:
            like = target.likeness.of(bins[cells.index])
            predicted = np.array(state.direction.advanced(state.velocity, dt / 2))
            v = complex(*state.velocity)
            reach = 1.3 * target.half_size + 1.0 * D + self._gaze.unseen_s * 3 * D
            inside = np.exp(-(((cells.directions - predicted) / reach) ** 6).sum(axis=1))
            alike = np.exp(-0.5 * velocity_gap(cells.rates @ (1, 1j), v) ** 2 * cells.reliability)
            own = inside * alike * np.minimum(0.15 + like, 1)
            if len(own):
                claim = np.bincount(
                    blob,
                    own * np.exp(-(((cells.directions - predicted) / reach) ** 2).sum(axis=1) * 2),
                )
                own *= np.minimum(3 * claim / (claim.max() + 1e-9), 1)[blob] ** 2
            if own.sum() > max(0.8, 0.08 * target.mass):
                members = np.vstack((members, own))
        things = describe(members, cells, cell_angle, dt)
        past = self._history.update(things, dt)
        worth = self._worth(things, past, n_blobs)
        directions, velocities, half = things.directions, things.velocities, things.half_sizes
        doubt = np.empty((len(worth), 4))
        doubt[:, :2] = 0.15 * half
        doubt[:, 2:] = (
            things.scatter * 0.4 / np.maximum(things.reliability, 0.1)
            + 0.05 * np.hypot(*velocities.T)
        )[:, None]
        affinity = np.ones(len(worth))
        still = None
        if target is not None:
            likeness = members @ like / things.mass
            affinity = np.exp(-((np.maximum(0.8 - likeness, 0) / 0.2) ** 2))
            affinity *= np.where(past.is_other, 0.003, 1)
            mismatch = np.abs(np.log(things.mass / target.mass))
            affinity *= np.exp(-0.5 * np.maximum(mismatch - 0.7, 0) ** 2)
            doubt[:, :2] += 0.7 * np.abs(half - target.half_size)
            around = self._box(motion, target.seen_at, target.half_size * 0.8)
            presence = target.likeness.of(bins[around]).mean() if len(around) else 0.0
            if presence > 0.6:
                still = len(worth)
                directions = np.vstack((directions, target.seen_at))
                velocities = np.vstack((velocities, (0, 0)))
                half = np.vstack((half, target.half_size))
                doubt = np.vstack((doubt, (*(0.3 * target.half_size), 0, 0)))
                worth = np.append(worth, target.saliency * math.exp(-target.still_s / 1.0))
                moving_here = inside @ np.minimum(like, 1) / target.mass
                affinity = np.append(affinity, math.exp(-25 * moving_here))
            # The target keeps its worth while it is partly hidden or badly seen.
            near = (np.abs(directions - predicted) < reach).all(axis=1) & (affinity > 0.05)
            if still is not None:
                near[still] = False
            worth = np.where(near, np.maximum(worth, target.saliency * math.exp(-dt / 1.0)), worth)
        candidates = Candidates(directions, velocities, worth, half + 1.5 * D, doubt, affinity)
        patience = 0.0
        if target is not None:
            patience = 0.2
            if target.travelled:
                patience = 1.6
        state = self._gaze.update(candidates, motion.pose, dt, patience)
        c = state.chosen
        if state.jumped and c == still:
            self._gaze.release()
            state = self._gaze.state
        if not state.attending:
            self._target = None
            self._history.forget_others()
        elif c is not None and c == still:
            target.still_s += dt
        elif c is not None:
            if state.jumped:
                target = self._target = Target(half[c].copy(), things.mass[c], worth[c])
                self._history.forget_others()
            target.age += dt
            share = max(dt / (target.age + dt), dt / 0.6)
            target.half_size += min(share, 1) * (half[c] - target.half_size)
            target.mass += min(share, 1) * (things.mass[c] - target.mass)
            target.saliency = worth[c]
            target.still_s = 0.0
            target.seen_at = np.array(state.direction)
            target.travelled |= abs(past.travel[c]) > 2.5 * D
            overlap = members @ members[c] / members[c].sum()
            apart = (np.abs(things.directions - directions[c]) > things.half_sizes + half[c]).any(
                axis=1
            )
            past.is_other[apart & (past.evidence > 0.15)] = True
            past.is_other[c] = False
            ring = np.zeros(len(bins), bool)
            ring[self._box(motion, directions[c], 2 * target.half_size + 3 * D)] = True
            ring[cells.index] = True
            ring[self._box(motion, directions[c], target.half_size)] = False
            target.likeness.learn(bins[cells.index], members[c], bins[ring], dt)
        self.debug = (candidates, things, past, still, n_blobs)
        self.candidates = directions[np.argsort(-worth)[: (worth > 0.05).sum()]]
        return state

    def _worth(self, things: Things, past: Past, n: int) -> Array:
        maturity = -np.expm1(-past.evidence / 0.12)
        travelled = np.clip(np.abs(past.travel) / (2 * D) - 0.7, 0, 1)
        fresh = 1 - things.familiarity * (1 - travelled)
        votes = (maturity * fresh * np.minimum(things.mass / 8, 1))[:n]
        same = np.exp(-(velocity_gap(past.velocity[:, None], past.velocity[:n]) ** 2) * 2)
        oddness = np.log((votes.sum() + 0.5) / (same @ votes + 0.5))
        size = things.mass / (things.mass + 4)
        return (
            0.5
            * (0.3 + things.saliency)
            * size
            * maturity**2
            * fresh**2
            * (1 + oddness * maturity**2)
        )

    def _box(self, motion: Motion, centre: Array, half: Array) -> Array:
        grid = motion.grid
        x, y = grid.pixels(centre, motion.pose)
        w, h = half * grid.focal_px
        columns = np.arange(max(round(x - w), 0), min(round(x + w) + 1, grid.width))
        rows = np.arange(max(round(y - h), 0), min(round(y + h) + 1, grid.height))
        return (rows[:, None] * grid.width + columns).ravel()
