"""The user's PyBullet client, and the bodies that we add to it."""

import uuid
from collections.abc import Callable
from numbers import Integral
from typing import Any

from saccadia.hal.support.errors import DeviceError, InputError
from saccadia.sim.render.bullet import load_pybullet, require_pybullet
from saccadia.sim.render.bullet_scene import load_urdf


class BorrowedClient:
    """Calls PyBullet on a client id or a `BulletClient`, which it never disconnects."""

    def __init__(self, client: Any) -> None:
        require_pybullet()
        bullet = load_pybullet()
        # Gymnasium deep-copies an env's keywords, and a copied BulletClient disconnects the
        # original as it dies. A function is not copied, so only a function may hold the client.
        self._invoke: Callable[..., Any]
        if isinstance(client, Integral) and not isinstance(client, bool):
            self._invoke = lambda name, *arguments, **options: getattr(bullet, name)(
                *arguments, physicsClientId=int(client), **options
            )
        elif hasattr(client, "getCameraImage"):
            self._invoke = lambda name, *arguments, **options: getattr(client, name)(
                *arguments, **options
            )
        else:
            raise InputError(
                f"a client is an id from pybullet.connect or a BulletClient, not {client!r:.60}"
            )

    @property
    def is_connected(self) -> bool:
        """Whether its physics server is there."""
        return bool(self._invoke("isConnected"))

    def check_connected(self) -> None:
        """Raise `DeviceError` if it is not."""
        if not self.is_connected:
            raise DeviceError("the PyBullet client was disconnected while the head was mounted")

    def call(self, function: str, *arguments: Any, **options: Any) -> Any:
        """Call the PyBullet function of that name."""
        self.check_connected()
        return self._invoke(function, *arguments, **options)


class AddedBody:
    """One of our URDF files in the user's world.

    PyBullet gives ids out again after `removeBody`, `resetSimulation` and a new `connect`. So the
    body carries a mark, and whatever has its id without that mark is never moved or removed.
    """

    def __init__(self, client: BorrowedClient, urdf: str, **options: Any) -> None:
        self._client, self._mark = client, f"saccadia-{uuid.uuid4()}"
        self._id = load_urdf(client.call, urdf, **options)
        client.call("addUserData", self._id, self._mark, urdf)
        # Even a link with no collision shape would join the contact pairs of what is round it.
        for link in range(-1, client.call("getNumJoints", self._id)):
            client.call("setCollisionFilterGroupMask", self._id, link, 0, 0)

    @property
    def is_present(self) -> bool:
        """Whether the client is connected and still has this body."""
        client = self._client
        return client.is_connected and client.call("getUserDataId", self._id, self._mark) >= 0

    @property
    def id(self) -> int:
        """The body's id, for as long as it is in the world."""
        self._client.check_connected()
        if not self.is_present:
            raise DeviceError("the head was removed from the PyBullet world: call env.reset()")
        return self._id

    def remove(self) -> None:
        """Take the body out of the world, if both are still there."""
        if self.is_present:
            self._client.call("removeBody", self._id)
