"""The one PyBullet client of a simulation: meshes go in, pictures through any frustum come out.

Bodies that are not in a picture are made fully transparent, which TinyRenderer skips at no cost.
"""

import tempfile
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from PIL import Image as Pillow

from saccadia.hal.geometry import Pose
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.render.bullet import load_pybullet
from saccadia.sim.shapes.mesh import Material, Mesh

BulletCall: TypeAlias = Callable[..., Any]
"""Calls the PyBullet function of a given name, on one client."""

FAR_M = 4000.0
HEAD_URDF = "d46.urdf"
_OBJ_VERTEX = "v %.7g %.7g %.7g\nvn 0 %.3f %.3f\nvt %.7g %.7g\n"
_OBJ_FACE = "f %d/%d/%d %d/%d/%d %d/%d/%d\n"
_ROWS_AT_ONCE = 10_000
_NUDGE_M = 3.7e-4
"""A triangle exactly in the plane of the eye costs TinyRenderer seconds, so the eye leans in."""
_SOFTNESS_PX = 0.42
_MATT = {"lightSpecularCoeff": 0}
_BAKED_LIGHT = {"lightDirection": (0, 0, 1), "lightAmbientCoeff": 0, "lightDiffuseCoeff": 1}
_DAYLIGHT = {"lightDirection": (-2, 1, 3), "lightAmbientCoeff": 0.6, "lightDiffuseCoeff": 0.5}


class RenderCamera(NamedTuple):
    """A camera whose principal point may lie anywhere, also far outside its picture."""

    eye: Array
    axes: Array
    """The 3×3 matrix whose columns are its right, down and forward axes."""
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    size: tuple[int, int]
    near_m: float = 0.05

    def finer(self, samples: int) -> "RenderCamera":
        """Return the lens that takes `samples` × `samples` points in each of this one's pixels."""
        (fx, fy), (x, y), (width, height) = self.focal_px, self.centre_px, self.size
        return self._replace(
            focal_px=(fx * samples, fy * samples),
            centre_px=((x + 0.5) * samples - 0.5, (y + 0.5) * samples - 0.5),
            size=(width * samples, height * samples),
        )


class Rendering(NamedTuple):
    """What a lens saw."""

    rgba: Image
    depth: Array
    """Float32 metres along the view; about `FAR_M` where there is nothing."""


class BulletScene:
    """Holds bodies under keys, and draws any selection of them. It connects when first used."""

    def __init__(self) -> None:
        self._client: int | None = None
        self._bodies: dict[Hashable, list[int]] = {}
        self._textures: dict[Material, int] = {}
        self._shown: set[int] = set()
        self._head: tuple[int, dict[int, Sequence[float]]] | None = None
        """The D46's body, and the colour of each of its links."""

    def bodies(
        self, key: Hashable, meshes: Callable[[], Iterable[Mesh]], light: Callable[[Array], Array]
    ) -> list[int]:
        """Return the bodies under `key`, first making them of `meshes` if there are none.

        Args:
            key: Names the meshes.
            meshes: Builds them.
            light: Gives the brightness, from 0 to 1, of surfaces with (..., 3) normals.
        """
        if key not in self._bodies:
            self._bodies[key] = [self._add(mesh, light) for mesh in meshes()]
        return self._bodies[key]

    def place(
        self,
        bodies: Iterable[int],
        at: Sequence[float] = (0, 0, 0),
        heading: float = 0.0,
        pitch: float = 0.0,
    ) -> None:
        """Put bodies `at` a point, pitched about y and then turned about z."""
        turn = self._call("getQuaternionFromEuler", (0, pitch, heading))
        for body in bodies:
            self._call("resetBasePositionAndOrientation", body, at, turn)

    def shoot(self, bodies: Iterable[int], lens: RenderCamera) -> Rendering:
        """Draw `bodies` and nothing else."""
        self._show(set(bodies))
        return take_picture(self._call, lens, **_BAKED_LIGHT, **_MATT)

    def segment(self, bodies: Iterable[int], lens: RenderCamera) -> Array:
        """Return which of `bodies` shows in each pixel, or −1."""
        self._show(set(bodies))
        mask = _render(self._call, lens, flags=0)[-1]
        return np.asarray(mask, np.int32).reshape(lens.size[::-1])

    def shoot_head(self, pose: Pose, lens: RenderCamera) -> Rendering:
        """Draw the D46 alone, at the origin, with its joints turned to `pose`."""
        self._show(set())
        if self._head is None:
            body = load_urdf(self._call, HEAD_URDF)
            shapes = self._call("getVisualShapeData", body)
            self._head = body, {shape[1]: shape[7][:3] for shape in shapes}
        body, colours = self._head

        def fade(alpha: int) -> None:
            for link, colour in colours.items():
                self._call("changeVisualShape", body, link, rgbaColor=(*colour, alpha))

        turn_head(self._call, body, pose)
        fade(1)
        shot = take_picture(self._call, lens, **_DAYLIGHT, **_MATT)
        fade(0)
        return shot

    def close(self) -> None:
        """Disconnect. The scene may be used again."""
        if self._client is not None:
            self._disconnect()
        self._client = self._head = None
        self._bodies, self._textures, self._shown = {}, {}, set()

    def _call(self, function: str, *arguments: Any, **options: Any) -> Any:
        bullet = load_pybullet()
        if self._client is None:
            self._client = bullet.connect(bullet.DIRECT)
            self._disconnect = weakref.finalize(self, bullet.disconnect, self._client)
            # It would keep every file's contents for as long as the process lives.
            self._call("setPhysicsEngineParameter", enableFileCaching=0)
        return getattr(bullet, function)(*arguments, physicsClientId=self._client, **options)

    def _add(self, mesh: Mesh, light: Callable[[Array], Array]) -> int:
        # The lamp is overhead, so a normal's z is its brightness however the body is turned.
        shade = np.ones(mesh.uv.shape[:2]) if mesh.paint.glows else light(mesh.normals)
        vertices = np.dstack([mesh.corners, np.sqrt(1 - shade**2), shade, mesh.uv]).reshape(-1, 7)
        faces = np.arange(1, shade.size + 1).repeat(3).reshape(-1, 9)
        # It goes through a file because PyBullet never frees a mesh that is handed over as lists.
        with _scratch_file("mesh.obj") as path:
            with path.open("w") as file:
                for line, rows in ((_OBJ_VERTEX, vertices), (_OBJ_FACE, faces)):
                    for batch in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE):
                        file.write(line * len(batch) % tuple(batch.ravel().tolist()))
            shape = self._call("createVisualShape", load_pybullet().GEOM_MESH, fileName=str(path))
            body: int = self._call("createMultiBody", 0, -1, shape, useMaximalCoordinates=True)
        texture = self._texture(mesh.paint)
        self._call("changeVisualShape", body, -1, textureUniqueId=texture, rgbaColor=(1, 1, 1, 0))
        return body

    def _texture(self, paint: Material) -> int:
        if paint not in self._textures:
            with _scratch_file("texture.bmp") as path:
                Pillow.fromarray(paint.picture).save(path)
                self._textures[paint] = self._call("loadTexture", str(path))
        return self._textures[paint]

    def _show(self, bodies: set[int]) -> None:
        for body in bodies ^ self._shown:
            self._call("changeVisualShape", body, -1, rgbaColor=(1, 1, 1, body in bodies))
        self._shown = bodies


