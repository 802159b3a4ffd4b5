"""Attention for a robot: from what one frame offers to where to look, and why."""

import math
from typing import NamedTuple

import numpy as np

from saccadia.attention import worth, zones
from saccadia.attention.gaze import Candidates, Gaze, GazeState
from saccadia.attention.habituation import Habituation
from saccadia.attention.history import History, Past
from saccadia.attention.motion import Motion
from saccadia.attention.paper_gaze import PaperGaze
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.sight import Sight
from saccadia.attention.target import BLINK_S, Target
from saccadia.attention.things import Things, blobs, describe, split, worthwhile_cells
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array

NOTHING = "nothing worth a look"
_DWELT = "left a target after the longest dwell"

_MOST_THINGS = 24
_MARGIN = math.radians(1.5)
_STALE = 0.06
"""A target with less novelty than this is let go."""
_CALM_S, _PLAIN_MASS, _PROOF_S = 0.5, 10, 0.2
"""After this long with nothing of this many cells, one such counts as seen for this long."""
_BOLD_GREY_LEVELS = 10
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


class _Appraisal(NamedTuple):
    """A thing's saliency is its strength times its weight, into which go novelty and pop-out."""

    strength: Array
    weight: Array
    journey: Array
    novelty: Array
    pop_out: Array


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
        self._reason = NOTHING
        self._calm_s = 0.0
        self._longest_dwell_s = settings.longest_dwell_s or math.inf

    def release(self, reason: str = NOTHING) -> None:
        """Let go of the target."""
        self._gaze.release()
        self._history.forget_others()
        self._target, self._reason = None, reason

    def update(self, sight: Sight) -> Focus:
        """Take one frame's step."""
        motion, target, gaze = sight.motion, self._target, self._gaze
        cells = worthwhile_cells(motion, sight.saliency, sight.marked)
        blob = blobs(cells, sight.saliency.shape)
        members = split(cells, blob, _MOST_THINGS)
        found = len(members)
        if target is not None:
            own = target.look_for(motion, cells, blob, gaze.state, gaze.unseen_s)
            if own.sum() > max(0.8, 0.08 * target.mass):
                members = np.vstack((members, own))
        things = describe(members, cells, 1 / motion.grid.focal_px, motion.dt)
        past = self._history.update(things, motion.dt)
        self._notice_onset(motion, things, past)
        value = self._appraise(things, past, found, motion.dt)

        candidates = _candidates(things, past, value.strength * value.weight)
        if target is None:
            state = gaze.update(candidates, motion.pose, motion.dt)
        else:
            candidates = target.weigh(candidates, things, members, value.weight)
            patience_s = min(
                self._settings.patience_s, math.inf if target.is_worth_waiting_for else BLINK_S
            )
            state = gaze.update(candidates, motion.pose, motion.dt, patience_s, target.wander)

        if (chosen := state.chosen) is None or chosen == len(members):
            self._note_no_motion(state, candidates)
        else:
            if state.jumped or target is None:
                self._history.forget_others()
                target = self._target = Target(things, chosen, self._settings.stillness_s)
                target.look_for(motion, cells, blob, state, 0.0)
            target.seen(things, chosen, members[chosen], state)
            target.valued(
                value.strength[chosen], candidates.saliency[chosen], value.journey[chosen] > 0.9
            )
            self._note_motion(target, chosen, things, past, value)

        saliency = candidates.saliency[:found]
        best = np.argsort(-saliency)[: (saliency > self._settings.gaze.least_saliency).sum()]
        directions = tuple(map(Pose._make, things.directions[best].tolist()))
        half_height = 0.0 if self._target is None else float(self._target.half_size[1])
        return Focus(gaze.state, self._reason, directions, half_height)

    def _notice_onset(self, motion: Motion, things: Things, past: Past) -> None:
        """Believe at once in something that breaks a calm, as there is no clutter like it."""
        dt, is_plain = motion.dt, things.mass >= _PLAIN_MASS
        # Noise also breaks a calm, but faintly; and a codec's key frame, but in many places.
        is_bold = np.count_nonzero(motion.change > _BOLD_GREY_LEVELS) >= _PLAIN_MASS / 2
        if self._calm_s > _CALM_S and is_bold and len(is_plain) <= 3:
            past.evidence[is_plain] += _PROOF_S
            # What was not there a frame ago has no flow yet.
            things.directions[is_plain] -= things.velocities[is_plain] * (dt / 2)
            things.velocities[is_plain] = past.velocity[is_plain] = 0
            past.direction[is_plain] = things.directions[is_plain] @ (1, 1j)
        self._calm_s = 0.0 if self._target is not None or is_plain.any() else self._calm_s + dt

    def _appraise(self, things: Things, past: Past, found: int, dt: float) -> _Appraisal:
        """Value each thing. Those after the first `found` are seen twice, so they do not vote."""
        journey = worth.journey(things, past)
        past.journeyed[journey > 0.9] = 1
        travelling = np.maximum(journey, np.minimum(1.5 * past.journeyed, 1))
        if (target := self._target) is not None:
            travelling = np.maximum(
                travelling, target.covers(things) * min(1.0, 2 * target.journey)
            )
        staying = worth.maturity(past) * (1 - travelling)
        familiarity = self._habituation.update(things, staying, dt)
        novelty = worth.novelty(things, travelling, familiarity, self._history.restlessness)
        pop_out = worth.pop_out(things, past, novelty * (np.arange(len(novelty)) < found))
        weight = zones.priority(self._settings.priority, things.directions)
        if self._reach is not None:
            weight[~self._reach.holds(things.directions, _MARGIN)] *= _OUT_OF_REACH
        weight *= novelty * pop_out * (past.shunned_s <= 0)
        return _Appraisal(worth.strength(things, past), weight, journey, novelty, pop_out)

    def _note_motion(
        self, target: Target, chosen: int, things: Things, past: Past, value: _Appraisal
    ) -> None:
        offsets = abs(things.directions - things.directions[chosen])
        apart = (offsets > things.half_sizes + things.half_sizes[chosen]).any(axis=1)
        past.is_other[apart & (past.evidence > 0.15)] = True
        past.is_other[chosen] = False
        is_odd = value.pop_out[chosen] > 1.3
        what = "the one that moves unlike the rest" if is_odd else "the most salient thing"
        if self._gaze.state.jumped:
            self._reason = f"turning to {what}"
        else:
            self._reason = f"following {what if is_odd else 'the target'}"
        if target.age_s > self._longest_dwell_s:
            past.shunned_s[~apart] = self._longest_dwell_s
            self.release(_DWELT)
        elif value.novelty[chosen] < _STALE:
            self.release("used to this motion, which goes nowhere")

    def _note_no_motion(self, state: GazeState, candidates: Candidates) -> None:
        if (target := self._target) is None:
            return
        if not state.attending or state.jumped:
            self.release("lost the target")
        elif zones.ignored(self._settings.ignore, np.array(state.direction)):
            self.release("the target went into an ignore zone")
        elif state.chosen is None:
            if self._gaze.unseen_s > BLINK_S / 2:
                self._reason = "waiting for a hidden target to come back"
        elif candidates.saliency[state.chosen] < self._settings.gaze.least_saliency:
            self.release("the target has stopped moving")
        elif target.age_s > self._longest_dwell_s:
            self.release(_DWELT)
        else:
            target.stood()
            if target.still_s > BLINK_S:
                self._reason = "staying on a target that stands still"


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


def _candidates(things: Things, past: Past, saliency: Array) -> Candidates:
    doubt = np.empty((len(saliency), 4))
    doubt[:, :2] = 0.15 * things.half_sizes
    speed = np.hypot(*things.velocities.T)
    limbs = np.minimum(0.8 * things.scatter, 0.25 * speed + math.radians(1.5))
    doubt[:, 2:] = (limbs + (0.05 + np.maximum(0.5 - things.reliability, 0)) * speed)[:, None]
    affinity = np.where(past.is_other, _KNOWN_OTHER, 1.0)
    return Candidates(
        things.directions, things.velocities, saliency, things.half_sizes + _MARGIN, doubt, affinity
    )
