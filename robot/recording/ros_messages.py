"""Steps as standard ROS 2 messages, which robotics viewers know how to draw."""

from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from saccadia.hal.geometry import AngularVelocity, Pinhole, Pose
from saccadia.hal.support.arrays import Array

_TYPES = get_typestore(Stores.ROS2_HUMBLE)
_CAMERA_FRAME = "camera_optical"


def definition(type_name: str) -> str:
    """Return a message type's schema in the ros2msg encoding."""
    return _TYPES.generate_msgdef(type_name, ros_version=2)[0]


def encode(message: Any) -> memoryview:
    """Serialise a message as CDR."""
    return _TYPES.serialize_cdr(message, message.__msgtype__)


def text(content: str) -> Any:
    """Build a std_msgs/String."""
    return _new("std_msgs/msg/String", content)


def text_of(data: bytes) -> str:
    """Read a serialised `text`."""
    message: Any = _TYPES.deserialize_cdr(data, "std_msgs/msg/String")
    return str(message.data)


def picture(stamp_ns: int, pixels: Array) -> Any:
    """Build a sensor_msgs/Image from uint8 RGB or float32 depth."""
    height, width = pixels.shape[:2]
    encoding = "rgb8" if pixels.ndim == 3 else "32FC1"
    data = pixels.reshape(-1).view(np.uint8)
    header = _header(stamp_ns, _CAMERA_FRAME)
    return _new(
        "sensor_msgs/msg/Image", header, height, width, encoding, 0, data.size // height, data
    )


def picture_of(data: bytes) -> Array:
    """Read a serialised `picture`."""
    message: Any = _TYPES.deserialize_cdr(data, "sensor_msgs/msg/Image")
    pixels: Array = message.data
    if message.encoding == "rgb8":
        return pixels.reshape(message.height, message.width, 3)
    return pixels.view(np.float32).reshape(message.height, message.width)


def camera_info(stamp_ns: int, camera: Pinhole) -> Any:
    """Build a sensor_msgs/CameraInfo."""
    return _new(
        "sensor_msgs/msg/CameraInfo",
        header=_header(stamp_ns, _CAMERA_FRAME),
        height=camera.height,
        width=camera.width,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(camera.matrix @ np.eye(3, 4)).ravel(),
        binning_x=0,
        binning_y=0,
        roi=_new("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
    )


def joints(stamp_ns: int, pose: Pose, velocity: AngularVelocity) -> Any:
    """Build a sensor_msgs/JointState for the two axes."""
    values = np.array(pose), np.array(velocity), np.empty(0)
    return _new("sensor_msgs/msg/JointState", _header(stamp_ns, ""), ["pan", "tilt"], *values)


def _header(stamp_ns: int, frame: str) -> Any:
    stamp = _new("builtin_interfaces/msg/Time", *divmod(stamp_ns, 10**9))
    return _new("std_msgs/msg/Header", stamp, frame)


def _new(type_name: str, *values: Any, **fields: Any) -> Any:
    return _TYPES.types[type_name](*values, **fields)
