"""The ROS 2 message types that recordings use, and their serialisation."""

from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

_VISION_MSGS = {
    "Point2D": ("float64 x", "float64 y"),
    "Pose2D": ("Point2D position", "float64 theta"),
    "BoundingBox2D": ("Pose2D center", "float64 size_x", "float64 size_y"),
    "ObjectHypothesis": ("string class_id", "float64 score"),
    "ObjectHypothesisWithPose": (
        "ObjectHypothesis hypothesis",
        "geometry_msgs/PoseWithCovariance pose",
    ),
    "Detection2D": (
        "std_msgs/Header header",
        "ObjectHypothesisWithPose[] results",
        "BoundingBox2D bbox",
        "string id",
    ),
    "Detection2DArray": ("std_msgs/Header header", "Detection2D[] detections"),
}
"""The fields of vision_msgs 4, which came with Humble. rosbags does not ship that package."""

_TYPES = get_typestore(Stores.ROS2_HUMBLE)
for _name, _fields in _VISION_MSGS.items():
    _TYPES.register(get_types_from_msg("\n".join(_fields), f"vision_msgs/msg/{_name}"))


def new(type_name: str, *values: Any, **fields: Any) -> Any:
    """Build a message of a type such as `std_msgs/String`."""
    return _TYPES.types[_full(type_name)](*values, **fields)


def definition(message: Any) -> str:
    """Return a message's schema in the ros2msg encoding."""
    return _TYPES.generate_msgdef(message.__msgtype__, ros_version=2)[0]


def encode(message: Any) -> memoryview:
    """Serialise a message as CDR."""
    return _TYPES.serialize_cdr(message, message.__msgtype__)


def decode(data: bytes, type_name: str) -> Any:
    """Read a serialised message."""
    return _TYPES.deserialize_cdr(data, _full(type_name))


def _full(type_name: str) -> str:
    return type_name.replace("/", "/msg/")
