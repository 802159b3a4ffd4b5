"""The one Gymnasium environment, for every backend."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import cv2
import gymnasium as gym
from gymnasium import spaces

from saccadia.hal.clock import WallClock
from saccadia.hal.contracts import Aim, Frame
from saccadia.hal.rig import Rig
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError
from saccadia.robot.env.observation import Observation, action_space, base_spaces, observe, to_aim
from saccadia.robot.env.observation_options import (
    ObservationOptions,
    OptionalObservations,
    depth_of,
    depth_space,
)
from saccadia.robot.env.window import PictureWindow, may_have_display
from saccadia.sim.truth import PixelBox

Info = dict[str, Any]


class Reward(Protocol):
    """Scores one step, from the observation as the rig gave it, before any option scaled it.

    It may have a `reset()`, which is called as each episode begins.
    """

    def __call__(self, observation: Observation, action: Array, info: Info, /) -> float: ...


@runtime_checkable
class GroundTruth(Protocol):
    """What a simulated backend knows, and only `info` passes on."""

    def truth(self, time: float) -> object:
        """Describe the world at `time` on the rig's clock."""

    def boxes(self) -> tuple[PixelBox, ...]:
        """Return the boxes in the latest picture."""

    def instance_mask(self) -> Array | None:
        """Return the id in each pixel of the latest picture, if that is known."""

    def follow_box(self) -> tuple[float, float, float, float] | None:
        """Return the box of the one to follow in the first picture, if there is one."""


class GazeEnv(gym.Env[Observation, Array]):
    """A pan-tilt camera that a policy aims, one camera frame a step.

    Args:
        rig: The head and camera.
        reward: Scores each step.
        truth: Gives the ground truth in `info`; None on a real rig.
        seconds: When an episode is truncated; None for never.
        render_mode: "rgb_array" to have `render` return the camera's picture, or "human" to show
            each one in a window.
        options: The optional observations.
        task: What the scenario asks for: "watch", "follow", "rest" or "search"; None if unscored.
        labels: Whether `info` holds each picture's boxes and instance mask.
        kinds: The classes that the true boxes can have.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array", "human"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        rig: Rig,
        reward: Reward,
        truth: GroundTruth | None = None,
        seconds: float | None = None,
        render_mode: str | None = None,
        options: ObservationOptions | None = None,
        task: str | None = None,
        labels: bool = False,
        kinds: Collection[str] = (),
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(
                f"unknown render mode {render_mode!r}: use rgb_array or human, or through gym.make"
                " also rgb_array_list"
            )
        camera, options = rig.spec.camera, options or ObservationOptions()
        entries = base_spaces(rig.spec)
        if options.depth:
            entries["depth"] = depth_space(camera.width, camera.height)
        self._has_depth, self._camera = options.depth, camera.pinhole
        self._observations = OptionalObservations(rig.spec, options, spaces.Dict(entries))
        self.metadata = self.metadata | {"render_fps": camera.fps}
        self._window = PictureWindow() if render_mode == "human" else None
        if self._window is None and not may_have_display():
            # Gymnasium's `check_env` tries every mode that is listed, also on a server.
            self.metadata["render_modes"] = ["rgb_array"]
        self.task, self.kinds = task, kinds
        self.info: Info = {}
        """The latest step's info."""
        self.rig = rig
        self.seconds = seconds
        self.render_mode = render_mode
        self.observation_space = self._observations.space
        self.action_space = action_space()
        self._reward = reward
        self._truth, self._has_labels, self._image_size = truth, labels, options.image_size
        self._frame: Frame
        self._started_at = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Send the head home and begin an episode."""
        if options:
            raise InputError(f"reset takes no option {min(options)!r}: give it to gym.make")
        super().reset(seed=seed)
        self._frame = self.rig.reset(self.np_random)
        self._started_at = self.rig.time
        self._observations.reset()
        if hasattr(self._reward, "reset"):
            self._reward.reset()
        observation, info = self._report(Aim(self.rig.state().pose), 1 / self.rig.spec.camera.fps)
        if self._truth is not None and (box := self._truth.follow_box()):
            info["follow_box"] = self._scaled(box)
        self._show()
        return self._observations(observation), info

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, Info]:
        """Aim the head, and wait for the next frame."""
        rig, before = self.rig, self.rig.time
        sent = rig.aim(to_aim(action, rig.state().pose, rig.spec.limits))
        ended = False
        try:
            self._frame = rig.next_frame()
        except EOFError:
            self._frame, ended = replace(self._frame, is_new=False), True
        observation, info = self._report(sent, rig.time - before)
        if self.seconds is not None:
            ended |= info["t"] >= self.seconds - 1e-6
        reward = float(self._reward(observation, action, info))
        self._show()
        return self._observations(observation), reward, False, ended, info

    def render(self) -> Image | None:
        """Return the camera's latest picture. A window needs no call: each step draws it."""
        return self._frame.capture.image.copy() if self.render_mode == "rgb_array" else None

    def boxes(self) -> tuple[PixelBox, ...]:
        """Return the true boxes in the camera's latest picture; none on a real rig."""
        return self._truth.boxes() if self._truth else ()

    def close(self) -> None:
        """Halt the head, release the rig and close the window."""
        self.rig.close()
        if self._window is not None:
            self._window.close()

    def _show(self) -> None:
        if self._window is not None:
            # A rig that runs in real time is paced by its camera, and must not be held up.
            is_live = isinstance(self.rig.devices.clock, WallClock)
            picture = self._frame.capture.image if self._frame.is_new else None
            self._window.show(picture, None if is_live else self.metadata["render_fps"])

    def _labels(self, truth: GroundTruth) -> Info:
        boxes = tuple(PixelBox(*box[:2], *self._scaled(box[2:])) for box in truth.boxes())
        if (mask := truth.instance_mask()) is None:
            return {"boxes": boxes}
        if self._image_size:
            mask = cv2.resize(mask, self._image_size, interpolation=cv2.INTER_NEAREST_EXACT)
        return {"boxes": boxes, "instance_mask": mask}

    def _scaled(self, box: tuple[float, ...]) -> tuple[float, ...]:
        """Put a box of the camera's picture into the observation's."""
        camera = self._camera
        width, height = self._image_size or (camera.width, camera.height)
        scales = (width / camera.width, height / camera.height) * 2
        return tuple(value * scale for value, scale in zip(box, scales, strict=True))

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
        if (base_rpy := self._frame.capture.base_rpy) is not None:
            info["base_rpy_deg"] = tuple(map(math.degrees, base_rpy))
        if self._truth is not None:
            info["truth"] = self._truth.truth(rig.time)
            if self._has_labels:
                info |= self._labels(self._truth)
        self.info = info
        # The spaces are fixed, so policies get the rig's view whatever the frame's own.
        frame = self._frame.seen_by(self._camera)
        observation = observe(frame, rig.state(), rig.time, dt)
        if self._has_depth:
            observation["depth"] = depth_of(frame.capture, rig.spec)
        return observation, info
