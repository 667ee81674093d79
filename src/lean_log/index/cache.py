"""Keeping the index true to the log. Whatever is wrong with the cache, the answer is to rebuild it."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from lean_log.index.database import Database
from lean_log.index.entries import Index
from lean_log.index.states import settle, settle_all
from lean_log.model.errors import NotIndexedError
from lean_log.model.problems import BAD_TIME, Problem, no_progress
from lean_log.store.layout import STANDARD, Layout, parse_header
from lean_log.store.places import cache_folder, path_key
from lean_log.store.reader import Row
from lean_log.store.snapshot import Snapshot

Answer = TypeVar("Answer")
# Hears the bytes indexed so far, and the log's size.
Progress = Callable[[int, int], None]

# Change it with the tables or with how words are made: older caches are then rebuilt.
_VERSION = 3
# A file's times prove nothing until the clock has moved on, and a small file is quick to check anyway.
_SETTLED_SECONDS = 2
_ALWAYS_CHECKED_BYTES = 2**21
_UNUSED_SECONDS = 30 * 86400
_PROBLEMS_KEPT = 10


class _State(NamedTuple):
    """What the index was built from. `seal` is the cache file's own time, which any other writer changes."""

    version: int
    size: int
    checksum: int
    stamp: list[int]
    entries: int
    lines: int
    headers: list[tuple[int, int]]
    problems: list[tuple[int, str, str]]
    seal: int


def with_index(
    log: Snapshot, ask: Callable[[Index], Answer], progress: Progress, *, wait: bool = True
) -> Answer:
    """`ask`'s answer from an index of exactly this snapshot. It may be asked twice."""

    def rebuilt() -> Answer:
        if not wait and log.size > 2**18:
            raise NotIndexedError
        if log.head is not None:
            with suppress(sqlite3.Error, OSError):
                return _rebuilt_on_disk(_cache_file(log), log, ask, progress)
        with closing(_connect_to_memory()) as db:
            return _answer(db, _build(db, log, progress), log, ask)

    return with_existing_index(log, ask, progress, otherwise=rebuilt)


def with_existing_index(
    log: Snapshot, ask: Callable[[Index], Answer], progress: Progress, *, otherwise: Callable[[], Answer]
) -> Answer:
    """Like `with_index`, but never builds one."""
    path = _cache_file(log)
    if log.head is not None:
        with suppress(sqlite3.Error, OSError, UnicodeError), closing(_connect(path, must_exist=True)) as db:
            if state := _caught_up(db, path, log, progress):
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


def _connect(path: Path, *, must_exist: bool = False) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={'rw' if must_exist else 'rwc'}"
    db = sqlite3.connect(uri, uri=True, timeout=1, isolation_level=None)
    try:
        # No journal file can then outlive its database; the seal catches a torn commit.
        db.execute("PRAGMA journal_mode = MEMORY")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _answer(db: sqlite3.Connection, state: _State, log: Snapshot, ask: Callable[[Index], Answer]) -> Answer:
    for problem in state.problems:
        log.report(Problem(*problem))
    return ask(Index(Database(db), log, _layouts(log, state), state.entries))


def _layouts(log: Snapshot, state: _State) -> list[Layout]:
    found = (parse_header(log.read(start, end), start) for start, end in state.headers)
    return [layout or STANDARD for layout in found]


def _stamp(log: Snapshot) -> list[int]:
    """Empty while it cannot be trusted."""
    if log.size < _ALWAYS_CHECKED_BYTES:
        return []
    status = os.fstat(log.file.fileno())
    if status.st_size != log.size or max(status.st_mtime, status.st_ctime) > time.time() - _SETTLED_SECONDS:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _checksum(log: Snapshot, start: int, stop: int, value: int = 0) -> int:
    for chunk in log.chunks(start, stop):
        value = zlib.crc32(chunk, value)
    return value


