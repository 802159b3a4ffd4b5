"""The Gymnasium ids, used as a researcher uses them."""

import subprocess
import sys

import cv2
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import saccadia
from saccadia.scenarios.scenario import builtin_names

SMALL = {"width": 64, "height": 48}
PURSUIT = "Saccadia/Pursuit-v0"
EVERY_OPTION = {"depth": True, "image_size": (40, 36), "saliency_map": True, "candidates": 3}
TURN = np.array([0.3, 0.1, 0.1, 0], np.float32)


def steps(env, seed, count=12):
    return [env.reset(seed=seed), *(env.step(TURN) for _ in range(count))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", builtin_names())
def test_every_id_passes_the_checker_without_a_warning(name):
    with gym.make(saccadia.gymnasium_id(name), **SMALL) as env:
        check_env(env.unwrapped)
    env.close()


@pytest.mark.filterwarnings("error")
def test_every_option_passes_the_checker():
    with gym.make(PURSUIT, **SMALL, **EVERY_OPTION) as env:
        check_env(env.unwrapped)
        observation = steps(env, 0)[-1][0]
    assert observation["image"].shape == (36, 40, 3)
    assert observation["depth"].shape == (36, 40)
    assert observation["depth"].max() > 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", ["real", "footage"])
def test_a_real_rig_and_footage_pass_the_checker_with_every_option(source, tmp_path):
    video = str(tmp_path / "noise.avi")
    writer = cv2.VideoWriter(video, cv2.VideoWriter.fourcc(*"MJPG"), 25, (96, 72))
    for picture in np.random.default_rng(0).integers(256, size=(100, 72, 96, 3), dtype=np.uint8):
        writer.write(picture)
    writer.release()
    devices = {"ptu": "emulator", "camera": video}
    world = devices if source == "real" else {"footage": video, "footage_fov_deg": 80}
    with gym.make("Saccadia/Real-v0", **world, **SMALL, **EVERY_OPTION) as env:
        check_env(env.unwrapped)


def test_envs_in_one_process_give_the_same_bits_for_the_same_seed():
    with gym.make(PURSUIT, **SMALL) as first, gym.make(PURSUIT, **SMALL) as second:
        other = steps(second, 6)
        alone = steps(first, 5)
        together = [(first.reset(seed=5), second.reset(seed=5))]
        together += [(first.step(TURN), second.step(TURN)) for _ in alone[1:]]
    for trace in zip(*together, strict=True):
        assert data_equivalence(list(trace), alone, exact=True)
    assert not data_equivalence(other, alone)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_vector_env_matches_single_envs_and_starts_new_episodes(mode):
    with gym.make(PURSUIT, **SMALL) as env:
        expected = steps(env, 4, 3)[-1]
    vector = gym.make_vec(PURSUIT, 2, mode, seconds=0.1, **SMALL)
    try:
        vector.reset(seed=3)
        results = [vector.step(np.array([TURN, TURN])) for _ in range(4)]
    finally:
        vector.close()
    observations, _, _, truncated, infos = results[2]
    assert np.array_equal(observations["image"][1], expected[0]["image"])
    assert infos["truth"][1] == expected[4]["truth"]
    assert truncated.all()
    assert not results[3][4]["t"].any()


def test_the_first_candidate_is_an_action_that_follows_the_target():
    with gym.make(PURSUIT, width=128, height=96, candidates=2, saliency_map=True) as env:
        observation, _ = env.reset(seed=1)
        assert not observation["candidates"].any()
        for _ in range(45):
            observation, _, _, _, info = env.step(observation["candidates"][:4])
    truth = info["truth"]
    assert np.degrees(np.hypot(*truth.targets[0].direction)) > 20
    assert np.degrees(np.hypot(*np.subtract(truth.targets[0].direction, truth.pose))) < 10
    assert observation["saliency_map"][12:36, 16:48].max() == observation["saliency_map"].max() > 0


def test_rewards_are_replaceable():
    with saccadia.make_env("pursuit", reward=lambda o, a, info: info["t"], pictures=False) as env:
        assert steps(env, 0, 3)[-1][1] == pytest.approx(0.1)


@pytest.mark.parametrize("reward", ["on-target", "closeness", "centred-motion"])
def test_a_reward_pays_more_for_following_than_for_looking_aside(reward):
    def earned(aside):
        with saccadia.make_env("pursuit", reward=reward, width=128, height=96) as env:
            oracle, (observation, _) = saccadia.make_policy("oracle", env), env.reset(seed=1)
            total = 0.0
            for _ in range(40):
                observation, gain, *_ = env.step(oracle(observation) + np.array([0, aside, 0, 0]))
                total += gain
        return total

    assert earned(0) > 1.5 * earned(-1.5)


def test_a_search_pays_once_a_target_and_has_depth():
    with saccadia.make_env("clutter-search", pictures=False, **SMALL) as env:
        oracle, (observation, info) = saccadia.make_policy("oracle", env), env.reset(seed=0)
        total = 0.0
        while info["t"] < 20:
            observation, gain, _, _, info = env.step(oracle(observation))
            total += gain
    assert total == sum(target.worth for target in info["truth"].targets)
    assert "depth" in observation


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenario": "persuit"}, "did you mean 'pursuit'"),
        ({"scenario": "pursuit", "candidate": 3}, "did you mean 'candidates'"),
        ({"scenario": "pursuit", "width": 3}, "camera.width"),
        ({"scenario": "pursuit", "seconds": 0}, "seconds"),
        ({"scenario": "pursuit", "reward": "closness"}, "did you mean 'closeness'"),
        ({"scenario": "pursuit", "ptu": "COM3"}, "cannot look at a scenario"),
        ({"scenario": "pursuit", "footage": "a.mp4", "footage_fov_deg": 70}, "not both"),
        ({"footage": "a.mp4"}, "--footage-fov"),
        ({"scenario": "pursuit", "widht": 64}, "did you mean 'width'"),
        ({"ptu": "emulator"}, "something to see"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(saccadia.InputError, match=cause):
        saccadia.make_env(**options)


def test_the_package_loads_nothing_heavy_and_registers_its_ids_when_gymnasium_comes():
    script = (
        "import sys, saccadia.cli;"
        "saccadia.cli.saccadia.main(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'pydantic', 'gymnasium'} & set(sys.modules);"
        "import gymnasium;"
        "gymnasium.spec('Saccadia/Real-v0'), gymnasium.spec('Saccadia/OddOneOut-v0')"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_every_public_name_imports():
    assert "make_env" in saccadia.__all__
    assert [getattr(saccadia, name).__name__ for name in saccadia.__all__] == saccadia.__all__


def test_gymnasium_builds_its_list_of_pictures():
    small = {"width": 64, "height": 48}
    with gym.make("Saccadia/Pursuit-v0", render_mode="rgb_array_list", **small) as env:
        env.reset(seed=0)
        env.step(np.zeros(4, np.float32))
        assert [picture.shape for picture in env.render()] == [(48, 64, 3)] * 2


def test_reset_refuses_options_that_it_would_ignore():
    with saccadia.make_env("pursuit", pictures=False) as env:
        env.reset(options={})
        with pytest.raises(saccadia.InputError, match="no option 'seconds'"):
            env.reset(options={"seconds": 3})


def test_a_scenario_may_be_given_as_tables():
    ball = {"shape": "ball", "stand": {"at": [[3, 0, 1]]}}
    tables = {"scenery_from": "quiet-room", "seconds": 2, "world": {"actors": [ball]}}
    with saccadia.make_env(tables, width=64, height=48) as env:
        assert [target.kind for target in env.reset(seed=0)[1]["truth"].targets] == ["ball"]
        assert env.seconds == 2
