"""The vectors of a log's entries, in a disposable file of their own.

They are keyed by the entry's digest, so an edited entry is read again and a rebuilt index loses nothing.
"""

import sqlite3
import zlib
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from lean_log.index.database import IN_LIST, Database
from lean_log.index.encoder import Floats, Reading
from lean_log.store.places import cache_folder, path_key

Answer = TypeVar("Answer")

# Change it with the tables, or with the text that is read of an entry.
_VERSION = 1
_TABLES = (
    "DROP TABLE IF EXISTS wholes",
    "DROP TABLE IF EXISTS tokens",
    "CREATE TABLE wholes(key INTEGER PRIMARY KEY, vector BLOB)",
    "CREATE TABLE tokens(key INT UNIQUE, vectors BLOB, count INT)",
)
# An entry's tokens take sixty times the room of its one vector, so only those read last are kept.
_TOKENS_KEPT = 500
# A byte for each number moves a similarity by under 0.01.
_SCALE = 127


class Vectors:
    """What `put` is given waits in memory until `save`, so the file is never locked while the model works."""

    def __init__(self, connection: sqlite3.Connection, model: str) -> None:
        self._db = Database(connection)
        self._version = zlib.crc32(f"{_VERSION} {model}".encode(errors="replace")) >> 1
        self._unsaved: dict[int, tuple[bytes, int]] = {}
        if self._db.value("PRAGMA user_version") != self._version:
            with connection:
                for statement in ("BEGIN IMMEDIATE", *_TABLES, f"PRAGMA user_version = {self._version}"):
                    self._db.run(statement)
        self._wholes: dict[int, bytes] = dict(self._db.run("SELECT key, vector FROM wholes"))

    def __contains__(self, key: int) -> bool:
        return key in self._wholes

    def wholes(self, keys: Collection[int]) -> Floats:
        """A row for each key."""
        return _unpacked(b"".join(self._wholes[key] for key in keys), len(keys))

    def get(self, key: int) -> Reading | None:
        """None also where only the tokens are no longer kept."""
        sql = "SELECT vectors, count FROM tokens WHERE key = ?"
        tokens = self._unsaved.get(key) or self._db.run(sql, key).fetchone()
        return _reading(self._wholes[key], *tokens) if tokens and key in self._wholes else None

    def put(self, key: int, reading: Reading) -> Reading:
        """Returns it rounded as `get` will, so that a question gets the same answer twice."""
        self._wholes[key] = _packed(reading.whole)
        self._unsaved[key] = _packed(reading.tokens), len(reading.tokens)
        return _reading(self._wholes[key], *self._unsaved[key])

    def save(self, keep: Collection[int]) -> None:
        """Drops every key but those in `keep`. If the file is busy, a later call does the work again."""
        stale = self._wholes.keys() - keep
        unsaved, self._unsaved = self._unsaved, {}
        if not unsaved and not stale:
            return
        with suppress(sqlite3.OperationalError), self._db.connection:
            self._db.run("BEGIN IMMEDIATE")
            if self._db.value("PRAGMA user_version") != self._version:
                return
            for key, (tokens, count) in unsaved.items():
                self._db.run("REPLACE INTO wholes VALUES(?,?)", key, self._wholes[key])
                self._db.run("REPLACE INTO tokens VALUES(?,?,?)", key, tokens, count)
            self._db.run(f"DELETE FROM wholes WHERE key {IN_LIST}", stale)
            self._db.run(f"DELETE FROM tokens WHERE key {IN_LIST}", stale)
            self._db.run(
                "DELETE FROM tokens WHERE rowid <= (SELECT max(rowid) FROM tokens) - ?", _TOKENS_KEPT
            )


def with_vectors(log: Path, model: str, ask: Callable[[Vectors], Answer]) -> Answer:
    """`ask`'s answer from `model`'s vectors. Whatever is wrong with the file, they are made again."""
    path = cache_folder() / "vectors" / f"{path_key(log)}.sqlite"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return _asked(path, model, ask)
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            with suppress(OSError):
                path.unlink()
    return _asked(":memory:", model, ask)


def _asked(path: Path | str, model: str, ask: Callable[[Vectors], Answer]) -> Answer:
    with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as connection:
        return ask(Vectors(connection, model))


def _reading(whole: bytes, tokens: bytes, count: int) -> Reading:
    return Reading(_unpacked(whole, 1)[0], _unpacked(tokens, count))


def _packed(vectors: Floats) -> bytes:
    return np.rint(vectors * _SCALE).astype(np.int8).tobytes()


def _unpacked(data: bytes, rows: int) -> Floats:
    return np.divide(np.frombuffer(data, np.int8).reshape(rows, -1), _SCALE, dtype=np.float32)
