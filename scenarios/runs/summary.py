"""The running account of a run, which becomes summary.json."""

import json
import math
import time
from collections import Counter, deque
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from saccadia.attention.modes import Mode
from saccadia.hal.support.files import write_atomically
from saccadia.hal.support.redact import redact
from saccadia.robot.env.env import GazeEnv
from saccadia.robot.loop import Step
from saccadia.scenarios.metrics.summary import Metrics
from saccadia.scenarios.runs.settings import RUN_FORMAT

_FAULTS_KEPT = 100


class Summary:
    """Counts what happens in constant memory.

    Args:
        env: The env, just reset.
        name: What the run is called.
        stored: The settings, from `RunSettings.stored`.
    """

    def __init__(self, env: GazeEnv, name: str, stored: Mapping[str, Any]) -> None:
        self._outcome: dict[str, str | None] = {"status": "running", "error": None}
        self._about = {
            "format": RUN_FORMAT,
            "saccadia": version("saccadia"),
            "name": name,
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "task": env.task,
            "followed": getattr(env.info.get("truth"), "followed", None),
        }
        self._stored = stored
        self._metrics = Metrics(env.rig.spec.limits, env.task)
        self._metrics.add(env.info)
        self._info = env.info
        self._modes: Counter[Mode] = Counter()
        self._events: Counter[str] = Counter()
        self._faults: deque[dict[str, Any]] = deque(maxlen=_FAULTS_KEPT)
        self._think_s = 0.0
        self._first = self._latest = time.perf_counter()

    def add(self, step: Step) -> None:
        """Count one step."""
        if step.info["fault"] != self._info["fault"]:
            self._faults.append({"t": round(step.time, 3), "fault": redact(step.info["fault"])})
        self._info = step.info
        self._metrics.add_step(step)
        self._modes[step.decision.mode] += 1
        self._events.update(event.kind for event in step.events)
        self._think_s += step.think_s
        self._latest = time.perf_counter()

    def end(self, error: BaseException | None) -> None:
        """Note that the run is over, and what stopped it if anything did."""
        if isinstance(error, Exception):
            self._outcome = {"status": "failed", "error": redact(str(error) or repr(error))}
        else:
            self._outcome["status"] = "interrupted" if error else "finished"

    def as_dict(self) -> dict[str, Any]:
        """Return the summary as JSON values; None marks a metric that does not apply."""
        steps, metrics = self._modes.total(), self._metrics.summary()
        return {
            **self._about,
            **self._outcome,
            "seconds": round(self._info["t"], 6),
            "steps": steps,
            "metrics": {
                key: None if math.isnan(value) else value for key, value in metrics.items()
            },
            "modes": {mode.label: self._modes[mode] / max(steps, 1) for mode in Mode},
            "events": dict(self._events),
            "loop": {
                "steps_per_s": round(steps / (self._latest - self._first), 1) if steps else 0.0,
                "policy_ms": round(1000 * self._think_s / max(steps, 1), 2),
                "overruns": self._info["overruns"],
                "link_errors": self._info["link_errors"],
            },
            "faults": list(self._faults),
            **self._stored,
        }

    def write(self, path: Path) -> None:
        """Save the summary. If the disk is full, the last one saved stays whole."""
        write_atomically(path, json.dumps(self.as_dict(), indent=2) + "\n")