def load_urdf(call: BulletCall, name: str, **options: Any) -> int:
    """Load one of this package's URDF files with its base fixed, and return the body."""
    with resources.as_file(resources.files("saccadia.sim") / name) as file:
        body: int = call("loadURDF", str(file), useFixedBase=True, **options)
    return body


def turn_head(call: BulletCall, body: int, pose: Pose) -> None:
    """Put the joints of a body from `HEAD_URDF` at `pose`."""
    for joint, angle in enumerate(pose):
        call("resetJointState", body, joint, angle)


def take_picture(call: BulletCall, lens: RenderCamera, **lighting: Any) -> Rendering:
    """Draw all that a client shows. It keeps any `lighting` for its later pictures too."""
    (width, height), near = lens.size, lens.near_m
    flags = load_pybullet().ER_NO_SEGMENTATION_MASK
    _, _, rgba, buffer, _ = _render(call, lens, flags=flags, **lighting)
    # A PyBullet that was compiled without numpy returns flat tuples.
    buffer = np.asarray(buffer, np.float32).reshape(height, width)
    depth = near / ((1 - buffer) + buffer * np.float32(near / FAR_M))
    return Rendering(np.asarray(rgba, np.uint8).reshape(height, width, 4), depth)


def _render(call: BulletCall, lens: RenderCamera, **options: Any) -> Any:
    (width, height), (x, y), near = lens.size, lens.centre_px, lens.near_m
    view = np.eye(4)
    view[:3, :3] = lens.axes * (1, -1, -1)
    view[3, :3] = -lens.eye @ view[:3, :3]
    view[3, 2] += _NUDGE_M
    # Column by column. TinyRenderer's own principal point is (w/2, h/2 − 1).
    projection = (
        *(2 * lens.focal_px[0] / width, 0, 0, 0),
        *(0, 2 * lens.focal_px[1] / height, 0, 0),
        *(1 - 2 * x / width, 2 * (y + 1) / height - 1, (FAR_M + near) / (near - FAR_M), -1),
        *(0, 0, 2 * FAR_M * near / (near - FAR_M), 0),
    )
    return call(
        "getCameraImage",
        width,
        height,
        view.ravel().tolist(),
        projection,
        renderer=load_pybullet().ER_TINY_RENDERER,
        **options,
    )


def centred_camera(
    eye: Array, axes: Array, focal_px: float, width: int, height: int
) -> RenderCamera:
    """Return a lens with its principal point in the middle of its picture."""
    return RenderCamera(
        eye, axes, (focal_px, focal_px), ((width - 1) / 2, (height - 1) / 2), (width, height)
    )


def downsampled(picture: Image, samples: int) -> Image:
    """Average a picture from a finer lens down to its pixels, softly enough to warp cleanly."""
    small = cv2.resize(picture, None, None, 1 / samples, 1 / samples, cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (3, 3), _SOFTNESS_PX)


@contextmanager
def _scratch_file(name: str) -> Iterator[Path]:
    """Yield a path to write and close. Windows cannot reopen a temporary file that is open."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, name)
