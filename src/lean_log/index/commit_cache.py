"""Keeping the commits' index true to HEAD. Whatever is wrong with the cache, the answer is to rebuild it."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from lean_log.index.commits import CommitIndex
from lean_log.index.database import Database
from lean_log.index.source import Source
from lean_log.model.errors import GitError
from lean_log.store.places import cache_folder, path_key
from lean_log.vcs.status import shallow_boundary

Answer = TypeVar("Answer")

# Change it with the tables or with how words are made.
_VERSION = 1
_SECONDS_TO_WAIT = 5


def with_commits(source: Source, head: str, ask: Callable[[CommitIndex], Answer]) -> Answer | None:
    """`ask`'s answer about the commits behind `head`. None if there are none, or they cannot be had in time."""
    root = source.repository
    if not (root and head):
        return None
    path = cache_folder() / "index" / f"{path_key(root)}.commits-{_VERSION}.sqlite"
    try:
        if not source.wait:
            return _if_current(path, head, ask)
        for _ in range(2):
            try:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                return _answer(str(path), source, root, head, ask)
            except (sqlite3.Error, OSError) as error:
                if _is_busy(error):
                    break
                with suppress(OSError):
                    path.unlink()
        return _answer(":memory:", source, root, head, ask)
    except GitError as error:
        source.note(f"left the commits out: {error}")
        return None


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


def _if_current(path: Path, head: str, ask: Callable[[CommitIndex], Answer]) -> Answer | None:
    uri = f"{path.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
        db = Database(connection)
        db.run("BEGIN")
        if _is_current(db, head):
            return ask(_index(db))
    return None


def _answer(file: str, source: Source, root: Path, head: str, ask: Callable[[CommitIndex], Answer]) -> Answer:
    with closing(sqlite3.connect(file, timeout=_SECONDS_TO_WAIT, isolation_level=None)) as connection:
        db = Database(connection)
        db.run("BEGIN")
        if _is_current(db, head):
            return ask(_index(db))
        from lean_log.index.commit_build import catch_up

        db.run("ROLLBACK")
        db.run("BEGIN IMMEDIATE")
        catch_up(db, root, head, source.progress)
        # Before the lock is given up, as another process may want another HEAD.
        answer = ask(_index(db))
        db.run("COMMIT")
        return answer


def _is_current(db: Database, head: str) -> bool:
    if not db.value("PRAGMA user_version"):
        return False
    [(indexed_head, shallow_file, boundary)] = db.rows("SELECT head, shallow_file, boundary FROM meta")
    return bool(indexed_head == head and boundary == shallow_boundary(Path(shallow_file)))


def _index(db: Database) -> CommitIndex:
    return CommitIndex(db, db.value("SELECT size FROM meta"))
