"""A cache file that may be deleted, damaged, locked or unwritable without changing an answer."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from lean_log.index.database import Database

Answer = TypeVar("Answer")
_ATTEMPTS = 3
_UNUSED_SECONDS = 30 * 86400


def with_cache(path: Path, tables: str, work: Callable[[Database], Answer], *, wait: bool) -> Answer:
    """Runs `work`, perhaps more than once, in one transaction on a database with these tables.

    The database is empty if it was made with other tables, and is in memory if the file cannot be used.
    """
    for _ in range(_ATTEMPTS):
        try:
            return _on_disk(path, tables, work, timeout=1 if wait else 0.02)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with suppress(OSError):
                    path.unlink()
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(tables)
        return work(Database(connection))


def _on_disk(path: Path, tables: str, work: Callable[[Database], Answer], timeout: float) -> Answer:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    version = zlib.crc32(tables.encode()) >> 1
    with closing(sqlite3.connect(path, timeout=timeout, isolation_level=None)) as connection:
        # Locks are kept until the file is sealed, and no journal can outlive it.
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY")
        db = Database(connection)
        found_version = db.value("PRAGMA user_version")
        if not path.stat().st_size:
            connection.executescript(f"BEGIN; {tables}; PRAGMA user_version = {version}; COMMIT")
            _seal(path)
            _remove_unused(path.parent)
        elif found_version != version or not _is_sealed(path):
            raise sqlite3.DatabaseError("the cache is not as it was left")
        db.run("BEGIN")
        changes = connection.total_changes
        answer = work(db)
        db.run("COMMIT")
        if connection.total_changes != changes:
            _seal(path)
        return answer


def _seal(path: Path) -> None:
    """Any other writer, and a write that was cut short, leaves a time that is no whole even second."""
    moment = int(time.time()) // 2 * 2 - 10
    os.utime(path, (moment, moment))


def _is_sealed(path: Path) -> bool:
    return path.stat().st_mtime_ns % (2 * 10**9) == 0


def _remove_unused(folder: Path) -> None:
    with suppress(OSError):
        for other in folder.iterdir():
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                other.unlink()
