"""The index of saved diffs: the files and words of each, so that a question opens only the few that matter.

It knows entries by id alone, and may name one that the log no longer has.
"""

import os
import re
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from lean_log.index.database import IN_LIST, LAST_CHARACTER, Database
from lean_log.index.disposable import with_cache
from lean_log.index.source import Source
from lean_log.model.errors import NotIndexedError
from lean_log.model.filters import fold
from lean_log.model.patch import split_patch
from lean_log.store.diffs import DiffFolder
from lean_log.store.places import cache_folder, path_key

Answer = TypeVar("Answer")

# A file's number is never used again, because rows cannot be deleted from `words`.
_TABLES = """
CREATE TABLE folder(stamp TEXT);
CREATE TABLE diffs(entry TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE files(n INTEGER PRIMARY KEY AUTOINCREMENT, entry TEXT, path TEXT, renamed_from TEXT);
CREATE INDEX files_by_entry ON files(entry);
CREATE INDEX files_by_path ON files(path, entry);
CREATE INDEX renames ON files(path) WHERE renamed_from IS NOT NULL;
CREATE INDEX old_names ON files(renamed_from) WHERE renamed_from IS NOT NULL;
CREATE VIRTUAL TABLE words USING fts5(
    file, added, removed, context, content='', columnsize=0, tokenize='ascii'
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, 'row')
"""
# As the `ascii` tokenizer splits them.
_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f]+")
_WORDS_IN_A_PHRASE = 12
# A folder's time proves nothing until the clock has moved on, and a few diffs are quick to check anyway.
_SETTLED_SECONDS = 2
_ALWAYS_CHECKED_DIFFS = 1000
_BYTES_WITHOUT_WAITING = 2**17
NO_LIMIT = -1


class DiffIndex:
    """Lines are looked up by their words alone, so spacing, quotes and wrapping make no difference."""

    def __init__(self, db: Database, folder: DiffFolder) -> None:
        self.folder = folder
        self._db = db

    def touching(self, path: str, limit: int = NO_LIMIT) -> list[str]:
        """The ids, in no order, of the diffs that have this file or folder. "" is the root."""
        sql = f"""SELECT entry FROM files WHERE {_within("path")}
                  UNION ALL SELECT entry FROM files WHERE {_within("renamed_from")} LIMIT ?4"""
        return list(dict.fromkeys(self._db.column(sql, *_bounds(path), limit)))

    def renames_to(self, path: str) -> list[tuple[str, str]]:
        """The id and the old path of each rename that ends in this file or folder."""
        sql = f"""SELECT entry, renamed_from FROM files INDEXED BY renames
                  WHERE renamed_from IS NOT NULL AND {_within("path")} ORDER BY 1, 2"""
        return self._db.rows(sql, *_bounds(path))

    def changing(self, path: str, line: str, near: Sequence[str] = (), limit: int = NO_LIMIT) -> list[str]:
        """The diffs that added or removed `line` in this file, and show one of the lines `near`."""
        query = f"{{added removed}}: {_phrase(line)}"
        if near:
            query += f" AND {{added removed context}}: ({' OR '.join(map(_phrase, near))})"
        return self._matching(f"file: {_file_word(path)} AND {query}", limit)

    def showing(self, path: str, lines: Sequence[str], limit: int) -> list[str]:
        """The diffs that show all these lines of the file, as added or as context."""
        phrases = " AND ".join(map(_phrase, lines))
        return self._matching(f"file: {_file_word(path)} AND {{added context}}: ({phrases})", limit)

    def removing(self, line: str) -> list[str]:
        """The diffs that removed `line` from any file."""
        return self._matching(f"removed: {_phrase(line)}")

    def may_change(self, text: str) -> list[str]:
        """Every diff that added or removed `text`, and some others. It may start and end inside a word."""
        words = _WORD.findall(fold(text))
        if not words:
            return self.touching("")
        if len(words) > 1:
            # Only the first word can lack its start, and only the last its end.
            return self._matching(f'{{added removed}}: "{" ".join(words[1:][:_WORDS_IN_A_PHRASE])}" *')
        sql = """SELECT DISTINCT entry FROM vocabulary CROSS JOIN words CROSS JOIN files ON n = words.rowid
                 WHERE instr(term, ?) AND words MATCH '{added removed}: "' || term || '"'"""
        return self._db.column(sql, words[0])

    def _matching(self, query: str, limit: int = NO_LIMIT) -> list[str]:
        sql = (
            "SELECT DISTINCT entry FROM words CROSS JOIN files ON n = words.rowid WHERE words MATCH ? LIMIT ?"
        )
        return self._db.column(sql, query, limit)


