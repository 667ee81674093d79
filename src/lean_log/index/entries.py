"""Looking entries up in the index. Entries go by their index, `n`; their text is read from the log."""

import json
import marshal
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lean_log.model.entry import Entry
from lean_log.model.filters import Filter, fold, path_matches
from lean_log.model.schema import SHORT_ID_LENGTH
from lean_log.model.times import format_time
from lean_log.store.layout import Layout
from lean_log.store.snapshot import ID_PREFIX, Snapshot, index_in, names_id, no_entries, not_found

# Takes a list of any length as one parameter.
IN_LIST = "IN (SELECT value FROM json_each(?))"
# Shorter ids were chosen by someone, and read best whole.
OPAQUE_ID = 32
_LAST_CHARACTER = "\U0010ffff"


class _Packed(Sequence[Entry]):
    def __init__(self, packed: list[bytes]) -> None:
        self._packed = packed

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return _Packed(self._packed[place])
        cells, extra, n = marshal.loads(self._packed[place])
        return Entry(cells.split("\n"), extra, n)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


class Index:
    def __init__(self, db: sqlite3.Connection, log: Snapshot, layouts: Sequence[Layout], size: int) -> None:
        self.db = db
        self.log = log
        self.size = size
        self._layouts = {layout.start: layout for layout in layouts}

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """The first column of a query. A list parameter fills an `IN_LIST`."""
        bound = [json.dumps(value) if isinstance(value, list) else value for value in parameters]
        return [row[0] for row in self.db.execute(sql, bound)]

    def entry(self, n: int) -> Entry:
        found = self.db.execute("SELECT id, start, stop, header FROM entries WHERE n = ?", [n]).fetchone()
        entry_id, start, stop, header = found or ("", 0, 0, next(iter(self._layouts)))
        row = next(iter(self.log.scan_part([self._layouts[header]], (start, stop))), None)
        if row is None or (row.is_whole and row.entry.id != entry_id):
            raise sqlite3.DatabaseError("the index does not match the log")
        # A derived id depends on the rows above it.
        return Entry([entry_id, *row.entry.cells[1:]], row.entry.extra, n)

    def entries(self, numbers: Iterable[int]) -> Iterator[Entry]:
        return map(self.entry, numbers)

    def detached(self, numbers: Iterable[int]) -> Sequence[Entry]:
        """Entries that outlive the index, held compactly: a search can match most of a log."""
        return _Packed(
            [marshal.dumps(("\n".join(e.cells), dict(e.extra), e.index)) for e in self.entries(numbers)]
        )

    def number(self, entry_id: str) -> int | None:
        return next(iter(self.column("SELECT n FROM entries WHERE id = ?", entry_id)), None)

    def get(self, reference: str | int) -> Entry:
        """Like `Snapshot.get`, and the entry always knows its index."""
        text = str(reference).strip()
        if not self.size:
            raise no_entries()
        n = self.size - 1 if text.lower() == "last" else index_in(text)
        text = text.removeprefix(ID_PREFIX)
        if n is None or n >= self.size:
            n = self.number(text)
        if n is not None:
            return self.entry(n)
        matches = [entry_id for entry_id in self._ids_from(text) if names_id(text, entry_id)]
        if len(matches) != 1:
            raise not_found(text, self.size, matches)
        return self.get(ID_PREFIX + matches[0])

    def _ids_from(self, prefix: str) -> list[str]:
        return self.column(
            "SELECT id FROM entries WHERE id BETWEEN ? AND ? LIMIT 100", prefix, prefix + _LAST_CHARACTER
        )

    def short_id(self, entry_id: str) -> str:
        """The first eight characters, or as many more as tell it from the other ids."""
        if len(entry_id) < OPAQUE_ID:
            return entry_id
        lengths = range(SHORT_ID_LENGTH, len(entry_id))
        return next((entry_id[:n] for n in lengths if self._ids_from(entry_id[:n]) == [entry_id]), entry_id)

    def matching(self, where: Filter) -> set[int]:
        """The entries that `where.matches`, found without reading them."""
        conditions = ["1"]
        parameters: list[object] = []
        if where.tags:
            conditions.append("EXISTS (SELECT 1 FROM json_each(?) WHERE instr(tags, ',' || value || ','))")
            parameters.append(list(where.tags))
        if where.agents:
            conditions.append(f"agent {IN_LIST}")
            parameters.append(list(where.agents))
        if where.files:
            conditions.append(f"n IN (SELECT n FROM touches WHERE path {IN_LIST})")
            paths = self.column("SELECT DISTINCT path FROM touches")
            parameters.append(
                [p for p in paths if any(path_matches(wanted, fold(p)) for wanted in where.files)]
            )
        if where.since or where.until:
            # A bare date sorts just before its own midnight.
            conditions.append("time != '' AND time BETWEEN ? AND ?")
            since = format_time(where.since).removesuffix("T00:00:00.000Z") if where.since else ""
            parameters += [since, format_time(where.until) if where.until else _LAST_CHARACTER]
        found = self.column(f"SELECT n FROM entries WHERE {' AND '.join(conditions)}", *parameters)
        return {n for n in found if not where.text or where.matches(self.entry(n))}

    def by_time(self, limit: int = -1, offset: int = 0, *, newest_first: bool = True) -> list[int]:
        order = "DESC" if newest_first else "ASC"
        return self.column(
            f"SELECT n FROM entries ORDER BY time {order}, n {order} LIMIT ? OFFSET ?", limit, offset
        )

    def open_problems(self, limit: int = -1) -> list[int]:
        """Entries with no solution of their own and none in a stated effect, newest first."""
        return self.column(
            """SELECT n FROM entries AS open WHERE NOT is_solved AND NOT EXISTS (
                   SELECT 1 FROM links JOIN entries AS later ON later.id = effect
                   WHERE cause = open.id AND later.is_solved AND later.time >= open.time)
               ORDER BY time DESC, n DESC LIMIT ?""",
            limit,
        )

    def touching(self, paths: Iterable[str], limit: int = -1) -> list[int]:
        """Entries that name one of these files, last first."""
        sql = f"SELECT DISTINCT n FROM touches WHERE path {IN_LIST} ORDER BY n DESC LIMIT ?"
        return self.column(sql, list(paths), limit)
