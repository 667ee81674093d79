"""The index's tables, and their first fill."""

import sqlite3
from collections.abc import Callable

from lean_log.index.database import Database
from lean_log.index.states import settle_all
from lean_log.index.upkeep.blocks import save_blocks
from lean_log.index.upkeep.contents import Contents, WholeLog
from lean_log.index.upkeep.rows import NUMBER_GAP, insert_rows
from lean_log.store.snapshot import Snapshot

# Hears the bytes indexed so far, and the log's size.
Progress = Callable[[int, int], None]

_TABLES = """
CREATE TABLE meta(state TEXT);
-- `folded` is set only where searching the log's bytes would miss an exact match.
CREATE TABLE entries(
    n INTEGER PRIMARY KEY, id TEXT, digest INT, name TEXT, time TEXT, tags TEXT, agent TEXT, sha TEXT,
    folded TEXT, has_solution INT, mark TEXT, written TEXT, is_pinned INT,
    state TEXT DEFAULT 'solved', solved_by TEXT DEFAULT '', successors TEXT DEFAULT '');
-- An entry is read from the log, between `start` and `stop`.
CREATE TABLE places(n INTEGER PRIMARY KEY, position INT, start INT, stop INT, header INT);
CREATE TABLE blocks(start INT, stop INT, checksum INT, lead BLOB);
-- `n` is the entry that states the link.
CREATE TABLE links(cause TEXT, effect TEXT, n INT, PRIMARY KEY(cause, effect, n)) WITHOUT ROWID;
CREATE TABLE replacements(old TEXT, new TEXT, PRIMARY KEY(old, new)) WITHOUT ROWID;
CREATE TABLE touches(n INT, path TEXT, PRIMARY KEY(n, path)) WITHOUT ROWID;
-- It keeps its text, without which a row could not be taken out again.
CREATE VIRTUAL TABLE text USING fts5(
    name, tags, problem, rest, forms, tokenize='porter unicode61 remove_diacritics 2');
-- Words as written, unstemmed, to correct typos against.
CREATE TABLE vocabulary(term TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO text(text, rank) VALUES('hashsize', 8000000), ('automerge', 16), ('crisismerge', 64);
CREATE INDEX by_start ON places(start);
CREATE INDEX by_position ON places(position);
CREATE INDEX by_time ON entries(time);
CREATE INDEX unsolved ON entries(state, time) WHERE state != 'solved';
CREATE INDEX by_solver ON entries(solved_by) WHERE solved_by != '';
CREATE INDEX pinned ON entries(time) WHERE is_pinned;
CREATE INDEX with_folded ON entries(n) WHERE folded IS NOT NULL;
CREATE INDEX by_successor ON replacements(new);
"""
# Their keys come in no order, so they are quicker to make at the end.
_LATE_INDEXES = (
    "CREATE UNIQUE INDEX by_id ON entries(id)",
    "CREATE INDEX by_effect ON links(effect)",
    "CREATE INDEX by_path ON touches(path)",
)


def build(connection: sqlite3.Connection, log: Snapshot, progress: Progress) -> Contents:
    """Leaves its transaction open."""
    connection.executescript(f"PRAGMA cache_size = -16000; BEGIN; {_TABLES}")
    db, rows = Database(connection), WholeLog(log)
    try:
        placed = ((position * NUMBER_GAP, position, row) for position, row in enumerate(rows))
        insert_rows(db, placed, lambda done: progress(min(done, log.size - 1), log.size))
        for statement in _LATE_INDEXES:
            db.run(statement)
        settle_all(db)
        save_blocks(db, log, [])
    finally:
        progress(log.size, log.size)
    return rows.contents()
