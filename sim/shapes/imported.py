"""Users' own meshes, read with trimesh."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from saccadia.hal.cameras.pictures import check_file
from saccadia.hal.support.errors import InputError
from saccadia.sim.shapes.mesh import Material, Mesh, facets

MAX_MESH_BYTES = 50_000_000
MAX_MESH_TRIANGLES = 100_000
_MAX_TEXTURE_SIDE = 2048
_SUFFIXES = (".obj", ".stl", ".ply", ".glb", ".gltf")


def read_mesh(path: Path, surface: Material | None, up: str | None) -> list[Mesh]:
    """Read a mesh and stand it on the origin, in its own materials unless given a `surface`."""
    import trimesh

    check_file(path)
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a mesh must be one of {', '.join(_SUFFIXES)}")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_MESH_BYTES:,} bytes")
    logging.getLogger("trimesh").setLevel(logging.ERROR)
    try:
        loaded = trimesh.load_scene(path, process=False).dump()
    except Exception as error:  # Its parsers raise whatever a damaged file leads them into.
        raise InputError(f"{path}: cannot be read as a mesh: {error}") from None
    pieces = [piece for piece in loaded if isinstance(piece, trimesh.Trimesh) and len(piece.faces)]
    count = sum(len(piece.faces) for piece in pieces)
    if not 0 < count <= MAX_MESH_TRIANGLES:
        raise InputError(f"{path}: holds {count:,} triangles, not 1 to {MAX_MESH_TRIANGLES:,}")
    y_is_up = up == "y" if up else path.suffix.lower() in (".glb", ".gltf")
    meshes = [_convert(piece, surface, y_is_up) for piece in pieces]
    points = np.concatenate([mesh.corners.reshape(-1, 3) for mesh in meshes])
    if not np.isfinite(points).all():
        raise InputError(f"{path}: has a vertex that is not a number")
    low, high = points.min(axis=0), points.max(axis=0)
    return [mesh.moved(-np.append((low + high)[:2] / 2, low[2])) for mesh in meshes]


def _convert(piece: Any, surface: Material | None, y_is_up: bool) -> Mesh:
    corners = np.array(piece.triangles)[..., [2, 0, 1] if y_is_up else [0, 1, 2]]
    visual = piece.visual
    if getattr(visual, "uv", None) is not None:
        uv = np.array(visual.uv)[piece.faces]
    else:
        sideways = np.stack([corners[..., 0] + corners[..., 1], corners[..., 2]], axis=-1)
        uv = sideways / max(np.ptp(sideways), 1e-9)
    if surface is None and visual.kind == "texture":
        surface = _material(visual.material)
    elif surface is None:
        # One texel for each colour of face, so that any number of them makes a single body.
        colours, index = np.unique(visual.face_colors[:, :3], axis=0, return_inverse=True)
        surface = Material(np.array(colours[None], np.uint8))
        uv = np.broadcast_to(((index.ravel() + 0.5) / len(colours))[:, None, None], uv.shape)
    # Files often mix their windings, and PyBullet draws only one side of a triangle.
    both = np.concatenate([corners, corners[:, ::-1]]), np.concatenate([uv, uv[:, ::-1]])
    return facets(*both, surface)


def _material(material: Any) -> Material:
    picture = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
    if picture is None:
        return Material(np.array([[material.main_color[:3]]], np.uint8))
    picture = picture.convert("RGB")
    picture.thumbnail((_MAX_TEXTURE_SIDE, _MAX_TEXTURE_SIDE))
    return Material(np.array(picture))
