"""Attention for a robot: from what one frame offers to where to look, and why."""

import math
from typing import NamedTuple

import numpy as np

from saccadia.attention import worth, zones
from saccadia.attention.gaze import Candidates, Gaze, GazeState
from saccadia.attention.habituation import Habituation
from saccadia.attention.history import History, Past
from saccadia.attention.paper_gaze import PaperGaze
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.sight import Sight
from saccadia.attention.target import Target
from saccadia.attention.things import Things, blobs, describe, split, worthwhile_cells
from saccadia.hal.arrays import Array
from saccadia.hal.geometry import Pinhole, Pose

NOTHING = "nothing worth a look"

_MOST_THINGS = 24
_MARGIN = math.radians(1.5)
_BLINK_S = 0.25
"""Any target is awaited this long: a repeated or blurred frame hides it too."""
_FAR_HEIGHT, _NEAR_HEIGHT = math.radians(15), math.radians(22)
"""How tall a person looks at about 6 m and 4 m."""
_NEAR_STILLNESS = 30
_OUT_OF_REACH = 0.2
_KNOWN_OTHER = 0.003


class Focus(NamedTuple):
    """Where attention is after one frame."""

    gaze: GazeState = GazeState()
    reason: str = NOTHING
    candidates: tuple[Pose, ...] = ()
    """What competed for it, best first."""
    half_height: float = 0.0
    """Of the target, in radians."""


class Watcher:
    """Offers the moving things to the IMM, and remembers the one that it takes.

    Args:
        settings: The settings.
        camera: The camera.
        reach: Where the head can point. Things beyond it count for little.
    """

    def __init__(
        self, settings: AttentionSettings, camera: Pinhole, reach: zones.Zone | None = None
    ) -> None:
        self._settings, self._reach = settings, reach
        self._gaze = Gaze(settings.gaze, settings.gaze_model, camera)
        self._history = History()
        self._habituation = Habituation(settings.habituation_s)
        self._target: Target | None = None
        self._idle_reason = NOTHING

    def release(self, reason: str = NOTHING) -> None:
        """Let go of the target."""
        self._gaze.release()
        self._history.forget_others()
        self._target, self._idle_reason = None, reason

    def update(self, sight: Sight) -> Focus:
        """Take one frame's step."""
        motion, target = sight.motion, self._target
        cells = worthwhile_cells(motion, sight.saliency, sight.marked)
        blob = blobs(cells, sight.saliency.shape)
        members = split(cells, blob, _MOST_THINGS)
        found = len(members)
        if target is not None:
            own = target.look_for(motion, cells, blob, self._gaze.state, self._gaze.unseen_s)
            if own.sum() > max(0.8, 0.08 * target.mass):
                members = np.vstack((members, own))
        things = describe(members, cells, 1 / motion.grid.focal_px, motion.dt)
        past = self._history.update(things, motion.dt)

        strength, journey = worth.strength(things, past), worth.journey(things, past)
        if target is not None:
            journey = np.maximum(journey, target.covers(things) * min(1.0, 2 * target.journey))
        staying = worth.maturity(past) * (1 - journey)
        familiarity = self._habituation.update(things, staying, motion.dt)
        novelty = worth.novelty(things, journey, familiarity, self._history.restlessness)
        pop_out = worth.pop_out(things, past, novelty * (np.arange(len(members)) < found))
        weight = novelty * pop_out * self._weights(things.directions) * (past.shunned_s <= 0)
        candidates = _candidates(things, strength * weight)
        if target is not None:
            candidates = self._with_target(candidates, target, things, members, past, weight)
        wander = None if target is None else target.wander
        state = self._gaze.update(candidates, motion.pose, motion.dt, self._patience_s(), wander)

        chosen = state.chosen
        if chosen is None or chosen == len(members):
            reason = self._unseen(state, candidates, motion.dt)
        else:
            if state.jumped or target is None:
                self._history.forget_others()
                target = self._target = Target(things, chosen)
                target.look_for(motion, cells, blob, state, 0.0)
            target.seen(things, chosen, members[chosen], strength[chosen], state)
            reason = self._seen(
                target,
                things,
                past,
                candidates,
                state,
                novelty[chosen],
                pop_out[chosen] > 1.3,
                motion.dt,
            )
        values = candidates.saliency[:found]
        best = np.argsort(-values)[: (values > self._settings.gaze.least_saliency).sum()]
        return Focus(
            self._gaze.state,
            self._idle_reason if self._target is None else reason,
            tuple(map(Pose._make, things.directions[best].tolist())),
            0.0 if self._target is None else float(self._target.half_size[1]),
        )

    def _weights(self, directions: Array) -> Array:
        weights = zones.priority(self._settings.priority, directions)
        if self._reach is not None:
            weights[~self._reach.holds(directions, _MARGIN)] *= _OUT_OF_REACH
        return weights

    def _with_target(
        self,
        candidates: Candidates,
        target: Target,
        things: Things,
        members: Array,
        past: Past,
        weight: Array,
    ) -> Candidates:
        """Weigh the candidates against the remembered target, and add it if it stands still."""
        assert candidates.doubt is not None
        affinity = target.affinity(things, members) * np.where(past.is_other, _KNOWN_OTHER, 1)
        # What shows of a target that is half hidden, or joined to another, is off its centre.
        candidates.doubt[:, :2] += abs(things.half_sizes - target.half_size)
        missing = np.maximum(1 - things.mass / target.mass, 0)[:, None] ** 2
        candidates.doubt[:, 2:] += missing * math.hypot(*self._gaze.state.velocity)
        held = target.strength * weight * target.covers(things)
        fields = [
            candidates.directions,
            candidates.velocities,
            np.maximum(candidates.saliency, held),
            candidates.half_sizes,
            candidates.doubt,
            affinity,
        ]
        if (standing := target.standing()) > 1e-6:
            fading = target.worth * math.exp(-target.still_s / self._stillness_s(target))
            doubt = (*(0.3 * target.half_size), 0, 0)
            still = (target.seen_at, (0, 0), fading, target.half_size + _MARGIN, doubt, standing)
            fields = [
                np.concatenate((rows, [row])) for rows, row in zip(fields, still, strict=True)
            ]
        return Candidates(*fields)

    def _stillness_s(self, target: Target) -> float:
        """Someone who has come close matters even when they stop, so they fade far slower."""
        nearness = (2 * float(target.half_size[1]) - _FAR_HEIGHT) / (_NEAR_HEIGHT - _FAR_HEIGHT)
        return self._settings.stillness_s * (1 + _NEAR_STILLNESS * min(1.0, max(0.0, nearness)))

    def _patience_s(self) -> float:
        if (target := self._target) is None:
            return 0.0
        is_hidden = target.journey > 0.3 and (target.was_dwindling or target.still_s > _BLINK_S)
        return self._settings.patience_s if is_hidden else min(_BLINK_S, self._settings.patience_s)

    def _seen(
        self,
        target: Target,
        things: Things,
        past: Past,
        candidates: Candidates,
        state: GazeState,
        novelty: float,
        is_odd: bool,
        dt: float,
    ) -> str:
        """Note a sighting of the moving target, and return what is happening in words."""
        chosen, settings = state.chosen, self._settings
        target.worth = float(candidates.saliency[chosen])
        journey = float(worth.journey(things, past)[chosen])
        memory_s = _BLINK_S if journey > 0.9 else 2 * self._stillness_s(target)
        target.journey += (float(journey > 0.9) - target.journey) * -math.expm1(-dt / memory_s)
        offsets = abs(things.directions - things.directions[chosen])
        apart = (offsets > things.half_sizes + things.half_sizes[chosen]).any(axis=1)
        past.is_other[apart & (past.evidence > 0.15)] = True
        past.is_other[chosen] = False
        if settings.longest_dwell_s is not None and target.age_s > settings.longest_dwell_s:
            past.shunned_s[~apart] = settings.longest_dwell_s
            self.release("left a target after the longest dwell")
        elif novelty < 0.06:
            self.release("used to this motion, which goes nowhere")
        what = "the one that moves unlike the rest" if is_odd else "a moving target"
        return f"turning to {what}" if state.jumped else f"following {what}"

    def _unseen(self, state: GazeState, candidates: Candidates, dt: float) -> str:
        """Note a frame without the target's motion, and return what is happening in words."""
        target, settings = self._target, self._settings
        if target is None:
            return NOTHING
        if not state.attending or state.jumped:
            self.release("lost the target")
        elif zones.ignored(settings.ignore, np.array(state.direction)):
            self.release("the target went into an ignore zone")
        elif state.chosen is None:
            return "waiting for a hidden target to come back"
        elif candidates.saliency[state.chosen] < settings.gaze.least_saliency:
            self.release("the target has stopped moving")
        elif target.age_s > (settings.longest_dwell_s or math.inf):
            self.release("left a target after the longest dwell")
        target.still_s += dt
        return (
            "staying on a target that stands still"
            if target.still_s > _BLINK_S
            else "following a moving target"
        )


