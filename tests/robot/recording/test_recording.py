import io

import numpy as np
import pytest
from mcap.reader import make_reader
from operated import running
from rosbags.highlevel import AnyReader

from saccadia.hal.support.errors import InputError
from saccadia.robot.recording import writer as recorder
from saccadia.robot.recording.reader import Recording
from saccadia.robot.recording.sealed_file import SealedFile
from saccadia.robot.recording.writer import Recorder


@pytest.fixture(scope="module")
def steps():
    with running(pictures=True, depth=True) as (policy, advance):
        policy.look_at(3, 1, seconds=0.2)
        return policy.context.rig, advance(1)


def record(path, steps):
    with Recorder(path, steps[0], {"note": "é"}) as file:
        for step in steps[1]:
            file.add(step)
    return path


def test_observations_orders_and_actions_come_back_exactly(tmp_path, steps):
    recording = Recording(record(tmp_path / "a.mcap", steps))
    assert (recording.rig, recording.settings) == (steps[0], {"note": "é"})
    for read, step in zip(recording, steps[1], strict=True):
        assert (read.time, read.order) == (step.time, step.order)
        np.testing.assert_array_equal(read.action, step.action, strict=True)
        assert read.observation.keys() == step.observation.keys()
        for key, value in step.observation.items():
            np.testing.assert_array_equal(read.observation[key], value, strict=True)


def test_a_ros_bag_reader_decodes_every_topic_from_the_schemas_in_the_file(tmp_path, steps):
    with AnyReader([record(tmp_path / "a.mcap", steps)]) as bag:
        last = {c.topic: bag.deserialize(data, c.msgtype) for c, _, data in bag.messages()}
    final = steps[1][-1]
    assert last["/camera/image_raw"].data.tobytes() == final.view.image.tobytes()
    assert last["/camera/depth"].encoding == "32FC1"
    assert last["/camera/camera_info"].k[0] == steps[0].camera.pinhole.focal_px
    assert tuple(last["/joint_states"].position) == final.view.pose
    assert tuple(last["/command"].position) == final.command


def test_the_standard_reader_opens_the_file_after_every_single_write(tmp_path, steps, monkeypatch):
    states, put = [], SealedFile._put

    def watched(self, offset, data):
        put(self, offset, data)
        states.append((tmp_path / "a.mcap").read_bytes())

    monkeypatch.setattr(SealedFile, "_put", watched)
    record(tmp_path / "a.mcap", steps)
    # The first two writes come before the file has its header.
    counts = [len(list(make_reader(io.BytesIO(s)).iter_messages("/command"))) for s in states[2:]]
    assert counts == sorted(counts)
    assert len(set(counts)) >= 4
    assert counts[-1] == 30


def test_a_copy_that_was_broken_off_is_read_as_far_as_it_goes(tmp_path, steps):
    whole = record(tmp_path / "a.mcap", steps).read_bytes()
    (tmp_path / "b.mcap").write_bytes(whole[: len(whole) * 3 // 4])
    assert 15 <= len(list(Recording(tmp_path / "b.mcap"))) < 30


@pytest.mark.parametrize(
    "content", [b"", b"hello", b"t,x,y\n" * 100, b"\x89MCAP0\r\n" + b"\xff" * 99]
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "a.mcap").write_bytes(content)
    with pytest.raises(InputError, match=r"empty|not a recording"):
        Recording(tmp_path / "a.mcap")


def test_a_later_format_is_refused(tmp_path, steps, monkeypatch):
    monkeypatch.setattr(recorder, "RECORDING_FORMAT", 3)
    with pytest.raises(InputError, match="format 2, not 3"):
        Recording(record(tmp_path / "a.mcap", steps))
