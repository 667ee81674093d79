"""One writer at a time, across processes. The system drops the lock when its owner dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
    import tempfile
    import time

    from lean_log.store.places import path_key

    @contextmanager
    def folder_lock(folder: Path) -> Iterator[None]:
        """Windows cannot lock a folder, so a file named after it stands in, outside the work tree."""
        stand_in = Path(tempfile.gettempdir(), f"l-log-{path_key(folder)}.lock")
        descriptor = os.open(stand_in, os.O_RDWR | os.O_CREAT)
        try:
            while True:
                try:
                    msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                    break
                except PermissionError:
                    time.sleep(0.01)
            try:
                yield
            finally:
                msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        finally:
            os.close(descriptor)

else:
    import fcntl

    @contextmanager
    def folder_lock(folder: Path) -> Iterator[None]:
        """Locks the folder, which outlives a rewrite of the log and exists before its first row."""
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
