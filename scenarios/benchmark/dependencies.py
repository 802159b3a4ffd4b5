"""Finds the user's files that an episode depends on: their own modules, and a mesh's materials."""

import ast
import importlib.util
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from saccadia.hal.support.plugins import is_reference, module_of

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_IMPORTERS = {"import_module", "__import__"}


def own_modules(roots: Iterable[str]) -> list[Path]:
    """Return the files of these modules and of the user's that they import, at any depth.

    Imports are read from the source, so those inside functions count, and nothing is run. An
    installed library is followed only if one of `roots` belongs to it.
    """
    waiting = list(roots)
    packages = {name.partition(".")[0] for name in waiting}
    files: dict[str, Path | None] = {}
    while waiting:
        if (name := waiting.pop()) in files or (package := name.partition(".")[0]) == "saccadia":
            continue
        files[name] = None
        if "." in name:
            waiting.append(name.rpartition(".")[0])
        spec = _find(name)
        if spec and spec.has_location and (file := Path(spec.origin or "")).is_file():
            is_library = file.is_relative_to(_STANDARD_LIBRARY) or any(
                part in ("site-packages", "dist-packages") for part in file.parts
            )
            if package in packages or not is_library:
                files[name] = file
                waiting += _imports(file, spec.parent or "")
    return [file for _, file in sorted(files.items()) if file]


def mesh_materials(mesh: Path) -> list[Path]:
    """Return the files that a mesh loads: its materials, textures and buffers."""
    import trimesh
    from trimesh.resolvers import FilePathResolver

    asked: list[str] = []

    class Noting(FilePathResolver):
        def get(self, name: str) -> bytes:
            asked.append(name.strip())
            return bytes(super().get(name))

    # A damaged mesh is reported by the episodes that need it.
    with suppress(Exception):
        trimesh.load_scene(mesh, resolver=Noting(str(mesh)), process=False)
    places = (mesh.parent / place for name in asked for place in (name, Path(name).name))
    return [file for file in dict.fromkeys(places) if file.is_file()]


def _find(name: str) -> ModuleSpec | None:
    """Locate a module without importing the packages that hold it."""
    parent, _, last = name.rpartition(".")
    if not parent:
        with suppress(ImportError, ValueError):
            return importlib.util.find_spec(name)
        return None
    above = _find(parent)
    folders = above and above.submodule_search_locations
    # Under its full name, a namespace package would look for its parent among the imported.
    found = PathFinder.find_spec(last, list(folders)) if folders else None
    if found and found.submodule_search_locations is not None:
        found.submodule_search_locations = [str(Path(folder, last)) for folder in folders or ()]
    if found:
        found.name = name
    return found


def _imports(file: Path, package: str) -> Iterator[str]:
    """Yield the full name of everything that a source file may import."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # Compiled code, or a fault that importing it will report.
    for node in ast.walk(tree):
        for name in _names(node):
            with suppress(ImportError):
                yield importlib.util.resolve_name(name, package)


def _names(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names, level):
            base = "." * level + (f"{module}." if module else "")
            return [base + alias.name for alias in names]
        case ast.Call(ast.Name(called) | ast.Attribute(attr=called), [ast.Constant(str(name)), *_]):
            return [name] if called in _IMPORTERS else []
        case ast.Constant(str(text)):
            return modules_named(text)
    return []


def modules_named(settings: object) -> list[str]:
    """Return the module of each `module:factory` in a value, at any depth of tables and lists."""
    if isinstance(settings, dict):
        return modules_named(list(settings.values()))
    if isinstance(settings, list | tuple):
        return [name for value in settings for name in modules_named(value)]
    return [module_of(settings)] if is_reference(settings) else []
