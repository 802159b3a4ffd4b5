"""What a ROS user finds in a recording, read by mcap-ros2-support from the file's own schemas."""

import math
from collections import defaultdict

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from operated import SMALL, running
from scipy.spatial.transform import Rotation

import saccadia
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.robot.env.box import Box
from saccadia.robot.policies.policy import TrackInfo
from saccadia.robot.recording.reader import Recording
from saccadia.robot.recording.writer import Recorder

DELETE_ALL = 3
WITH_EACH_PICTURE = "/camera/depth", "/camera/camera_info", "/tf", "/tracks", "/tracks/markers"


@pytest.fixture(scope="module")
def played():
    """A head that turns left and up, under a camera that is once late with its picture."""
    with running(pictures=True, depth=True, rig=SMALL) as (policy, advance):
        policy.look_at(20, 10)
        steps = advance(1)
    repeat = steps[4].observation | {"frame_is_new": np.zeros(1, np.float32)}
    steps[5] = steps[5]._replace(observation=repeat)
    return policy.context.rig, steps


def read(path):
    topics = defaultdict(list)
    with path.open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        for _, channel, _, message in reader.iter_decoded_messages():
            topics[channel.topic].append(message)
    return topics


@pytest.fixture
def recorded(tmp_path, played):
    def record(steps):
        with Recorder(tmp_path / "a.mcap", played[0], {}) as recorder:
            for step in steps:
                recorder.add(step)
        return read(tmp_path / "a.mcap")

    return record


def stamp(message):
    parts = getattr(message, "transforms", None) or getattr(message, "markers", [message])
    return parts[0].header.stamp.sec * 10**9 + parts[0].header.stamp.nanosec


def xyz(point):
    return np.array([point.x, point.y, point.z])


def turn(message):
    rotation = message.transforms[0].transform.rotation
    return Rotation.from_quat([*xyz(rotation), rotation.w])


def test_all_that_goes_with_a_picture_has_its_stamp(recorded, played):
    topics = recorded(played[1])
    stamps = [stamp(image) for image in topics["/camera/image_raw"]]
    assert len(set(stamps)) == 29
    for topic in WITH_EACH_PICTURE:
        assert [stamp(message) for message in topics[topic]] == stamps, topic
    delay_s = (stamp(topics["/joint_states"][0]) - stamps[0]) / 1e9
    assert delay_s == pytest.approx(played[0].camera.delay_s)


def test_camera_info_follows_a_changing_view(recorded, played):
    steps = [s._replace(camera=Pinhole(64, 48, 50.0 + n)) for n, s in enumerate(played[1][:3])]
    infos = recorded(steps)["/camera/camera_info"]
    assert [(info.k[0], info.p[5]) for info in infos] == [(50, 50), (51, 51), (52, 52)]


def test_tf_has_the_axes_and_signs_of_rep_103(recorded, played):
    topics = recorded(played[1])
    (link,) = topics["/tf"][0].transforms
    assert link.header.frame_id == "base"
    assert link.child_frame_id == topics["/camera/image_raw"][0].header.frame_id
    optical = Rotation.from_euler("xyz", [-90, 0, -90], degrees=True)
    assert turn(topics["/tf"][0]).approx_equal(optical, 1e-6)
    # Yaw is positive to the left, and pitch downwards.
    body = turn(topics["/tf"][-1]) * optical.inv()
    assert body.as_euler("ZYX", degrees=True) == pytest.approx([20, -10, 0], abs=0.1)
    on_the_way = played[1][8].view
    yaw = (turn(topics["/tf"][7]) * optical.inv()).as_euler("ZYX")[0]
    assert yaw == pytest.approx(on_the_way.frame_pose.pan)
    assert yaw < on_the_way.pose.pan - 0.01


def test_missing_depth_is_nan_in_the_file_and_0_for_a_policy(recorded, played, tmp_path):
    step = played[1][-1]
    depth = step.view.depth
    assert 0 < (depth == 0).mean() < 1
    (message,) = recorded([step])["/camera/depth"]
    stored = np.frombuffer(message.data, "<f4").reshape(depth.shape)
    np.testing.assert_array_equal(stored, np.where(depth > 0, depth, np.nan))
    (back,) = Recording(tmp_path / "a.mcap")
    np.testing.assert_array_equal(back.observation["depth"], depth, strict=True)


def test_tracks_are_boxes_in_the_picture_and_arrows_round_the_base(recorded, played):
    step, box = played[1][-1], Box(50, 4, 10, 20)
    direction = box.direction(step.camera, step.view.frame_pose)
    tracks = (
        TrackInfo(7, *direction.degrees(), box, "person", 4.0),
        TrackInfo(8, *direction.degrees(), box, None, None),
        TrackInfo(9, -90.0, 0.0, None, None, None),
    )
    topics = recorded([step._replace(tracks=tracks)])
    near, unknown = topics["/tracks"][0].detections
    assert (near.id, near.results[0].hypothesis.class_id) == ("7", "person")
    assert (unknown.id, xyz(unknown.results[0].pose.pose.position).any()) == ("8", False)
    centre, place = near.bbox.center.position, xyz(near.results[0].pose.pose.position)
    assert (centre.x, centre.y, near.bbox.size_x, near.bbox.size_y) == (54.5, 13.5, 10, 20)
    intrinsics = np.reshape(topics["/camera/camera_info"][0].k, (3, 3))
    assert intrinsics @ place == pytest.approx(4 * np.array([centre.x, centre.y, 1]))

    wipe, *arrows = topics["/tracks/markers"][0].markers
    assert (wipe.action, [arrow.id for arrow in arrows]) == (DELETE_ALL, [7, 8, 9])
    assert xyz(arrows[0].points[1]) == pytest.approx(turn(topics["/tf"][0]).apply(place))
    assert xyz(arrows[2].points[1]) == pytest.approx([0, -1, 0])


def test_a_run_records_its_policys_tracks(tmp_path):
    policies, rig = [], {"camera": {"width": 160, "height": 120}}
    options = {"record": True, "report": False, "on_start": policies.append}
    saccadia.run("pursuit", out=tmp_path, seconds=1.5, rig=rig, **options)
    topics, (track, *_) = read(tmp_path / "run.mcap"), policies[0].tracks
    detection, arrow = topics["/tracks"][-1].detections[0], topics["/tracks/markers"][-1].markers[1]
    assert (detection.id, detection.bbox.size_x) == (str(track.id), track.box.w)
    x, y, z = xyz(arrow.points[1])
    seen = Pose(math.atan2(y, x), math.asin(z))
    assert seen.degrees() == pytest.approx((track.pan_deg, track.tilt_deg))
