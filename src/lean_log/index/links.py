"""The graph's part of the index: stated links, replacements, and links inferred from shared files."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from lean_log.index.database import IN_LIST, Database
from lean_log.model.graph import Direction, Edge, Replacement
from lean_log.model.state import State

_HEADS = "SELECT id, name, time, position, state FROM entries JOIN places USING (n)"
# An inferred edge joins an entry to the one that last named the same file, unless a link joins them already.
_INFERRED = """
    SELECT earlier.id, later.id, min(path) FROM touches
    CROSS JOIN entries AS later ON later.n = touches.n
    CROSS JOIN entries AS earlier ON earlier.n = (
        SELECT max(n) FROM touches AS other WHERE other.path = touches.path AND other.n < touches.n)
    WHERE ({}) AND NOT EXISTS (
        SELECT 1 FROM links WHERE cause = earlier.id AND effect = later.id
                               OR cause = later.id AND effect = earlier.id)
    GROUP BY touches.n, earlier.n"""
# For each file of some entries, the next entry that names it.
_FOLLOWERS = f"""SELECT (SELECT min(n) FROM touches AS other WHERE other.path = own.path AND other.n > own.n)
                 FROM touches AS own WHERE own.n {IN_LIST}"""
_IDS = f"(SELECT id FROM entries WHERE n {IN_LIST})"


class Head(NamedTuple):
    """What the graph shows of an entry, which the index can tell without reading the log."""

    id: str
    name: str
    time: str
    position: int
    state: State


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db

    def head(self, entry_id: str) -> Head | None:
        return next(map(Head._make, self._db.rows(f"{_HEADS} WHERE id = ?", entry_id)), None)

    def heads(self) -> list[Head]:
        """In file order."""
        return list(map(Head._make, self._db.run(f"{_HEADS} ORDER BY n")))

    def stated(self, entry_id: str, toward: Direction) -> list[Edge]:
        near = "effect" if toward == "cause" else "cause"
        sql = f"SELECT DISTINCT cause, effect FROM links WHERE {near} = ? ORDER BY cause, effect"
        return [Edge(*pair) for pair in self._db.rows(sql, entry_id)]

    def dead_ends_of(self, entry_id: str) -> list[str]:
        sql = """SELECT DISTINCT effect FROM links JOIN entries ON id = effect
                 WHERE cause = ? AND state = 'dead-end'"""
        return self._db.column(sql, entry_id)

    def replacing(self, entry_id: str, toward: Direction) -> list[Edge]:
        near = "new" if toward == "cause" else "old"
        sql = f"SELECT old, new FROM replacements WHERE {near} = ? ORDER BY old, new"
        return [Replacement(*pair) for pair in self._db.rows(sql, entry_id)]

    def inferred(self, entry_id: str, toward: Direction) -> list[Edge]:
        numbers = self._db.column("SELECT n FROM entries WHERE id = ?", entry_id)
        return [edge for edge in self.inferred_at(numbers) if getattr(edge, toward) != entry_id]

    def all_stated(self) -> list[Edge]:
        return [Edge(*pair) for pair in self._db.run("SELECT DISTINCT cause, effect FROM links")]

    def all_replacing(self) -> list[Edge]:
        return [Replacement(*pair) for pair in self._db.run("SELECT old, new FROM replacements")]

    def all_inferred(self) -> list[Edge]:
        return [Edge(*row) for row in self._db.run(_INFERRED.format("1"))]

    def stated_at(self, numbers: Collection[int]) -> list[Edge]:
        """Those with at least one end among these entries."""
        sql = f"SELECT DISTINCT cause, effect FROM links WHERE cause IN {_IDS} OR effect IN {_IDS}"
        return [Edge(*pair) for pair in self._db.rows(sql, numbers, numbers)]

    def replacing_at(self, numbers: Collection[int]) -> list[Edge]:
        sql = f"SELECT old, new FROM replacements WHERE old IN {_IDS} OR new IN {_IDS}"
        return [Replacement(*pair) for pair in self._db.rows(sql, numbers, numbers)]

    def inferred_at(self, numbers: Collection[int]) -> list[Edge]:
        ends = {*numbers, *self._db.column(_FOLLOWERS, numbers)} - {None}
        sql = _INFERRED.format(f"touches.n {IN_LIST} AND (+later.n {IN_LIST} OR +earlier.n {IN_LIST})")
        return [Edge(*row) for row in self._db.rows(sql, ends, numbers, numbers)]

    def degree(self, entry_id: str) -> Counter[Direction]:
        """The numbers of an entry's stated causes and effects."""
        causes = self._db.value("SELECT count(DISTINCT cause) FROM links WHERE effect = ?", entry_id)
        effects = self._db.value("SELECT count(DISTINCT effect) FROM links WHERE cause = ?", entry_id)
        return Counter({"cause": causes, "effect": effects})
