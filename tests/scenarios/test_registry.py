"""The policy table, the baselines, and users' own policies."""

import gc
import weakref
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers

import saccadia
from saccadia.attention.presets import PRESETS
from saccadia.hal.support.plugins import load_callable
from saccadia.scenarios.benchmark.episode import Episode, play, score
from saccadia.scenarios.env_settings import resolve_env
from saccadia.scenarios.registry import POLICIES, PRESET_SUMMARIES, env_options
from saccadia.scenarios.scenario import builtin_names, load_scenario

SMALL = {"width": 64, "height": 48}
MINE = """
import gymnasium as gym
import numpy as np
from gymnasium import wrappers
import saccadia

class EveryThirdFrame(gym.Wrapper):
    def step(self, action):
        return [self.env.step(action) for _ in range(3)][-1]

WRAPPERS = [
    lambda env: wrappers.FilterObservation(env, ["candidates", "image", "pose"]),
    wrappers.FlattenObservation,
    EveryThirdFrame,
    lambda env: wrappers.FrameStackObservation(env, 2),
    lambda env: wrappers.RescaleAction(env, np.float32(0), np.float32(1)),
]
OPTIONS = {"candidates": 1, "image_size": (8, 8)}

class Agent:
    def __init__(self, context):
        self.context, self.seen = context, ["stale"]
        Agent.latest = self

    def reset(self):
        self.seen = []

    def __call__(self, observation):
        self.seen.append(observation)
        return np.float32([0.9, 0.5 + observation.sum() % 1 / 10, 0.5, 0.5])

@saccadia.needs(wrappers=WRAPPERS, **OPTIONS)
def learned(context):
    return Agent(context)

def plain(context, pan=0.5):
    return lambda observation: [pan, 0, 0, 0]

def left_edge():
    return lambda image: np.pad(np.ones((4, 4)), ((22, 22), (4, 56)))

@saccadia.needs(depth=True)
def deep(context):
    return 3
"""


@pytest.fixture(scope="module")
def env():
    with gym.make("Saccadia/Pursuit-v0", **SMALL) as env:
        yield env


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "my_policies.py").write_text(MINE)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda name: load_callable(f"my_policies:{name}")


def drive(env, policy, count):
    observation, _ = env.reset(seed=2)
    policy.reset()
    actions = []
    for _ in range(count):
        actions.append(policy(observation))
        observation, *_ = env.step(actions[-1])
    return np.array(actions)


def episode(scenario, policy, seconds, seed=1000, **settings):
    scenario = load_scenario(scenario)
    rig = resolve_env(scenario, {"camera": {"width": 128, "height": 96}}).rig
    return Episode(scenario, policy, rig, seed, seconds, settings)


@pytest.mark.parametrize("name", POLICIES.builtin)
def test_every_policy_runs_in_the_plain_loop_and_repeats_itself(env, name):
    first, second = (drive(env, saccadia.make_policy(name, env), 10) for _ in range(2))
    assert all(action in env.action_space for action in first)
    assert np.array_equal(first, second)


def test_the_tracker_and_the_oracle_follow_people():
    still, tracker, oracle = (
        score(episode("bus-stop", name, 3))["time_on_target"]
        for name in ("still", "tracker", "oracle")
    )
    assert still + 0.3 < min(tracker, oracle)


def test_the_oracle_waits_behind_a_pillar():
    assert score(episode("occlusion", "oracle", 10))["time_on_target"] > 0.9


@pytest.mark.parametrize("name", ["sweep", "random"])
def test_blind_baselines_cover_their_span_and_no_more(name):
    infos = play(episode("pursuit", name, 12, pan_deg=12))
    pans = np.degrees([info["truth"].pose.pan for info in infos])
    assert -13.5 < pans.min() < -6
    assert 6 < pans.max() < 13.5


def test_blank_pictures_change_nothing_else(env):
    with saccadia.make_env("pursuit", pictures=False, **SMALL) as blank:
        blind, seen = (drive(e, saccadia.make_policy("oracle", e), 30) for e in (blank, env))
    assert np.array_equal(blind, seen)


def test_a_wrapped_policy_meets_exactly_what_it_met_in_training(env, mine):
    module = __import__("my_policies")
    training = gym.make("Saccadia/Pursuit-v0", **SMALL, **module.OPTIONS)
    for wrap in module.WRAPPERS:
        training = wrap(training)
    trained = module.Agent(None)
    with training:
        drive(training, trained, 5)
    policy = saccadia.make_policy("my_policies:learned", env)
    for _ in range(2):
        drive(env, policy, 15)
        assert np.array_equal(module.Agent.latest.seen, trained.seen)
    context = module.Agent.latest.context
    assert context.observation_space == training.observation_space
    assert context.action_space == training.action_space


def test_a_wrapped_policy_is_freed(env, mine):
    policy = saccadia.make_policy("my_policies:learned", env)
    drive(env, policy, 2)
    agent = weakref.ref(mine("Agent").latest)
    del policy, mine("Agent").latest
    gc.collect()
    assert agent() is None


def test_any_callable_is_a_policy_that_takes_settings_and_orders(env, mine):
    policy = saccadia.make_policy("my_policies:plain", env, pan=-0.25)
    assert drive(env, policy, 1) == pytest.approx(np.array([[-0.25, 0, 0, 0]]))
    policy.hold()
    assert not policy(env.reset(seed=0)[0]).any()


def test_a_saliency_map_is_given_by_name_or_as_a_function(env, mine):
    named, handed = (
        drive(env, saccadia.make_policy("argmax", env, saliency=saliency), 4)
        for saliency in ("my_policies:left_edge", mine("left_edge")())
    )
    assert np.array_equal(named, handed)
    assert named[-1, 0] > 0.5


def test_a_policy_asks_for_depth(env, mine):
    assert env_options("my_policies:deep") == env_options("search") == {"depth": True}
    with pytest.raises(saccadia.InputError, match="depth=True"):
        saccadia.make_policy("my_policies:deep", env)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("trakcer", {}, "did you mean 'tracker'"),
        ("tracker", {"gian": 1}, "did you mean 'gain'"),
        ("tracker", {"preset": "follow"}, "takes no preset"),
        ("attention", {"preset": "folow"}, "did you mean 'follow'"),
        ("attention", {"saliency": np.ones((2, 2))}, "saliency"),
        ("still", {"gain": 1}, "no settings"),
        ("my_policies:plain", {"tilt": 1}, "tilt"),
        ("my_policies:absent", {}, "cannot load"),
        ("builtins:repr", {}, "must return a callable"),
    ],
)
def test_a_bad_policy_is_named(env, mine, name, options, cause):
    with pytest.raises(saccadia.InputError, match=cause):
        saccadia.make_policy(name, env, **options)


def test_a_policy_is_refused_an_env_that_it_would_misread(env):
    refused = partial(pytest.raises, saccadia.InputError)
    with refused(match="wrapper has changed"):
        saccadia.make_policy("still", wrappers.FlattenObservation(env))
    with saccadia.make_env("pursuit", image_size=(32, 32)) as small, refused(match="image_size"):
        saccadia.make_policy("attention", small)
    with refused(match="ground truth"):
        saccadia.make_policy("oracle", saccadia.make_policy("still", env).context)


def test_list_names_everything(cli):
    names = {line.split()[0] for line in cli("list").stdout.splitlines() if line}
    assert names >= {*builtin_names(), *POLICIES.builtin, *PRESETS, *PRESET_SUMMARIES}
