"""The camera and the head as standard ROS 2 messages, which robotics viewers know how to draw."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from saccadia.hal.geometry import AngularVelocity, Pinhole, Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array
from saccadia.robot.recording.ros_types import decode, new

BASE_FRAME, CAMERA_FRAME = "base", "camera_optical"
"""Their axes are those of `hal.geometry`, which are REP 103's for a body and an optical frame."""


def header(stamp_ns: int, frame: str) -> Any:
    """Build a std_msgs/Header."""
    return new("std_msgs/Header", new("builtin_interfaces/Time", *divmod(stamp_ns, 10**9)), frame)


def text(content: str) -> Any:
    """Build a std_msgs/String."""
    return new("std_msgs/String", content)


def text_of(data: bytes) -> str:
    """Read a serialised `text`."""
    return str(decode(data, "std_msgs/String").data)


def picture(stamp_ns: int, pixels: Array) -> Any:
    """Build a sensor_msgs/Image from uint8 RGB or float32 depth. Missing depth becomes NaN."""
    (height, width), encoding = pixels.shape[:2], "rgb8"
    if pixels.ndim == 2:
        pixels, encoding = np.where(pixels == 0, np.float32("nan"), pixels), "32FC1"
    data = pixels.reshape(-1).view(np.uint8)
    taken = header(stamp_ns, CAMERA_FRAME)
    return new("sensor_msgs/Image", taken, height, width, encoding, 0, data.size // height, data)


def picture_of(data: bytes) -> Array:
    """Read a serialised `picture`. Missing depth is 0 again."""
    message = decode(data, "sensor_msgs/Image")
    pixels: Array = message.data
    if message.encoding == "rgb8":
        return pixels.reshape(message.height, message.width, 3)
    return np.nan_to_num(pixels.view(np.float32).reshape(message.height, message.width))


def camera_info(stamp_ns: int, camera: Pinhole) -> Any:
    """Build a sensor_msgs/CameraInfo."""
    return new(
        "sensor_msgs/CameraInfo",
        header=header(stamp_ns, CAMERA_FRAME),
        height=camera.height,
        width=camera.width,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(camera.matrix @ np.eye(3, 4)).ravel(),
        binning_x=0,
        binning_y=0,
        roi=new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
    )


def camera_transform(stamp_ns: int, pose: Pose) -> Any:
    """Build a tf2_msgs/TFMessage that places the optical frame in the base's."""
    quaternion = Rotation.from_matrix(rotation_camera_to_base(pose)).as_quat()
    transform = new(
        "geometry_msgs/Transform",
        new("geometry_msgs/Vector3", 0.0, 0.0, 0.0),
        new("geometry_msgs/Quaternion", *quaternion.tolist()),
    )
    parent = header(stamp_ns, BASE_FRAME)
    stamped = new("geometry_msgs/TransformStamped", parent, CAMERA_FRAME, transform)
    return new("tf2_msgs/TFMessage", [stamped])


def joints(stamp_ns: int, pose: Pose, velocity: AngularVelocity) -> Any:
    """Build a sensor_msgs/JointState for the two axes."""
    values = np.array(pose), np.array(velocity), np.empty(0)
    return new("sensor_msgs/JointState", header(stamp_ns, ""), ["pan", "tilt"], *values)
