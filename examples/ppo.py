"""Train a gaze policy with PPO, then use it like any other. Needs the `learn` extra.

From this folder:

    python ppo.py
    saccadia eval pursuit --policy ppo:load --policy still --policy random --out scores
    saccadia run pursuit --policy ppo:load --ptu emulator --out emulated
"""

from functools import partial

import click
import gymnasium as gym
import torch
from gymnasium import wrappers
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor

import saccadia

WEIGHTS = "ppo.zip"
CANDIDATES = 1
WRAPPERS = (
    # The link cannot serve a new action every frame, so one would barely show in the reward.
    partial(wrappers.RepeatAction, num_repeats=3),
    partial(wrappers.FilterObservation, filter_keys=("candidates", "velocity")),
    partial(wrappers.FrameStackObservation, stack_size=2),
    wrappers.FlattenObservation,
)
FIRST_SEED = 1000
"""Far from the seeds that `saccadia eval` begins with."""


def training_env():
    """Candidates are angles, so what is learnt on a small, quick camera holds on any other."""
    env = gym.make(
        "Saccadia/Pursuit-v0",
        width=128,
        height=96,
        seconds=3,  # A beginner soon loses the ball, and learns nothing after that.
        candidates=CANDIDATES,
        reward="closeness",
    )
    for wrap in WRAPPERS:
        env = wrap(env)
    return env


@saccadia.needs(candidates=CANDIDATES, wrappers=WRAPPERS)
def load(context, weights=WEIGHTS):
    """The factory behind `--policy ppo:load`."""
    torch.set_num_threads(1)
    model = PPO.load(weights, device="cpu")
    return lambda observation: model.predict(observation, deterministic=True)[0]


@click.command()
@click.option("--steps", default=20_000, show_default=True)
@click.option("--envs", default=2, show_default=True, help="One a core.")
def train(steps, envs):
    """Train on the pursuit scenario, and save ppo.zip."""
    torch.set_num_threads(1)
    env = VecMonitor(SubprocVecEnv([training_env] * envs))
    model = PPO(
        "MlpPolicy",
        env,
        learning_rate=1e-3,
        n_steps=256,
        batch_size=128,
        gamma=0.8,
        gae_lambda=0.9,
        policy_kwargs={"log_std_init": -1.0},
        seed=FIRST_SEED,
        device="cpu",
        verbose=1,
    )
    model.learn(steps).save(WEIGHTS)
    env.close()


if __name__ == "__main__":
    train()