class PaperWatcher:
    """Offers the map's local maxima to the IMM, as the paper does."""

    def __init__(self, settings: AttentionSettings, camera: Pinhole) -> None:
        self._gaze = PaperGaze(settings.gaze, settings.gaze_model, camera)

    def release(self) -> None:
        """Do nothing: the paper's gaze has no target to let go of."""

    def update(self, sight: Sight) -> Focus:
        """Take one frame's step."""
        state = self._gaze.update(sight.saliency, sight.motion.pose, sight.motion.dt)
        reason = "on a local maximum of saliency" if state.attending else NOTHING
        return Focus(state, reason, tuple(map(Pose._make, self._gaze.maxima.tolist())))


def make_watcher(
    settings: AttentionSettings, camera: Pinhole, reach: zones.Zone | None = None
) -> Watcher | PaperWatcher:
    """Build the watcher that `settings.selection` names."""
    if settings.selection == "paper":
        return PaperWatcher(settings, camera)
    return Watcher(settings, camera, reach)


def _candidates(things: Things, saliency: Array) -> Candidates:
    doubt = np.empty((len(saliency), 4))
    doubt[:, :2] = 0.15 * things.half_sizes
    speed = np.hypot(*things.velocities.T)
    limbs = np.minimum(0.8 * things.scatter, 0.25 * speed + math.radians(1.5))
    doubt[:, 2:] = (limbs + (0.05 + np.maximum(0.5 - things.reliability, 0)) * speed)[:, None]
    return Candidates(
        things.directions, things.velocities, saliency, things.half_sizes + _MARGIN, doubt
    )
