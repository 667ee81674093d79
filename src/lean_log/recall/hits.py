"""Collecting hits so that what holds comes first, and nothing is shown without what became of it."""

from lean_log.index.entries import Index
from lean_log.model.entry import Entry
from lean_log.model.hits import Context, Hit
from lean_log.recall.standing import current, dead_ends, linked, solver

_DEAD_ENDS_EACH = 3


class HitList:
    """An entry keeps the first place and the first reason that it gets."""

    def __init__(self, index: Index, limit: int) -> None:
        self._index = index
        self._limit = limit
        self._hits: dict[str, Hit] = {}

    def context(self) -> Context:
        return Context(list(self._hits.values())[: self._limit], self._index.size)

    def add(self, entry: Entry, reason: str) -> None:
        if len(self._hits) >= self._limit or entry.id in self._hits:
            return
        if entry.state == "replaced":
            self._add_replaced(entry)
        elif entry.state == "dead-end":
            self._add_dead_end(entry, reason)
        elif entry.state != "dropped":
            self._add_problem(entry, reason)

    def add_solver_of(self, entry: Entry) -> None:
        if fix := solver(self._index, entry):
            self.add(fix, f"solves {self.short_id(entry)}")

    def short_id(self, entry: Entry) -> str:
        return self._index.short_id(entry.id)

    def _add_replaced(self, old: Entry) -> None:
        successors = current(self._index, old)
        for successor in successors:
            reason = f"replaces {self.short_id(old)}"
            self.add(successor, reason)
            if successor.id in self._hits and self._hits[successor.id].reason in ("match", "latest"):
                self._hits[successor.id] = Hit(successor, self.short_id(successor), reason)
        self._put(old, "replaced by " + " ".join(map(self.short_id, successors)))

    def _add_dead_end(self, attempt: Entry, reason: str) -> None:
        problems = linked(self._index, attempt, "cause")[:1]
        if not problems:
            self._put(attempt, reason)
            return
        self._put(attempt, f"dead end for {self.short_id(problems[0])}")
        self.add(problems[0], f"cause of {self.short_id(attempt)}")
        self.add_solver_of(problems[0])

    def _add_problem(self, entry: Entry, reason: str) -> None:
        fix = solver(self._index, entry)
        # Without this, a problem that a later entry solved would read as work left to do.
        if fix and reason != f"cause of {self.short_id(fix)}":
            reason = f"solved by {self.short_id(fix)}"
        self._put(entry, reason)
        if entry.state == "open":
            for attempt in dead_ends(self._index, entry)[:_DEAD_ENDS_EACH]:
                self._put(attempt, f"dead end for {self.short_id(entry)}")

    def _put(self, entry: Entry, reason: str) -> None:
        self._hits.setdefault(entry.id, Hit(entry, self.short_id(entry), reason))
