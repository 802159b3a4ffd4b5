"""What the live page shows of a run, and what its clicks and buttons do."""

import math
import threading
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from saccadia.attention.zones import Zone
from saccadia.hal.geometry import Pose
from saccadia.hal.support.arrays import Image
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.redact import redact
from saccadia.hal.support.settings import Settings
from saccadia.robot.live.overlay import Overlay
from saccadia.robot.live.theme import templates
from saccadia.robot.live.thumbnails import data_uri, shrunk, to_jpeg
from saccadia.robot.loop import Step
from saccadia.robot.policies.orders import LOOK_S
from saccadia.robot.policies.policy import Event, Policy

_PICTURE_SIDE = 640
_REFRESH_S = 1 / 15
_RATE_STEPS = 30
_EVENTS_SHOWN = 5


class Console:
    """The loop only leaves its latest step here. Browsers' threads do all the rest."""

    def __init__(self, title: str, subtitle: str, policy: Policy) -> None:
        self._titles = {"title": title, "subtitle": subtitle}
        self._policy = policy
        self._rig = policy.context.rig
        self._camera = self._rig.camera.pinhole
        self._step: Step | None = None
        self._stepped_at: deque[float] = deque(maxlen=_RATE_STEPS)
        self._events: deque[Event] = deque(maxlen=_EVENTS_SHOWN)
        self._describing = threading.Lock()
        self._described_at = -math.inf
        self._state: dict[str, Any] | None = None

    def add(self, step: Step) -> None:
        """Show `step` from now on."""
        self._stepped_at.append(time.monotonic())
        self._events.extendleft(step.events)
        self._step = step

    def page(self) -> str:
        """Return the page's HTML."""
        live = templates("saccadia.robot.live").get_template("live.html")
        zones = zones_of(self._policy)
        return live.render(
            rig=self._rig, camera=self._camera, zones=zones, look_s=LOOK_S, **self._titles
        )

    def state(self) -> dict[str, Any] | None:
        """Describe the latest step, if there is one. All browsers share one description."""
        with self._describing:
            if self._step is not None and time.monotonic() - self._described_at >= _REFRESH_S:
                self._described_at = time.monotonic()
                self._state = self._describe(self._step)
            return self._state

    def obey(self, name: str, values: Mapping[str, str]) -> None:
        """Pass on an order from the page."""
        policy = self._policy
        buttons = {"hold": policy.hold, "resume": policy.resume, "home": policy.home}
        if name in buttons:
            buttons[name]()
        elif name == "look":
            # Someone who holds the head is steering by hand, and it stays where they put it.
            order = policy.order
            held = order is not None and order.seconds is None and not policy.is_following
            policy.look_at(*self._clicked(values).degrees(), None if held else LOOK_S)
        else:
            raise unknown("order", name, [*buttons, "look"])

    def _clicked(self, values: Mapping[str, str]) -> Pose:
        # The click is on a picture that the head may have left, so its pose comes with it.
        try:
            pose = Pose.from_degrees(float(values["pan_deg"]), float(values["tilt_deg"]))
            shares = np.array([float(values.get(axis, 0.5)) for axis in "xy"])
            pixel = shares.clip(0, 1) * (self._camera.width, self._camera.height) - 0.5
            return Pose(*self._camera.directions(pixel, pose).tolist())
        except (KeyError, ValueError):
            raise InputError("a look needs the numbers pan_deg and tilt_deg") from None

    def _describe(self, step: Step) -> dict[str, Any]:
        view, decision, info = step.view, step.decision, step.info
        # The browser puts the layers together, which spares the robot most of the work.
        overlay = Overlay.of(step, self._camera)
        moments = self._stepped_at.copy()
        order = self._policy.order
        return {
            "t": step.time,
            "picture": _embedded(shrunk(view.image, _PICTURE_SIDE)),
            "saliency": None if overlay.saliency is None else _embedded(overlay.saliency),
            "gaze": overlay.gaze.tolist(),
            "candidates": overlay.candidates.tolist(),
            "frame_pose_deg": view.frame_pose.degrees(),
            "pose_deg": view.pose.degrees(),
            "command_deg": step.command.degrees(),
            "mode": decision.mode.label,
            "probabilities": np.nan_to_num(decision.mode_probabilities).tolist(),
            "reason": decision.reason,
            "order": order and order.kind,
            "events": [_in_words(event) for event in self._events.copy()],
            "loop_hz": (len(moments) - 1) / (time.monotonic() - moments[0]),
            "delay_ms": 1000 * (view.frame_age + step.think_s),
            **{key: info[key] for key in ("commands_sent", "link_errors", "overruns")},
            "fault": redact(info["fault"]),
        }


def _embedded(picture: Image) -> str:
    return data_uri("image/jpeg", to_jpeg(picture, 85))


def _in_words(event: Event) -> str:
    kind = event.kind.replace("_", " ")
    return f"{event.time:.1f} s\t{kind}: pan {event.pan_deg:z.0f}°, tilt {event.tilt_deg:z.0f}°"


def zones_of(policy: Policy) -> list[tuple[str, Zone]]:
    """Return the zones that a policy's settings have, each with its kind, for drawing."""
    settings = getattr(policy, "settings", None)
    if not isinstance(settings, Settings):
        return []
    return [(kind, zone) for kind in ("ignore", "priority") for zone in getattr(settings, kind, ())]