def with_diffs(source: Source, question: Callable[[DiffIndex], Answer]) -> Answer:
    """`question` may run more than once, and must not keep the index."""
    folder = DiffFolder(source.path)

    def answer(db: Database) -> Answer:
        _catch_up(db, folder, source)
        return question(DiffIndex(db, folder))

    path = cache_folder() / "diffs" / f"{path_key(source.path)}.sqlite"
    return with_cache(path, _TABLES, answer, wait=source.wait)


def _within(column: str) -> str:
    return f"({column} = ?1 OR {column} BETWEEN ?2 AND ?3)"


def _bounds(path: str) -> tuple[str, str, str]:
    path = _storable(path)
    folder = path and path + "/"
    return path, folder, folder + LAST_CHARACTER


def _storable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _file_word(path: str) -> str:
    return f"f{zlib.crc32(_storable(path).encode()):x}"


def _phrase(line: str) -> str:
    return '"' + " ".join(_WORD.findall(fold(line))[:_WORDS_IN_A_PHRASE]) + '"'


def _catch_up(db: Database, folder: DiffFolder, source: Source) -> None:
    folder_stamp = _folder_stamp(folder)
    if folder_stamp and folder_stamp == db.value("SELECT stamp FROM folder"):
        return
    known = dict(db.rows("SELECT entry, stamp FROM diffs"))
    stamps = _stamps(folder)
    sizes = {entry: int(stamp.split()[0]) for entry, stamp in stamps.items() if known.get(entry) != stamp}
    done, total = 0, sum(sizes.values())
    if total > _BYTES_WITHOUT_WAITING and not source.wait:
        raise NotIndexedError
    if outdated := [entry for entry, stamp in known.items() if stamps.get(entry) != stamp]:
        db.run(f"DELETE FROM diffs WHERE entry {IN_LIST}", outdated)
        db.run(f"DELETE FROM files WHERE entry {IN_LIST}", outdated)
    for entry_id, size in sizes.items():
        _insert(db, entry_id, folder.read(entry_id) or b"")
        db.run("INSERT INTO diffs VALUES(?, ?)", entry_id, stamps[entry_id])
        done += size
        source.progress(done, total)
    if folder_stamp and len(stamps) > _ALWAYS_CHECKED_DIFFS:
        db.run("REPLACE INTO folder(rowid, stamp) VALUES(1, ?)", folder_stamp)


def _folder_stamp(folder: DiffFolder) -> str:
    """Empty while it cannot be trusted. l-log and git both replace a file, which changes its folder."""
    with suppress(OSError):
        status = folder.folder.stat()
        if max(status.st_mtime, status.st_ctime) < time.time() - _SETTLED_SECONDS:
            return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    return ""


def _stamps(folder: DiffFolder) -> dict[str, str]:
    """The size and time of each diff."""
    stamps = {}
    for file in os.scandir(folder.folder) if folder.folder.is_dir() else ():
        if file.name.endswith(".diff") and file.name.isprintable():
            try:
                status = file.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            stamps[file.name.removesuffix(".diff")] = f"{status.st_size} {status.st_mtime_ns}"
    return stamps


def _insert(db: Database, entry_id: str, patch: bytes) -> None:
    for file in split_patch(patch):
        renamed_from = file.old_path if file.status == "renamed" else None
        number = db.run(
            "INSERT INTO files VALUES(NULL, ?, ?, ?)", entry_id, file.path, renamed_from
        ).lastrowid
        texts = [fold(file.marked_text(mark)) for mark in "+- "]
        sql = "INSERT INTO words(rowid, file, added, removed, context) VALUES(?, ?, ?, ?, ?)"
        db.run(sql, number, _file_word(file.path), *texts)
