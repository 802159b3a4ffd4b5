"""The three kinds of eye movement."""

from enum import IntEnum


class Mode(IntEnum):
    """An eye movement. Its value is its index in every kernel and probability vector."""

    FIXATION = 0
    SACCADE = 1
    PURSUIT = 2

    @property
    def label(self) -> str:
        """The name that files use."""
        return self.name.lower()
