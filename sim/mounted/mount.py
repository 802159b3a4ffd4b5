"""Where the head is fixed in the user's PyBullet world."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import DeviceError, InputError, unknown
from saccadia.sim.mounted.client import BorrowedClient
from saccadia.sim.render.bullet import load_pybullet

_BASE_LINK = -1
_AXES_ABOVE_FOOT_M = 0.168
"""From the underside of the URDF's unit to its origin."""


class Transform(NamedTuple):
    """A frame's origin, in metres, and its orientation in another frame."""

    position: Array
    rotation: Rotation

    @classmethod
    def of(cls, position: Sequence[float], quaternion: Sequence[float]) -> "Transform":
        """Read PyBullet's position and x, y, z, w quaternion."""
        return cls(np.array(position), Rotation.from_quat(quaternion))

    def then(self, child: "Transform") -> "Transform":
        """Return where a frame is that is given as `child` in this one."""
        position = self.position + self.rotation.apply(child.position)
        return Transform(position, self.rotation * child.rotation)

    def inverse(self) -> "Transform":
        """Return the other frame as seen from this one."""
        back = self.rotation.inv()
        return Transform(-back.apply(self.position), back)


class BulletMount:
    """A place for the head on a body in your own PyBullet world. Give it to `make_env`.

    Args:
        client: An id from `pybullet.connect`, or a `BulletClient`.
        body: The id of the body that carries the head.
        link: The link's name or index; by default, the body's base.
        position_m: Where the unit's foot stands, in the link's URDF frame.
        rpy_deg: The unit's roll, pitch and yaw in that frame. It faces along x, with z up.

    Raises:
        InputError: There is no such client, body or link.
    """

    def __init__(
        self,
        client: Any,
        body: int,
        link: int | str = _BASE_LINK,
        *,
        position_m: Sequence[float] = (0, 0, 0),
        rpy_deg: Sequence[float] = (0, 0, 0),
    ) -> None:
        self.client = BorrowedClient(client)
        if not self.client.is_connected:
            raise InputError("the PyBullet client is not connected: connect it first")
        bodies = self._bodies()
        if not isinstance(body, Integral) or body not in bodies:
            known = ", ".join(map(str, bodies)) or "none"
            raise InputError(f"this client has no body {body!r:.40}; its bodies are: {known:.200}")
        self._body: int = int(body)
        self._names: tuple[bytes, bytes] = self.client.call("getBodyInfo", self._body)
        self._link: int = self._link_index(link)
        turn = Rotation.from_euler("xyz", _three(rpy_deg, "rpy_deg"), degrees=True)
        axes = _three(position_m, "position_m") + turn.apply((0, 0, _AXES_ABOVE_FOOT_M))
        self._base_in_link: Transform = Transform(axes, turn)

    def base_in_world(self) -> Transform:
        """Return the head's base frame as it is now. Its origin is the camera's viewpoint.

        Raises:
            DeviceError: The client or the body has gone.
        """
        call, body = self.client.call, self._body
        try:
            is_there = call("getBodyInfo", body) == self._names
        except load_pybullet().error:
            is_there = False
        if not is_there:
            raise DeviceError(
                f"body {body}, which carried the head, has left the PyBullet world: load it again"
                " under that id, or make a new mount"
            )
        if self._link == _BASE_LINK:
            # PyBullet places a base by its centre of mass, not by its URDF frame.
            centre = Transform.of(*call("getBasePositionAndOrientation", body))
            link = centre.then(Transform.of(*call("getDynamicsInfo", body, -1)[3:5]).inverse())
        else:
            state = call("getLinkState", body, self._link, computeForwardKinematics=True)
            link = Transform.of(*state[4:6])
        return link.then(self._base_in_link)

    def _bodies(self) -> list[int]:
        call = self.client.call
        return [call("getBodyUniqueId", index) for index in range(call("getNumBodies"))]

    def _link_index(self, link: int | str) -> int:
        call, body = self.client.call, self._body
        count = call("getNumJoints", body)
        if isinstance(link, str):
            indices = {call("getJointInfo", body, i)[12].decode(): i for i in range(count)}
            indices[self._names[0].decode()] = _BASE_LINK
            if link not in indices:
                raise unknown("link", link, indices)
            return indices[link]
        if not isinstance(link, Integral) or not _BASE_LINK <= link < count:
            raise InputError(
                f"body {body} has no link {link!r:.40}: give a name, or -1 (base) to {count - 1}"
            )
        return int(link)


def _three(values: Sequence[float], name: str) -> Array:
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (3,) or not np.isfinite(numbers).all():
        raise InputError(f"{name} must be three finite numbers, not {values!r:.60}")
    return numbers
