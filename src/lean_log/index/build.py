"""Filling the index from a log's rows."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from lean_log.index.words import ExtraForms
from lean_log.model.entry import facts_of
from lean_log.model.filters import clean_path, exact_text, fold
from lean_log.model.marks import marks_in
from lean_log.model.schema import POSITION, split_list, with_breaks
from lean_log.store.reader import Row

TABLES = """
CREATE TABLE meta(state TEXT);
-- `folded` is set only where searching the log's bytes would miss an exact match.
CREATE TABLE entries(
    n INTEGER PRIMARY KEY, id TEXT, name TEXT, time TEXT, tags TEXT, agent TEXT, folded TEXT,
    has_solution INT, mark TEXT, written TEXT, is_pinned INT,
    state TEXT DEFAULT 'solved', solved_by TEXT DEFAULT '', successors TEXT DEFAULT '');
-- An entry's text stays in the log, between `start` and `stop`.
CREATE TABLE places(n INTEGER PRIMARY KEY, position INT, start INT, stop INT, header INT);
CREATE TABLE links(cause TEXT, effect TEXT, PRIMARY KEY(cause, effect)) WITHOUT ROWID;
CREATE TABLE replacements(old TEXT, new TEXT, PRIMARY KEY(old, new)) WITHOUT ROWID;
-- `previous` is the entry that named the file before this one did.
CREATE TABLE touches(n INT, path TEXT, previous INT, PRIMARY KEY(n, path)) WITHOUT ROWID;
CREATE VIRTUAL TABLE text USING fts5(
    name, tags, problem, rest, forms, content='', tokenize='porter unicode61 remove_diacritics 2');
-- Words as written, unstemmed, to correct typos against.
CREATE VIRTUAL TABLE spelling USING fts5(
    words, content='', detail=none, columnsize=0, tokenize='unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(spelling, row);
INSERT INTO text(text, rank) VALUES('hashsize', 8000000);
"""
# Made after the first fill, which is quicker than keeping them up row by row.
INDEXES = """
CREATE UNIQUE INDEX by_id ON entries(id);
CREATE INDEX by_start ON places(start);
CREATE INDEX by_position ON places(position);
CREATE INDEX by_time ON entries(time);
CREATE INDEX unsolved ON entries(state, time) WHERE state != 'solved';
CREATE INDEX pinned ON entries(time) WHERE is_pinned;
CREATE INDEX by_successor ON replacements(new);
CREATE INDEX with_folded ON entries(n) WHERE folded IS NOT NULL;
CREATE INDEX by_effect ON links(effect);
CREATE INDEX by_path ON touches(path);
CREATE INDEX by_previous ON touches(previous);
"""
_BATCH = 500
_NUMBER_GAP = 16


def _cells(columns: str) -> Callable[[Sequence[str]], tuple[str, ...]]:
    """Several times quicker than an entry's attributes, which counts at every row of a large log."""
    return itemgetter(*(POSITION[column] for column in columns.split()))


_NAMED = _cells("id name tags problem files causeIds effectIds created-by-agent")
_REST = _cells("solution cause action files tech-stack model created-by-agent")


def insert_rows(
    db: sqlite3.Connection, rows: Iterable[Row], first: int, reached: Callable[[int], None]
) -> int:
    """Index `rows` as entries `first` and up. Returns the new number of entries."""
    forms = ExtraForms()
    last_touch: dict[str, int | None] = {}
    numbered = enumerate(rows, first)
    count = first
    while batch := list(islice(numbered, _BATCH)):
        entries: list[tuple[object, ...]] = []
        places: list[tuple[int, ...]] = []
        replacements: list[tuple[str, str]] = []
        texts: list[tuple[Any, ...]] = []
        links: list[tuple[str, str]] = []
        touches: list[tuple[int, str, int | None]] = []
        for position, row in batch:
            n = position * _NUMBER_GAP
            entry = row.entry
            entry_id, name, tags, problem, files, causes, effects, agent = _NAMED(entry.cells)
            fields = [name, tags, problem, " ".join((*_REST(entry.cells), *entry.extra.values()))]
            everything = " ".join(fields)
            if "\\n" in everything:
                fields = list(map(with_breaks, fields))
                everything = " ".join(fields)
            texts.append((n, *fields, forms.of(everything)))
            is_plain = everything.isascii() or fold(everything).encode() == everything.encode().lower()
            folded = None if is_plain and row.is_whole else exact_text(entry)
            marks = marks_in(tags)
            time, has_solution, mark, written = facts_of(entry)
            tag_list = f",{','.join(split_list(fold(tags)))},"
            entries.append(
                (
                    n,
                    entry_id,
                    name,
                    time,
                    tag_list,
                    fold(agent),
                    folded,
                    has_solution,
                    mark,
                    written,
                    marks.is_pinned,
                )
            )
            places.append((n, position, row.start, row.end, row.layout.start))
            replacements += [(old, entry_id) for old in marks.replaces]
            if causes or effects:
                links += [(cause, entry_id) for cause in split_list(causes)]
                links += [(entry_id, effect) for effect in split_list(effects)]
            for path in dict.fromkeys(map(clean_path, split_list(files))):
                if first and path not in last_touch:
                    last_touch[path] = db.execute(
                        "SELECT max(n) FROM touches WHERE path = ?", [path]
                    ).fetchone()[0]
                touches.append((n, path, last_touch.get(path)))
                last_touch[path] = n
        db.executemany("INSERT INTO entries VALUES(?,?,?,?,?,?,?,?,?,?,?,'solved','','')", entries)
        db.executemany("INSERT INTO places VALUES(?,?,?,?,?)", places)
        db.executemany("INSERT INTO replacements VALUES(?,?)", replacements)
        db.executemany("INSERT INTO text(rowid, name, tags, problem, rest, forms) VALUES(?,?,?,?,?,?)", texts)
        db.execute("INSERT INTO spelling(rowid, words) VALUES(?,?)", (count, forms.take_unseen()))
        db.executemany("INSERT OR IGNORE INTO links VALUES(?,?)", links)
        db.executemany("INSERT INTO touches VALUES(?,?,?)", touches)
        count += len(batch)
        reached(batch[-1][1].end)
    return count
