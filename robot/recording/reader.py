"""Reads the MCAP file of a run, step by step, in constant memory."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mcap.exceptions import McapError
from mcap.records import Channel, McapRecord, Message, Metadata
from mcap.stream_reader import StreamReader

from saccadia.hal.cameras.pictures import check_file
from saccadia.hal.geometry import Pose
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.settings import check_format
from saccadia.robot.detectors.results import DetectorResult, ScoredBox
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import Observation
from saccadia.robot.policies.orders import Order
from saccadia.robot.recording import ros_messages

RECORDING_FORMAT = 2
"""Format 1 lacks orders to follow, detections, tracks and /tf, and has 0 for missing depth."""
METADATA = "saccadia"
STEP_TOPIC = "/saccadia/step"
PICTURE_TOPICS = {"image": "/camera/image_raw", "depth": "/camera/depth"}
"""The topic of each observation entry that is a picture. It is written before its step."""

_LARGEST_RECORD = 1_000_000_000
_DAMAGE = (McapError, struct.error, AssertionError, LookupError, TypeError, ValueError)


class RecordedStep(NamedTuple):
    """What the policy was given in one step, and what it answered."""

    time: float
    observation: Observation
    order: Order | None
    action: Array
    mode: str
    reason: str
    detections: DetectorResult | None = None


class Recording:
    """A recorded run: its `rig`, its `settings`, and its steps when iterated."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        check_file(self.path)
        try:
            first = next(
                r for r in self._records() if isinstance(r, Metadata) and r.name == METADATA
            )
            about = {key: json.loads(value) for key, value in first.metadata.items()}
            check_format(about["format"], RECORDING_FORMAT)
            rig, self.settings = about["rig"], dict[str, Any](about["settings"])
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (StopIteration, *_DAMAGE):
            raise InputError(f"{path}: not a recording from `saccadia run --record`") from None
        self.rig = RigSpec.parse(rig, str(path))

    def __iter__(self) -> Iterator[RecordedStep]:
        entries = {topic: key for key, topic in PICTURE_TOPICS.items()}
        topics: dict[int, str] = {}
        pictures: dict[str, Array] = {}
        reached = 0.0
        try:
            for record in self._records():
                if isinstance(record, Channel):
                    topics[record.id] = record.topic
                elif not isinstance(record, Message):
                    continue
                elif (topic := topics[record.channel_id]) in entries:
                    pictures[entries[topic]] = ros_messages.picture_of(record.data)
                elif topic == STEP_TOPIC:
                    step = _step(json.loads(ros_messages.text_of(record.data)), pictures)
                    reached = step.time
                    yield step
        except _DAMAGE:
            raise InputError(f"{self.path}: damaged after {reached:.2f} s") from None

    def _records(self) -> Iterator[McapRecord]:
        with self.path.open("rb") as file:
            reader = StreamReader(file, validate_crcs=True, record_size_limit=_LARGEST_RECORD)
            try:
                yield from reader.records
            except _DAMAGE:
                # A copy that was broken off is good up to its last whole record.
                if file.read(1):
                    raise


def _step(account: dict[str, Any], pictures: dict[str, Array]) -> RecordedStep:
    observation = {
        key: np.array(value, np.float32) for key, value in account["observation"].items()
    }
    observation |= {key: pixels.copy() for key, pixels in pictures.items()}
    order = None
    if account["order"] is not None:
        kind, direction, seconds, *boxes = account["order"]
        order = Order(
            kind, direction and Pose(*direction), seconds, *map(Box._make, filter(None, boxes))
        )
    detections = None
    if account.get("detections") is not None:
        time, pose, rows = account["detections"]
        boxes = tuple(ScoredBox(Box(*box), score, label) for box, score, label in rows)
        detections = DetectorResult(time, Pose(*pose), boxes)
    action = np.array(account["action"], np.float32)
    return RecordedStep(
        account["t"], observation, order, action, account["mode"], account["reason"], detections
    )
