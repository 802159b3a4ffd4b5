"""The one Gymnasium environment, for every backend."""

from collections.abc import Callable
from typing import Any, ClassVar, Protocol

import gymnasium as gym
from gymnasium import spaces

from saccadia.hal.arrays import Array, Image
from saccadia.hal.contracts import Aim, Frame
from saccadia.hal.rig import Rig
from saccadia.robot.observation import Observation, action_space, base_spaces, observe, to_aim

Info = dict[str, Any]


class Reward(Protocol):
    """Scores one step. It may have a `reset()`, which is called as each episode begins."""

    def __call__(self, observation: Observation, action: Array, info: Info, /) -> float: ...


class GazeEnv(gym.Env[Observation, Array]):
    """A pan-tilt camera that a policy aims, one camera frame a step.

    Args:
        rig: The head and camera.
        reward: Scores each step.
        truth: Gives `info["truth"]` for a time on the rig's clock; None on a real rig.
        seconds: When an episode is truncated; None for never.
        render_mode: "rgb_array" to have `render` return the camera's picture.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 30}  # type: ignore[misc]

    def __init__(
        self,
        rig: Rig,
        reward: Reward,
        truth: Callable[[float], object] | None = None,
        seconds: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.rig = rig
        self.seconds = seconds
        self.render_mode = render_mode
        self.observation_space = spaces.Dict(base_spaces(rig.spec))
        self.action_space = action_space()
        self._reward = reward
        self._truth = truth
        self._frame: Frame
        self._started_at = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Send the head home and begin an episode."""
        super().reset(seed=seed)
        self._frame = self.rig.reset(self.np_random)
        self._started_at = self.rig.time
        if hasattr(self._reward, "reset"):
            self._reward.reset()
        return self._report(Aim(self.rig.state().pose), 1 / self.rig.spec.camera.fps)

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, Info]:
        """Aim the head, and wait for the next frame."""
        rig, before = self.rig, self.rig.time
        sent = rig.aim(to_aim(action, rig.state().pose, rig.spec.limits))
        ended = False
        try:
            self._frame = rig.next_frame()
        except EOFError:
            self._frame, ended = Frame(self._frame.capture, self._frame.pose, is_new=False), True
        observation, info = self._report(sent, rig.time - before)
        if self.seconds is not None:
            ended |= info["t"] >= self.seconds - 1e-6
        return observation, float(self._reward(observation, action, info)), False, ended, info

    def render(self) -> Image | None:
        """Return the camera's latest picture."""
        return self._frame.capture.image.copy() if self.render_mode else None

    def close(self) -> None:
        """Halt the head and release the rig."""
        self.rig.close()

    def _report(self, sent: Aim, dt: float) -> tuple[Observation, Info]:
        rig = self.rig
        health = rig.health()
        info: Info = {
            "t": rig.time - self._started_at,
            "aim": sent.direction,
            "commands_sent": health.commands_sent,
            "link_errors": health.errors,
            "fault": health.fault,
            "overruns": rig.overruns,
        }
        if self._truth is not None:
            info["truth"] = self._truth(rig.time)
        return observe(self._frame, rig.state(), rig.time, dt), info
