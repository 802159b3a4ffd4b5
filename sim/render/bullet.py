"""The import of PyBullet, which is optional where it has no wheel."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from saccadia.hal.support.errors import SaccadiaError


def has_pybullet() -> bool:
    """Tell whether PyBullet is installed, without importing it."""
    return find_spec("pybullet") is not None


def require_pybullet() -> None:
    """Refuse to go on without PyBullet."""
    if not has_pybullet():
        raise SaccadiaError(
            "a scenario needs PyBullet: run `pip install pybullet`, which may need a C++ compiler"
        )


@cache
def load_pybullet() -> Any:
    """Import PyBullet without the banner that its C code prints."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            import pybullet
    finally:
        os.dup2(saved, 2)
        os.close(saved)
    return pybullet
