"""A file that is complete at every instant while it grows.

MCAP readers look for a footer at the very end, so a file that is simply cut short does not open in
most of them. This one always ends in a seal. New content goes in back to front: first a new seal,
further on; then the content after the old seal; last the few bytes that cover the old seal. Until
that last write, a reader stops at the old seal, and sees the file as it was.
"""

from pathlib import Path


class SealedFile:
    """A stream whose writes reach `path` at each `flush`, followed by `seal`."""

    def __init__(self, path: Path, seal: bytes) -> None:
        self._file = path.open("wb", buffering=0)
        self._seal = seal
        self._waiting: list[bytes] = []
        self._flushed = 0
        self._length = 0

    def write(self, data: bytes) -> None:
        """Queue `data`."""
        if data:
            self._waiting.append(data)
            self._length += len(data)

    def tell(self) -> int:
        """Return how many bytes have been queued in all."""
        return self._length

    def flush(self) -> None:
        """Add what is queued, which must be no shorter than the seal, or else change nothing."""
        data, self._waiting = memoryview(b"".join(self._waiting)), []
        covered = len(self._seal)
        try:
            self._put(self._length, memoryview(self._seal))
            self._put(self._flushed + covered, data[covered:])
            self._put(self._flushed, data[:covered])
        except OSError:
            self._file.truncate(self._flushed + covered)
            raise
        self._flushed = self._length

    def unseal(self) -> None:
        """Flush content that brings its own ending, and take the seal off."""
        self.flush()
        self._file.truncate(self._length)

    def close(self) -> None:
        """Release the file as it stands."""
        self._file.close()

    def _put(self, offset: int, data: memoryview) -> None:
        self._file.seek(offset)
        while data:
            data = data[self._file.write(data) :]
