"""Names for the array types that cross module boundaries."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""A numeric array; the docstring beside it gives shape and unit."""

Image: TypeAlias = NDArray[Any]
"""A uint8 picture: height × width × 3 in RGB order, or height × width when grey."""
