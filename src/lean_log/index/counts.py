"""Counts over some entries, or over all where `among` is None, without reading them."""

from collections import Counter
from collections.abc import Collection
from itertools import chain
from typing import Any

from lean_log.index.database import IN_LIST, Database

Among = Collection[int] | None


class Counts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _rows(self, columns: str, table: str, among: Among, rest: str = "", *parameters: str) -> list[Any]:
        if among is None:
            return self._db.rows(f"SELECT {columns} FROM {table} WHERE 1 {rest}", *parameters)
        return self._db.rows(f"SELECT {columns} FROM {table} WHERE n {IN_LIST} {rest}", among, *parameters)

    def tags(self, among: Among) -> Counter[str]:
        """In folded case."""
        cells = self._rows("tags", "entries", among)
        return Counter(chain.from_iterable(set(cell.split(",")) for (cell,) in cells))

    def agents(self, among: Among) -> Counter[str]:
        """In folded case."""
        return Counter(agent for (agent,) in self._rows("agent", "entries", among))

    def files(self, among: Among) -> list[tuple[str, int, int]]:
        """Each path, its count, and the last entry that names it."""
        return self._rows("path, count(*), max(n)", "touches", among, "GROUP BY path")

    def last_with_tag(self, tag: str, among: Among) -> int:
        return int(self._rows("max(n)", "entries", among, "AND instr(tags, ',' || ? || ',')", tag)[0][0])

    def last_by_agent(self, agent: str, among: Among) -> int:
        return int(self._rows("max(n)", "entries", among, "AND agent = ?", agent)[0][0])

    def times(self, among: Among) -> list[str]:
        """Of the entries that have one."""
        return [time for (time,) in self._rows("time", "entries", among, "AND time > ''")]

    def row_bytes(self, among: Among) -> int:
        return int(self._rows("total(stop - start)", "places", among)[0][0])
