"""Filling the commits' index from git, reading only the commits that it lacks."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from lean_log.index.commits.lookup import CommitIndex
from lean_log.index.commits.messages import is_version_bump, may_revert
from lean_log.index.commits.secrets import masked
from lean_log.index.database import IN_LIST, Database
from lean_log.index.words import ExtraForms
from lean_log.model.commit import CommitFacts
from lean_log.model.errors import GitError
from lean_log.store.leaks import Leaks
from lean_log.vcs.commits import list_commits, read_commits
from lean_log.vcs.status import shallow_boundary, shallow_file

MOST_COMMITS = 20_000
_BATCH = 2000
# An import, a reformatting or the first commit of a shallow clone says nothing about any one file.
_MOST_FILES = 200
_FILES_AS_WORDS = 10


def catch_up(db: Database, root: Path, head: str, progress: Callable[[int, int], None]) -> None:
    """Runs inside the caller's transaction."""
    db.run("PRAGMA cache_size = -16000")
    # Takes the write lock first, so that two processes do not both read git and then collide.
    db.run("UPDATE meta SET size = 0")
    shallow = shallow_file(root)
    boundary = shallow_boundary(shallow)
    new = _added_since(root, db.value("SELECT head FROM meta WHERE boundary = ?", boundary), head)
    if new is None:
        wanted = list_commits(root, "--no-merges", f"-{MOST_COMMITS}", head)
        held = dict(db.rows("SELECT sha, n FROM commits"))
        _delete(db, [held[sha] for sha in held.keys() - set(wanted)])
        new = [sha for sha in wanted if sha not in held]
    _insert(db, root, new[::-1], progress)
    size = db.value("SELECT count(*) FROM commits")
    if size > MOST_COMMITS:
        _delete(db, db.column("SELECT n FROM commits ORDER BY time, n LIMIT ?", size - MOST_COMMITS))
    db.run("DELETE FROM meta")
    db.run("INSERT INTO meta VALUES(?,?,?,?)", head, str(shallow), boundary, min(size, MOST_COMMITS))


def _added_since(root: Path, old: str | None, head: str) -> list[str] | None:
    """None unless `head` only adds to `old`. That is the usual case, and spares listing the whole history."""
    # `old` may have been rebased away and pruned.
    with suppress(GitError):
        if old and not list_commits(root, "-1", f"{head}..{old}"):
            return list_commits(root, "--no-merges", f"-{MOST_COMMITS}", f"{old}..{head}")
    return None


def _insert(db: Database, root: Path, shas: Sequence[str], progress: Callable[[int, int], None]) -> None:
    forms, leaks = ExtraForms(), Leaks(root)
    last = db.value("SELECT coalesce(max(n), 0) FROM commits")
    try:
        for done, batch in _batches(root, shas):
            progress(done, len(shas))
            kept = [_as_stored(commit, leaks) for commit in batch if not is_version_bump(commit)]
            _insert_numbered(db, list(enumerate(kept, last + done + 1)), forms)
    finally:
        progress(len(shas), len(shas))


def _batches(root: Path, shas: Sequence[str]) -> Iterable[tuple[int, list[CommitFacts]]]:
    """Each with the number of commits before it. git reads the next one while this one is indexed."""
    starts = range(0, len(shas), _BATCH)
    reader = ThreadPoolExecutor(1)
    try:
        batches = reader.map(lambda start: read_commits(root, shas[start : start + _BATCH]), starts)
        yield from zip(starts, batches, strict=True)
    finally:
        reader.shutdown(cancel_futures=True)


def _as_stored(commit: CommitFacts, leaks: Leaks) -> CommitFacts:
    return masked(commit, leaks)._replace(files=commit.files if len(commit.files) <= _MOST_FILES else ())


def _insert_numbered(db: Database, commits: list[tuple[int, CommitFacts]], forms: ExtraForms) -> None:
    run_for_each = db.connection.executemany
    rows = [(n, *commit[:-1], "\n".join(commit.files), may_revert(commit)) for n, commit in commits]
    run_for_each("INSERT INTO commits VALUES(?,?,?,?,?,?,?,?,?)", rows)
    texts = [(n, *_text(commit, forms)) for n, commit in commits]
    run_for_each("INSERT INTO text(rowid, name, rest, forms) VALUES(?,?,?,?)", texts)
    touches = sorted((path, n) for n, commit in commits for path in commit.files)
    run_for_each("INSERT OR IGNORE INTO touches VALUES(?,?)", touches)
    db.run("INSERT OR IGNORE INTO paths SELECT value FROM json_each(?)", {path for path, _ in touches})
    words = {word for _, *fields in texts for field in fields for word in field.split()}
    db.run("INSERT INTO spelling(words) VALUES(?)", " ".join(words))


def _delete(db: Database, numbers: list[int]) -> None:
    index, forms = CommitIndex(db, 0), ExtraForms()
    for number in numbers:
        commit = index.facts(number)
        # A table that keeps no text must be told what it indexed.
        sql = "INSERT INTO text(text, rowid, name, rest, forms) VALUES('delete',?,?,?,?)"
        db.run(sql, number, *_text(commit, forms))
        db.run(f"DELETE FROM touches WHERE path {IN_LIST} AND n = ?", commit.files, number)
    db.run(f"DELETE FROM commits WHERE n {IN_LIST}", numbers)


def _text(commit: CommitFacts, forms: ExtraForms) -> tuple[str, str, str]:
    rest = " ".join([commit.body, *commit.files[:_FILES_AS_WORDS]])
    return commit.subject, rest, forms.of(f"{commit.subject} {rest}")
