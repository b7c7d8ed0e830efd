"""File locks and durable writes in the data folder.

The kernel drops a lock when its last holder dies, so unlike a process ID in a file it is never stale.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def opened(path: Path, flags: int) -> Iterator[int]:
    """Yield a descriptor. Links are refused, since root may be working in a folder that another user owns."""
    descriptor = os.open(path, flags | os.O_NOFOLLOW, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[int]:
    """Hold a lock and yield its descriptor. A child that inherits it holds the lock until it exits."""
    with opened(path, os.O_RDWR | os.O_CREAT) as descriptor:
        fcntl.flock(descriptor, mode)
        yield descriptor


def is_free(path: Path, mode: int) -> bool:
    """Say whether the lock could be taken in this mode right now."""
    try:
        with locked(path, mode | fcntl.LOCK_NB):
            return True
    except BlockingIOError:
        return False


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to disk."""
    with opened(path, os.O_RDONLY) as descriptor:
        os.fsync(descriptor)
