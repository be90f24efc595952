"""Writes that outlast a loss of power."""

import errno
import fcntl
import os
from collections.abc import Iterable
from pathlib import Path


def write_synced(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def sync_folders(folders: Iterable[Path]) -> None:
    """Makes their renames and deletions last."""
    waiting = sorted(set(folders))
    for folder in filter(Path.is_dir, waiting):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
            # On a Mac that only reaches the drive's own cache. One flush empties it for them all.
            if folder == waiting[-1] and (flush := getattr(fcntl, "F_FULLFSYNC", None)):
                _try_to_flush(descriptor, flush)
        finally:
            os.close(descriptor)


def _try_to_flush(descriptor: int, flush: int) -> None:
    try:
        fcntl.fcntl(descriptor, flush)
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EINVAL):  # as on a network share
            raise
