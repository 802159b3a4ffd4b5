"""A policy's tracks as standard ROS 2 messages: boxes in the picture, and arrows round the base."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from saccadia.hal.geometry import Pose, rotation_camera_to_base, to_rays
from saccadia.hal.support.arrays import Array
from saccadia.robot.policies.policy import TrackInfo
from saccadia.robot.recording.ros_messages import BASE_FRAME, CAMERA_FRAME, header
from saccadia.robot.recording.ros_types import new

_ARROW = 0
_ADD, _DELETE_ALL = 0, 3
_ARROW_M = 0.01, 0.04, 0.1
"""The shaft's diameter, and the tip's diameter and length."""
_AMBER = 1.0, 0.7, 0.0, 1.0
_ORIGIN = np.zeros(3)


def track_boxes(stamp_ns: int, tracks: Sequence[TrackInfo], pose: Pose) -> Any:
    """Build a vision_msgs/Detection2DArray of the tracks that are in a picture from `pose`."""
    taken, detections = header(stamp_ns, CAMERA_FRAME), []
    for track in tracks:
        if (box := track.box) is None:
            continue
        centre = new("vision_msgs/Pose2D", new("vision_msgs/Point2D", *box.centre), 0.0)
        bounds = new("vision_msgs/BoundingBox2D", centre, box.w, box.h)
        place = _place(track, pose) @ rotation_camera_to_base(pose) if track.distance_m else _ORIGIN
        result = new(
            "vision_msgs/ObjectHypothesisWithPose",
            new("vision_msgs/ObjectHypothesis", track.label or "", 1.0),
            new("geometry_msgs/PoseWithCovariance", _pose_at(place), np.zeros(36)),
        )
        detections.append(new("vision_msgs/Detection2D", taken, [result], bounds, str(track.id)))
    return new("vision_msgs/Detection2DArray", taken, detections)


def track_markers(stamp_ns: int, tracks: Sequence[TrackInfo], pose: Pose) -> Any:
    """Build a visualization_msgs/MarkerArray of an arrow to each track, in place of the last."""
    taken = header(stamp_ns, BASE_FRAME)
    markers = [_marker(taken, "", 0, _DELETE_ALL, ())]
    markers += [_marker(taken, "tracks", t.id, _ADD, (_ORIGIN, _place(t, pose))) for t in tracks]
    return new("visualization_msgs/MarkerArray", markers)


def _place(track: TrackInfo, pose: Pose) -> Array:
    """Return where a track is in the base frame; 1 m away if its depth is not known."""
    ray = to_rays(np.radians([track.pan_deg, track.tilt_deg]))
    if not track.distance_m:
        return ray
    return ray * track.distance_m / float(ray @ to_rays(np.array(pose)))


def _point(place: Array) -> Any:
    return new("geometry_msgs/Point", *place.tolist())


def _pose_at(place: Array) -> Any:
    unturned = new("geometry_msgs/Quaternion", 0.0, 0.0, 0.0, 1.0)
    return new("geometry_msgs/Pose", _point(place), unturned)


def _marker(taken: Any, namespace: str, number: int, action: int, ends: Sequence[Array]) -> Any:
    nothing = np.empty(0, np.uint8)
    return new(
        "visualization_msgs/Marker",
        header=taken,
        ns=namespace,
        id=number,
        type=_ARROW,
        action=action,
        pose=_pose_at(_ORIGIN),
        scale=new("geometry_msgs/Vector3", *_ARROW_M),
        color=new("std_msgs/ColorRGBA", *_AMBER),
        lifetime=new("builtin_interfaces/Duration", 0, 0),
        frame_locked=False,
        points=[_point(end) for end in ends],
        colors=[],
        texture_resource="",
        texture=new("sensor_msgs/CompressedImage", taken, "", nothing),
        uv_coordinates=[],
        text="",
        mesh_resource="",
        mesh_file=new("visualization_msgs/MeshFile", "", nothing),
        mesh_use_embedded_materials=False,
    )
