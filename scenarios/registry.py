"""Finds and builds a policy by name."""

import copy
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium as gym

from saccadia.attention.dynamics import Dynamics, load_dynamics
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.plugins import Registry, is_reference, load_callable
from saccadia.hal.support.settings import Settings, merge
from saccadia.robot.detectors.registry import DETECTORS, make_feed
from saccadia.robot.detectors.settings import DetectorSettings
from saccadia.robot.env.env import GazeEnv
from saccadia.robot.env.observation import base_spaces
from saccadia.robot.policies.needs import Needs
from saccadia.robot.policies.policy import Policy, PolicyContext
from saccadia.scenarios.oracle import Oracle

if TYPE_CHECKING:
    from saccadia.attention.saliency.cues import Cue


class PolicyEntry(NamedTuple):
    """A built-in policy. Its classes are named as `module:Class`, and imported only when used."""

    summary: str
    builder: str
    settings: str | None = None
    preset: str | None = None
    """For a policy that runs on motion saliency: the preset that it has unless told another."""
    looks: bool = True
    """Whether it reads the picture."""
    depth: bool = False
    """Whether it makes use of depth, where there is some."""
    factory: Callable[..., Any] | None = None
    """For a user's own policy: what builds it."""
    takes_detector: bool = False
    """Whether a detector changes what it does. Any policy may be given one."""
    detector: str | None = None
    """The detector that it has unless told another."""


_SEARCH = "attention.search.settings:SearchSettings"
_KALMAN = PolicyEntry(
    "Motion blobs, one-to-one assignment, Kalman filters and velocity feed-forward.",
    "robot.policies.baselines.kalman:KalmanPolicy",
    "robot.policies.baselines.kalman_settings:KalmanSettings",
    takes_detector=True,
)
_BUILTIN = {
    "attention": PolicyEntry(
        "Motion rarity picks targets, and an IMM over eye movements decides the gaze.",
        "robot.policies.controller:AttentionPolicy",
        preset="robot",
        takes_detector=True,
    ),
    "paper": PolicyEntry(
        "The same controller as the 2011 paper has it.",
        "robot.policies.controller:AttentionPolicy",
        preset="paper",
    ),
    "argmax": PolicyEntry(
        "Chases the saliency map's peak.",
        "robot.policies.baselines.argmax:Argmax",
        preset="robot",
        takes_detector=True,
    ),
    "tracker": PolicyEntry(
        "Frame differencing, the nearest blob and proportional control.",
        "robot.policies.baselines.tracker:BlobTracker",
        "robot.policies.baselines.tracker:BlobTrackerSettings",
    ),
    "kalman": _KALMAN,
    "kalman-detector": _KALMAN._replace(
        summary="The same on a detector's boxes; by default, the simulated one's.",
        detector="simulated",
    ),
    "appearance": PolicyEntry(
        "Follows the box that it is shown, by a correlation filter and colour.",
        "robot.policies.baselines.appearance:AppearancePolicy",
        "robot.policies.baselines.appearance:AppearanceSettings",
    ),
    "still": PolicyEntry("Never moves.", "robot.policies.baselines.open_loop:Still", looks=False),
    "random": PolicyEntry(
        "Looks in one random direction after another.",
        "robot.policies.baselines.open_loop:Random",
        "robot.policies.baselines.open_loop:RandomSettings",
        looks=False,
    ),
    "sweep": PolicyEntry(
        "Pans from side to side.",
        "robot.policies.baselines.open_loop:Sweep",
        "robot.policies.baselines.open_loop:SweepSettings",
        looks=False,
    ),
    "oracle": PolicyEntry(
        "Is told where the targets are; only in a scenario.", "scenarios.oracle:Oracle", looks=False
    ),
    "search": PolicyEntry(
        "Plans a short tour of fixations from colour and depth.",
        "robot.policies.search.policy:SearchPolicy",
        _SEARCH,
        depth=True,
    ),
    "raster": PolicyEntry(
        "Searches row by row, a fovea at a time.",
        "robot.policies.search.baselines:RasterPolicy",
        _SEARCH,
        looks=False,
    ),
    "random-gates": PolicyEntry(
        "Searches at random places.",
        "robot.policies.search.baselines:RandomGatesPolicy",
        _SEARCH,
        looks=False,
    ),
    "static-saliency": PolicyEntry(
        "Searches by Itti-Koch saliency with inhibition of return.",
        "robot.policies.search.baselines:StaticSaliencyPolicy",
        _SEARCH,
    ),
}


def _own_policy(factory: Callable[..., Any]) -> PolicyEntry:
    depth = _needs(factory).observations.depth
    return PolicyEntry("Your own.", "", depth=depth, factory=factory, takes_detector=True)


POLICIES = Registry("policy", _BUILTIN, _own_policy)

PRESET_SUMMARIES = {
    "robot": "Picks out what moves unusually and follows it calmly; the default of run and eval.",
    "follow": "Stays with one person, head-on, near or standing still.",
    "paper": "The 2011 paper, with only the corrections that it needs to run.",
    "viewer": "Looks where a person would; the default of predict and score.",
}