def _load(db: sqlite3.Connection, path: Path) -> _State | None:
    try:
        state = _State(*json.loads(db.execute("SELECT state FROM meta").fetchone()[0]))
    except (ValueError, TypeError):
        return None
    return state if state.version == _VERSION and state.seal == path.stat().st_mtime else None


def _caught_up(db: sqlite3.Connection, path: Path, log: Snapshot, progress: Progress) -> _State | None:
    """Leaves a read transaction open, so that the index holds still. None if it must be rebuilt."""
    db.execute("BEGIN")
    state, stamp = _load(db, path), _stamp(log)
    if state is None or (stamp and stamp == state.stamp):
        return state
    if state.size > log.size or _checksum(log, 0, state.size) != state.checksum:
        return None
    if state.size == log.size and not stamp:
        return state
    db.execute("COMMIT")
    db.execute("BEGIN IMMEDIATE")
    if _load(db, path) == state:
        appended = _append(db, state, log, progress) if state.size < log.size else state
        if appended is None:
            return None
        sealed = _commit(db, appended._replace(stamp=stamp))
        os.utime(path, (sealed.seal, sealed.seal))
    else:
        db.execute("ROLLBACK")  # Another process has just done it.
    return _caught_up(db, path, log, progress)


def _append(db: sqlite3.Connection, state: _State, log: Snapshot, progress: Progress) -> _State | None:
    """Index only the new rows, unless they could change how the old ones read."""
    from lean_log.index.build import insert_rows

    seam = log.read(state.size - 1, state.size + 2)
    start = state.size
    if seam[:1] not in b"\r\n" or seam[:2] == b"\r\n":
        if seam[1:2] not in b"\r\n":
            return None
        start += 2 if seam[1:] == b"\r\n" else 1
    problems: list[Problem] = []
    scan = log.scan_part(_layouts(log, state), (start, log.size), state.lines, problems.append)
    rows_are_whole = True
    new_ids: list[str] = []

    def watched() -> Iterator[Row]:
        nonlocal rows_are_whole
        for row in scan:
            rows_are_whole &= row.is_whole
            new_ids.append(row.entry.id)
            yield row

    # A second copy of an id breaks the unique index, which also ends in a rebuild.
    count = insert_rows(db, watched(), state.entries, lambda done: progress(done, log.size))
    progress(log.size, log.size)
    if not rows_are_whole or any(problem.kind != BAD_TIME for problem in problems):
        return None
    settle(Database(db), new_ids)
    return state._replace(
        size=log.size,
        checksum=_checksum(log, state.size, log.size, state.checksum),
        entries=count,
        lines=scan.line,
        problems=[*state.problems, *problems][:_PROBLEMS_KEPT],
    )


def _build(db: sqlite3.Connection, log: Snapshot, progress: Progress) -> _State:
    from lean_log.index.build import INDEXES, TABLES, insert_rows

    stamp, checksum = _stamp(log), _checksum(log, 0, log.size)
    problems: list[tuple[int, str, str]] = []
    scan = log.scan(lambda problem: problems.append(problem) if len(problems) < _PROBLEMS_KEPT else None)
    db.executescript(f"PRAGMA cache_size = -16000; {TABLES}")
    db.execute("BEGIN")
    try:
        count = insert_rows(db, log.rows(scan), 0, lambda done: progress(min(done, log.size - 1), log.size))
        db.executescript(INDEXES)
        db.execute("BEGIN")
        settle_all(Database(db))
    finally:
        progress(log.size, log.size)
    headers = [(layout.start, layout.end) for layout in scan.layouts]
    return _commit(db, _State(_VERSION, log.size, checksum, stamp, count, scan.line, headers, problems, 0))


def _commit(db: sqlite3.Connection, state: _State) -> _State:
    # In the past, and even, for file systems that keep only every second second.
    state = state._replace(seal=int(time.time()) // 2 * 2 - 10)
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
        with closing(_connect(scratch)) as db:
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
