"""Keeping the index true to the log. Whatever is wrong with the cache, the answer is to rebuild it."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from lean_log.index.database import Database
from lean_log.index.entries import Index
from lean_log.index.upkeep.blocks import Block, load_blocks, spans_between, surviving
from lean_log.index.upkeep.contents import Contents
from lean_log.model.errors import NotIndexedError, StorageError
from lean_log.model.problems import Problem, no_progress
from lean_log.store.places import cache_folder, path_key
from lean_log.store.snapshot import Snapshot

if TYPE_CHECKING:
    from lean_log.index.upkeep.build import Progress

Answer = TypeVar("Answer")
# How much may be done to bring an index up to date.
Effort = Literal["none", "little", "any"]

OLDEST_SQLITE = (3, 31)
# Change it with the tables or with how words are made: older caches are then rebuilt.
_VERSION = 6
# A file's times prove nothing until the clock has moved on, and a small file is quick to check anyway.
_SETTLED_SECONDS = 2
_ALWAYS_CHECKED_BYTES = 2**21
_QUICK_TO_INDEX_BYTES = 2**18
_UNUSED_SECONDS = 30 * 86400


class _State(NamedTuple):
    """What the index was built from. `seal` is the cache file's own time, which any other writer changes."""

    version: int
    stamp: list[int]
    seal: int
    contents: Contents
    # Random, so that no two commits leave equal states.
    token: str


def with_index(
    log: Snapshot, ask: Callable[[Index], Answer], progress: Progress, *, wait: bool = True
) -> Answer:
    """`ask`'s answer from an index of exactly this snapshot. It may be asked twice."""

    def rebuilt() -> Answer:
        if not wait and log.size > _QUICK_TO_INDEX_BYTES:
            raise NotIndexedError
        if log.head is not None:
            with suppress(sqlite3.Error, OSError):
                return _rebuilt_on_disk(_cache_file(log), log, ask, progress)
        with closing(_connect_to_memory()) as db:
            return _answer(db, _build(db, log, progress), log, ask)

    return with_existing_index(log, ask, "any" if wait else "little", otherwise=rebuilt)


def with_existing_index(
    log: Snapshot, ask: Callable[[Index], Answer], effort: Effort, *, otherwise: Callable[[], Answer]
) -> Answer:
    """Like `with_index`, but never builds one."""
    path = _cache_file(log)
    if log.head is not None:
        with suppress(sqlite3.Error, OSError, UnicodeError), closing(_connect(path, "rw", effort)) as db:
            if state := _caught_up(db, path, log, effort):
                return _answer(db, state, log, ask)
    return otherwise()


def _cache_file(log: Snapshot) -> Path:
    return cache_folder() / "index" / f"{path_key(log.path)}.sqlite"


def memory_index(log: Snapshot, progress: Progress = no_progress) -> Index:
    """An index that touches no disk, for one thread at a time."""
    db = _connect_to_memory()
    return _answer(db, _build(db, log, progress), log, lambda index: index)


def _connect_to_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


def _connect(path: Path, mode: str, effort: Effort = "any") -> sqlite3.Connection:
    db = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={mode}",
        uri=True,
        timeout=1 if effort == "any" else 0,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        # No journal file can then outlive its database; the seal catches a torn commit.
        db.execute("PRAGMA journal_mode = MEMORY")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _answer(db: sqlite3.Connection, state: _State, log: Snapshot, ask: Callable[[Index], Answer]) -> Answer:
    for problem in state.contents.problems:
        log.report(Problem(*problem))
    return ask(Index(Database(db), log, state.contents.layouts(log), state.contents.entries))


def _stamp(log: Snapshot) -> list[int]:
    """Empty while it cannot be trusted."""
    if log.size < _ALWAYS_CHECKED_BYTES:
        return []
    status = os.fstat(log.file.fileno())
    if status.st_size != log.size or max(status.st_mtime, status.st_ctime) > time.time() - _SETTLED_SECONDS:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _load(db: sqlite3.Connection, path: Path) -> _State | None:
    try:
        version, stamp, seal, contents, token = json.loads(Database(db).value("SELECT state FROM meta"))
        state = _State(version, stamp, seal, Contents(*contents), token)
    except (ValueError, TypeError):
        return None
    return state if state.version == _VERSION and state.seal == path.stat().st_mtime else None