def make_policy(
    name: str,
    env: gym.Env[Any, Any] | PolicyContext,
    *,
    preset: str | None = None,
    model: str | Path | Dynamics | None = None,
    saliency: "str | Cue | None" = None,
    cue: "str | Cue | None" = None,
    seed: int = 0,
    **settings: Any,
) -> Policy:
    """Build a policy that takes `env`'s observations and returns its actions.

    Args:
        name: One of `POLICIES`, or `module:factory`. A factory is called with a `PolicyContext`
            and `settings`, and returns a callable of the observation, which may have a `reset`.
        env: The env, of which the policy is shown only the spaces and the rig; or just those.
        preset: For a policy on motion saliency: the settings to start from.
        model: For the same: a gaze model from `saccadia fit`, or its file.
        saliency: For the same: a function from a picture to a map, or its `module:factory`.
        cue: Another such function, whose map is added to the policy's instead of replacing it.
        seed: Seeds the policy's own copy of the action space, its source of randomness.
        **settings: Changes to the policy's settings; a table is a dict. Every policy also takes
            `detector`, `classes`, `detector_hz` and `detector_delay_s`: see `DetectorSettings`.
    """
    context = _context(env, seed)
    detector = detector_settings(name, settings)
    if detector.is_on and not _has_whole_picture(context):
        raise InputError("a detector needs the camera's own picture: drop image_size")
    _, own = DetectorSettings.part(settings)
    policy = _build(name, env, context, preset, model, {"saliency": saliency, "cue": cue}, own)
    if detector.is_on:
        bare = getattr(env, "unwrapped", None)
        policy.use_detector(make_feed(detector, bare, seed))
    return policy


def _build(
    name: str,
    env: gym.Env[Any, Any] | PolicyContext,
    context: PolicyContext,
    preset: str | None,
    model: str | Path | Dynamics | None,
    maps: Mapping[str, "str | Cue | None"],
    settings: dict[str, Any],
) -> Policy:
    entry = POLICIES.find(name)
    if entry.preset is None:
        for option, value in {"preset": preset, "model": model, **maps}.items():
            if value is not None:
                raise InputError(f"the policy {name} takes no {option}")
    if entry.factory is not None:
        from saccadia.robot.policies.adapter import adapt_policy

        return adapt_policy(entry.factory, _needs(entry.factory), context, settings)
    if entry.looks and not _has_whole_picture(context):
        raise InputError(f"the policy {name} needs the camera's own picture: drop image_size")
    if model is not None:
        dynamics = model if isinstance(model, Dynamics) else load_dynamics(model)
        settings = merge({"dynamics": dynamics.model_dump()}, settings)
    # A map named in text is a setting, which a run can store; a function is handed over as it is.
    extras = {key: value for key, value in maps.items() if callable(value)}
    settings |= {k: value for k, value in maps.items() if value is not None and k not in extras}
    resolved = policy_settings(name, preset, settings)
    build = load_callable(f"saccadia.{entry.builder}")
    if build is Oracle:
        return _oracle(env, context)
    policy: Policy = build(context) if resolved is None else build(context, resolved, **extras)
    return policy


def env_options(name: str) -> dict[str, Any]:
    """Return what `make_env` must be given for this policy; the rest it makes for itself."""
    return {"depth": True} if POLICIES.find(name).depth else {}


def policy_settings(name: str, preset: str | None, changes: Mapping[str, Any]) -> Settings | None:
    """Return a built-in policy's settings with `changes` made; None if it has none.

    A detector's keys are checked, and left out.
    """
    detector_settings(name, changes)
    _, changes = DetectorSettings.part(changes)
    entry = POLICIES.find(name)
    if entry.preset is not None:
        from saccadia.attention.presets import PRESETS

        preset = (preset or entry.preset).lower()
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        return PRESETS[preset].updated(changes, name)
    if entry.settings is not None:
        defaults: Settings = load_callable(f"saccadia.{entry.settings}")()
        return defaults.updated(changes, name)
    if changes:
        raise InputError(f"the policy {name} has no settings, so none called {min(changes)!r}")
    return None


def detector_settings(name: str, changes: Mapping[str, Any]) -> DetectorSettings:
    """Return the settings of the detector that a policy has, given its keys."""
    default = None if is_reference(name) else POLICIES.find(name).detector
    given, _ = DetectorSettings.part(changes)
    settings = DetectorSettings.parse({"detector": default} | given, name)
    if settings.is_on and isinstance(settings.detector, str):
        DETECTORS.find(settings.detector)
    return settings


def _has_whole_picture(context: PolicyContext) -> bool:
    assert isinstance(context.observation_space, gym.spaces.Dict)
    return bool(context.observation_space["image"] == base_spaces(context.rig)["image"])


def _needs(factory: object) -> Needs:
    return getattr(factory, "needs", Needs())


def _context(env: gym.Env[Any, Any] | PolicyContext, seed: int) -> PolicyContext:
    if isinstance(env, PolicyContext):
        rig = env.rig
    elif not isinstance(bare := getattr(env, "unwrapped", None), GazeEnv):
        raise InputError(f"make_policy takes one Saccadia env, not a {type(env).__name__}")
    elif (env.observation_space, env.action_space) != (bare.observation_space, bare.action_space):
        raise InputError(
            "a wrapper has changed this env's spaces: pass the plain env, and name a policy's"
            " wrappers with @saccadia.needs"
        )
    else:
        rig = bare.rig.spec
    actions = copy.deepcopy(env.action_space)
    actions.seed(seed)
    return PolicyContext(env.observation_space, actions, rig)


def _oracle(env: gym.Env[Any, Any] | PolicyContext, context: PolicyContext) -> Oracle:
    bare = getattr(env, "unwrapped", None)
    if not isinstance(bare, GazeEnv) or bare.task is None:
        raise InputError("the policy oracle reads ground truth, which only a running scenario has")
    return Oracle(context, lambda: bare.info["truth"], bare.task)
