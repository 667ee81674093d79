"""Keeping the commits' index true to HEAD."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lean_log.index.commits.lookup import TABLES, CommitIndex
from lean_log.index.database import Database
from lean_log.index.disposable import with_cache
from lean_log.index.source import Source
from lean_log.model.errors import GitError
from lean_log.store.places import cache_folder, path_key
from lean_log.vcs.status import shallow_boundary

Answer = TypeVar("Answer")


def with_commits(source: Source, head: str, ask: Callable[[CommitIndex], Answer]) -> Answer | None:
    """`ask`'s answer about the commits behind `head`. None without any, or if a hook would wait."""
    root = source.repository
    if not (root and head):
        return None

    def answer(db: Database) -> Answer | None:
        if not _is_current(db, head):
            if not source.wait:
                return None
            from lean_log.index.commits.build import catch_up

            catch_up(db, root, head, source.progress)
        return ask(CommitIndex(db, db.value("SELECT size FROM meta")))

    try:
        return with_cache(
            cache_folder() / "commits" / f"{path_key(root)}.sqlite", TABLES, answer, wait=source.wait
        )
    except GitError as error:
        source.note(f"left the commits out: {error}")
        return None


def _is_current(db: Database, head: str) -> bool:
    built_for = db.rows("SELECT shallow_file, boundary FROM meta WHERE head = ?", head)
    return any(boundary == shallow_boundary(Path(file)) for file, boundary in built_for)