def _caught_up(db: sqlite3.Connection, path: Path, log: Snapshot, effort: Effort) -> _State | None:
    """Leaves a read transaction open, so that the index holds still. None if it must be rebuilt."""
    db.execute("BEGIN")
    state, stamp = _load(db, path), _stamp(log)
    if state is None or (stamp and stamp == state.stamp):
        return state
    if effort == "none" and log.size >= _ALWAYS_CHECKED_BYTES:
        return None
    blocks = load_blocks(Database(db))
    kept = surviving(log, blocks)
    is_unchanged = state.contents.size == log.size and kept == blocks
    if is_unchanged and not stamp:
        return state
    if effort == "none":
        return None
    db.execute("COMMIT")
    db.execute("BEGIN IMMEDIATE")
    if _load(db, path) == state:
        contents = state.contents if is_unchanged else _updated(db, log, state, kept, effort)
        if contents is None:
            return None
        written = _commit(db, log, stamp, contents)
        os.utime(path, (written.seal, written.seal))
        db.execute("BEGIN")
        if (state := _load(db, path)) and state.token == written.token:
            return state
    db.execute("ROLLBACK")  # Another process came between.
    return _caught_up(db, path, log, effort)


def _updated(
    connection: sqlite3.Connection, log: Snapshot, state: _State, kept: list[Block], effort: Effort
) -> Contents | None:
    from lean_log.index.upkeep.changes import apply_changes, compare_all

    db = Database(connection)
    changed_bytes = sum(stop - start for start, stop in spans_between(kept, log.size))
    if effort != "any" and changed_bytes > _QUICK_TO_INDEX_BYTES:
        return None
    contents = apply_changes(db, log, state.contents, kept)
    if contents is None and effort == "any":
        return compare_all(db, log, state.contents)
    return contents


def _build(db: sqlite3.Connection, log: Snapshot, progress: Progress) -> _State:
    from lean_log.index.upkeep.build import build

    _require_sqlite(db)
    stamp = _stamp(log)
    return _commit(db, log, stamp, build(db, log, progress))


def _require_sqlite(db: sqlite3.Connection) -> None:
    options = Database(db).column("PRAGMA compile_options")
    if sqlite3.sqlite_version_info < OLDEST_SQLITE or "ENABLE_FTS5" not in options:
        raise StorageError(
            f"searching needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later with FTS5, "
            f"and this Python has {sqlite3.sqlite_version}",
            "install l-log with a newer Python; add, list and view work meanwhile",
        )


def _commit(db: sqlite3.Connection, log: Snapshot, stamp: list[int], contents: Contents) -> _State:
    # In the past, and even, for file systems that keep only every second second.
    state = _State(_VERSION, stamp, int(time.time()) // 2 * 2 - 10, contents, os.urandom(8).hex())
    db.execute("DELETE FROM meta")
    db.execute("INSERT INTO meta VALUES(?)", [json.dumps(state)])
    db.execute("COMMIT")
    return state


def _rebuilt_on_disk(path: Path, log: Snapshot, ask: Callable[[Index], Answer], progress: Progress) -> Answer:
    """Built aside and swapped in, so that nobody waits for it or sees half of it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = path.with_suffix(f".{os.urandom(6).hex()}.part")
    state = None
    try:
        with closing(_connect(scratch, "rwc")) as db:
            state = _build(db, log, progress)
            return _answer(db, state, log, ask)
    finally:
        with suppress(OSError):
            if state:
                os.utime(scratch, (state.seal, state.seal))
                scratch.replace(path)
            for other in path.parent.iterdir():
                if other.stat().st_mtime < time.time() - (
                    3600 if other.suffix == ".part" else _UNUSED_SECONDS
                ):
                    other.unlink()
        scratch.unlink(missing_ok=True)
