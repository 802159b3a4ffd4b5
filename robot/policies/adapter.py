"""Runs a user's own policy, inside the wrappers that it was trained with.

Wrappers belong round an env, but a policy is never handed one: it would reach ground truth, and a
wrapper that skips frames would hide steps from the metrics and the recording. So they go round a
stand-in, whose `step` hands the action out and waits for the next observation. The user's ordinary
loop runs against that in a coroutine, and from outside the whole is one more `Policy`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import gymnasium as gym
from greenlet import getcurrent, greenlet

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.plugins import call_factory
from saccadia.robot.detectors.feed import DetectorFeed, RelayedFeed
from saccadia.robot.detectors.results import DetectorResult
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import Observation, View, to_aim
from saccadia.robot.env.observation_options import OptionalObservations
from saccadia.robot.policies.needs import Needs
from saccadia.robot.policies.policy import Decision, Policy, PolicyContext


class CallablePolicy(Policy):
    """Makes a `Policy` of any callable from observations to actions.

    The callable may have the methods `reset()`, `follow(box)`, `resume()` and
    `on_detections(result)`.

    Args:
        context: The spaces and the rig.
        act: The callable.
        image_size: The width and height of the pictures that it is shown, if not the env's.
    """

    def __init__(
        self,
        context: PolicyContext,
        act: Callable[[Any], Any],
        image_size: tuple[int, int] | None = None,
    ) -> None:
        super().__init__(context)
        self._act = act
        self._own = act.act if isinstance(act, _Relay) else act
        self._image_size = image_size
        self._relayed = RelayedFeed()
        self._observation: Observation = {}

    def __call__(self, observation: Observation) -> Array:
        self._observation = observation
        return super().__call__(observation)

    def decide(self, view: View) -> Decision:
        if self.detections is not None:
            self._pass_on(self.detections)
        aim = to_aim(self._act(self._observation), view.pose, self.context.rig.limits)
        return Decision(aim, "the policy's own choice")

    def forget(self) -> None:
        _reset(self._act)

    def start_following(self, box: Box, view: View) -> None:
        if not hasattr(self._own, "follow"):
            super().start_following(box, view)
            return
        self._tell("follow", self._rescaled(box))

    def stop_following(self) -> None:
        self._tell("resume")

    def use_detector(self, feed: DetectorFeed) -> None:
        if isinstance(self._own, Policy):
            self._own.use_detector(self._relayed)
        super().use_detector(feed)

    def _pass_on(self, result: DetectorResult) -> None:
        boxes = tuple(one._replace(box=self._rescaled(one.box)) for one in result.boxes)
        result = result._replace(boxes=boxes)
        if isinstance(self._own, Policy):
            self._before_acting(partial(setattr, self._relayed, "arriving", result))
        else:
            self._tell("on_detections", result)

    def _rescaled(self, box: Box) -> Box:
        """Put a box in the pixels of the picture that the user's policy is shown."""
        width, height = self.context.picture_size
        across, down = self._image_size or (width, height)
        return box.scaled(across / width, down / height)

    def _tell(self, method: str, *arguments: object) -> None:
        """Call a method of the user's callable, if it has it, before its next observation."""
        if (heed := getattr(self._own, method, None)) is not None:
            self._before_acting(partial(heed, *arguments))

    def _before_acting(self, call: Callable[[], object]) -> None:
        if isinstance(self._act, _Relay):
            self._act.messages.append(call)
        else:
            call()


def adapt_policy(
    factory: Callable[..., Any], needs: Needs, context: PolicyContext, settings: Mapping[str, Any]
) -> Policy:
    """Build a user's policy so that it takes the observations of `context`."""
    observations = OptionalObservations(context.rig, needs.observations, context.observation_space)
    stand_in = _StandIn(observations, context.action_space)
    env: gym.Env[Any, Any] = stand_in
    for wrap in needs.wrappers:
        env = wrap(env)
    shown = PolicyContext(env.observation_space, env.action_space, context.rig)
    act = call_factory(factory, "policy", shown, options=settings)
    if not callable(act):
        raise InputError(f"a policy's factory must return a callable, not {act!r:.60}")
    if env is stand_in and observations.space == context.observation_space:
        return act if isinstance(act, Policy) else CallablePolicy(context, act)
    return CallablePolicy(context, _Relay(env, stand_in, act), needs.observations.image_size)


class _StandIn(gym.Env[Observation, Array]):
    """An env with the real one's spaces, no reward and an empty info."""

    def __init__(self, observations: OptionalObservations, action_space: gym.Space[Any]) -> None:
        self.observation_space = observations.space
        self.action_space = action_space
        self.latest: Observation = {}
        self._observations = observations

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._observations.reset()
        return self._observations(self.latest), {}

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        caller = getcurrent().parent
        assert caller is not None
        caller.switch(action)
        return self._observations(self.latest), 0.0, False, False, {}


class _Relay:
    """Advances the user's loop to its next action."""

    def __init__(self, env: gym.Env[Any, Any], stand_in: _StandIn, act: Callable[..., Any]) -> None:
        self.act = act
        self.messages: list[Callable[[], object]] = []
        """Calls that wait for the loop, which may yet reset the user's policy."""
        self._stand_in = stand_in
        # The loop must not refer to this object: a suspended coroutine in a cycle is never freed.
        self._run = partial(_loop, env, act, self.messages)
        self._coroutine: greenlet | None = None

    def reset(self) -> None:
        self._coroutine = None
        self.messages.clear()

    def __call__(self, observation: Observation) -> Any:
        self._stand_in.latest = observation
        if not self._coroutine:
            self._coroutine = greenlet(self._run)
        return self._coroutine.switch()


def _loop(
    env: gym.Env[Any, Any], act: Callable[[Any], Any], messages: list[Callable[[], object]]
) -> None:
    while True:
        observation, _ = env.reset()
        _reset(act)
        terminated = truncated = False
        while not (terminated or truncated):
            while messages:
                messages.pop(0)()
            observation, _, terminated, truncated, _ = env.step(act(observation))


def _reset(act: object) -> None:
    if hasattr(act, "reset"):
        act.reset()
