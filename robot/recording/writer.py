"""Writes a run to an MCAP file, exactly enough for a policy to live through it again."""

import json
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import starmap
from pathlib import Path
from typing import Any, Self

import numpy as np
from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer

from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import SaccadiaError
from saccadia.hal.support.redact import redact
from saccadia.robot.loop import Step
from saccadia.robot.recording import ros_messages, ros_tracks, ros_types
from saccadia.robot.recording.reader import METADATA, PICTURE_TOPICS, RECORDING_FORMAT, STEP_TOPIC
from saccadia.robot.recording.sealed_file import SealedFile

# One batch fills while another is written, so a kill loses two at most.
_BATCH_S = 0.3
_BATCH_BYTES = 16_000_000
# They may hold passwords, and a replay has no use for them.
_ADDRESSES = {"camera": {"source", "right_source", "options"}, "head": {"port", "options"}}


class Recorder:
    """Records steps from a thread of its own.

    A disk that cannot keep up slows the loop, since a dropped step would spoil the replay.

    Args:
        path: The file to write.
        rig: The rig that the policy was built for.
        settings: Whatever else is needed to build the policy again, as JSON values that are
            safe to store.
    """

    def __init__(self, path: Path, rig: RigSpec, settings: Mapping[str, Any]) -> None:
        self._path = path
        self._limits = rig.limits
        self._started_ns = time.time_ns()
        self._channels: dict[str, int] = {}
        self._pictures: dict[str, Array] = {}
        self._batch: list[Step] = []
        self._file = SealedFile(path, _empty_ending())
        stream: Any = self._file
        # Camera noise leaves little to compress: zstd saves an eighth, at five times the cost.
        self._mcap: Any = Writer(stream, _BATCH_BYTES, CompressionType.NONE)
        self._mcap.start(profile="ros2")
        about = {
            "format": RECORDING_FORMAT,
            "rig": rig.model_dump(mode="json", exclude=_ADDRESSES),
            "settings": settings,
        }
        self._mcap.add_metadata(METADATA, {key: json.dumps(value) for key, value in about.items()})
        self._thread = ThreadPoolExecutor(1, "recorder")
        self._writing: Future[None] = self._thread.submit(self._mcap.flush)

    def add(self, step: Step) -> None:
        """Record one step."""
        self._batch.append(step)
        size = len(self._batch) * step.observation["image"].nbytes
        if step.info["t"] - self._batch[0].time >= _BATCH_S or size >= _BATCH_BYTES:
            self._hand_over()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._hand_over()
            self._wait()
            self._writing = self._thread.submit(self._finish)
            self._wait()
        finally:
            self._thread.shutdown()
            self._file.close()

    def _hand_over(self) -> None:
        self._wait()
        batch, self._batch = self._batch, []
        if batch:
            self._writing = self._thread.submit(self._write, batch)

    def _wait(self) -> None:
        try:
            self._writing.result()
        except OSError as error:
            message = f"{self._path}: {error.strerror}; the recording is good up to here"
            raise SaccadiaError(message) from None

    def _write(self, batch: list[Step]) -> None:
        for step in batch:
            view, now = step.view, self._stamp(step.time)
            pictures = {k: v for k, v in step.observation.items() if k in PICTURE_TOPICS}
            if view.frame_is_new or any(starmap(self._differs, pictures.items())):
                self._pictures = pictures
                self._write_exposure(step, now)
            self._put("/joint_states", now, ros_messages.joints(now, view.pose, view.velocity))
            speed = self._limits.in_speed(step.decision.aim.velocity)
            self._put("/command", now, ros_messages.joints(now, step.command, speed))
            self._put(STEP_TOPIC, now, ros_messages.text(json.dumps(_account(step))))
        self._mcap.flush()

    def _write_exposure(self, step: Step, now: int) -> None:
        """Write the latest pictures, and all that goes with them, under one stamp."""
        view = step.view
        exposed, pose = self._stamp(step.time - view.frame_age), view.frame_pose
        self._put("/tf", now, ros_messages.camera_transform(exposed, pose))
        self._put("/camera/camera_info", now, ros_messages.camera_info(exposed, step.camera))
        for key, pixels in self._pictures.items():
            self._put(PICTURE_TOPICS[key], now, ros_messages.picture(exposed, pixels))
        self._put("/tracks", now, ros_tracks.track_boxes(exposed, step.tracks, pose))
        self._put("/tracks/markers", now, ros_tracks.track_markers(exposed, step.tracks, pose))

    def _differs(self, key: str, pixels: Array) -> bool:
        return key not in self._pictures or not np.array_equal(self._pictures[key], pixels)

    def _put(self, topic: str, stamp_ns: int, message: Any) -> None:
        if topic not in self._channels:
            definition = ros_types.definition(message).encode()
            schema = self._mcap.register_schema(message.__msgtype__, "ros2msg", definition)
            self._channels[topic] = self._mcap.register_channel(topic, "cdr", schema)
        data: Any = ros_types.encode(message)
        self._mcap.add_message(self._channels[topic], stamp_ns, data, stamp_ns)

    def _stamp(self, seconds: float) -> int:
        return self._started_ns + round(seconds * 1e9)

    def _finish(self) -> None:
        self._mcap.finish()
        self._file.unseal()


def _account(step: Step) -> dict[str, Any]:
    numbers = {k: v.tolist() for k, v in step.observation.items() if k not in PICTURE_TOPICS}
    return {
        "t": step.time,
        "observation": numbers,
        "order": step.order,
        "detections": step.detections,
        "action": step.action.tolist(),
        "mode": step.decision.mode.label,
        "reason": step.decision.reason,
        "fault": redact(step.info["fault"]),
    }


def _empty_ending() -> bytes:
    records: Any = RecordBuilder()
    DataEnd(0).write(records)
    Footer(summary_start=0, summary_offset_start=0, summary_crc=0).write(records)
    return bytes(records.end()) + MCAP0_MAGIC
