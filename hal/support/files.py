"""Finds the files that settings name, and writes a file so that no reader finds only a part."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block succeeds.

    The draft's name ends as that of `path` does. A link is followed, and permissions are kept.
    """
    final = Path(path).resolve()
    draft = final.with_name(f".{secrets.token_hex(4)}.{final.name}")
    try:
        yield draft
        # Otherwise a power cut could keep the new name and lose the content.
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: str | Path, content: str | bytes) -> None:
    """Replace the file at `path` with `content`; text is written as UTF-8."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def is_file(name: str | Path) -> bool:
    """Tell whether there is such a file. Text too long to be a path is not an error."""
    return os.path.isfile(name)  # noqa: PTH113


def files_named(settings: object) -> list[Path]:
    """Return each existing file that a value names, at any depth of tables and lists."""
    if isinstance(settings, Mapping):
        return files_named(list(settings.values()))
    if isinstance(settings, list | tuple):
        return [file for value in settings for file in files_named(value)]
    return [Path(settings)] if isinstance(settings, str | Path) and is_file(settings) else []
