"""The vectors of a log's entries, in a disposable file of their own.

They are keyed by the entry's digest, so an edited entry is read again and a rebuilt index loses nothing.
"""

import zlib
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from lean_log.index.database import IN_LIST, Database
from lean_log.index.disposable import with_cache
from lean_log.index.meaning.encoder import Floats, Reading
from lean_log.store.places import cache_folder, path_key

# Any change to this text empties old files. Raise the version with what is read of an entry.
_TABLES = """
-- Version 1, model {model}
CREATE TABLE wholes(digest INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE tokens(digest INT UNIQUE, vectors BLOB, count INT)
"""
# An entry's tokens take sixty times the room of its one vector, so only those read last are kept.
_TOKENS_KEPT = 500
# One byte for each number moves a similarity by under 0.01.
_SCALE = 127


class Vectors:
    """What `put` is given waits in memory until `save`, so the file is never locked while the model works."""

    def __init__(self, log: Path, model_stamp: str) -> None:
        self._path = cache_folder() / "vectors" / f"{path_key(log)}.sqlite"
        self._tables = _TABLES.format(model=zlib.crc32(model_stamp.encode(errors="replace")))
        self._wholes = with_cache(self._path, self._tables, _all_wholes, wait=True)
        self._unsaved: dict[int, tuple[bytes, int]] = {}

    def __contains__(self, digest: int) -> bool:
        return digest in self._wholes

    def cosines(self, digests: Collection[int], whole: Floats) -> list[float]:
        rows = np.frombuffer(b"".join(map(self._wholes.__getitem__, digests)), np.int8).reshape(
            -1, len(whole)
        )
        # Unlike `@`, this makes no copy of the rows as floats.
        cosines: list[float] = np.einsum("ij,j->i", rows, whole / _SCALE).tolist()
        return cosines

    def get(self, digest: int) -> Reading | None:
        """None also where only the tokens are no longer kept."""
        if digest not in self._wholes:
            return None
        stored = partial(_tokens_of, digest)
        tokens = self._unsaved.get(digest) or with_cache(self._path, self._tables, stored, wait=False)
        return _reading(self._wholes[digest], *tokens) if tokens else None

    def put(self, digest: int, reading: Reading) -> Reading:
        """Returns it rounded as `get` will, so that a question gets the same answer twice."""
        self._wholes[digest] = _packed(reading.whole)
        self._unsaved[digest] = _packed(reading.tokens), len(reading.tokens)
        return _reading(self._wholes[digest], *self._unsaved[digest])

    def save(self, keep: Iterable[int]) -> None:
        """Drops every digest but those in `keep`."""
        stale = self._wholes.keys() - keep
        if self._unsaved or stale:
            with_cache(self._path, self._tables, partial(self._write, stale), wait=True)
        self._unsaved.clear()

    def _write(self, stale: set[int], db: Database) -> None:
        for digest, tokens in self._unsaved.items():
            db.run("REPLACE INTO wholes VALUES(?,?)", digest, self._wholes[digest])
            db.run("REPLACE INTO tokens VALUES(?,?,?)", digest, *tokens)
        db.run(f"DELETE FROM wholes WHERE digest {IN_LIST}", stale)
        db.run(f"DELETE FROM tokens WHERE digest {IN_LIST}", stale)
        db.run("DELETE FROM tokens WHERE rowid <= (SELECT max(rowid) FROM tokens) - ?", _TOKENS_KEPT)


def _all_wholes(db: Database) -> dict[int, bytes]:
    return dict(db.run("SELECT digest, vector FROM wholes"))


def _tokens_of(digest: int, db: Database) -> tuple[bytes, int] | None:
    return next(db.run("SELECT vectors, count FROM tokens WHERE digest = ?", digest), None)


def _reading(whole: bytes, tokens: bytes, count: int) -> Reading:
    return Reading(_unpacked(whole, 1)[0], _unpacked(tokens, count))


def _packed(vectors: Floats) -> bytes:
    return np.rint(vectors * _SCALE).astype(np.int8).tobytes()


def _unpacked(data: bytes, rows: int) -> Floats:
    return np.divide(np.frombuffer(data, np.int8).reshape(rows, -1), _SCALE, dtype=np.float32)
