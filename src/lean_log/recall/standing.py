"""What stands beside an entry: its successors, its fix, and the attempts that failed."""

from collections.abc import Iterable

from lean_log.index.entries import Index
from lean_log.model.entry import Entry, time_key
from lean_log.model.graph import Direction


def current(index: Index, entry: Entry) -> list[Entry]:
    """The entry itself, or those that stand in its place."""
    return _with_ids(index, entry.standing.successors) or [entry]


def solver(index: Index, entry: Entry) -> Entry | None:
    """The later entry that solves this one."""
    return index.with_id(entry.standing.solved_by) if entry.standing.solved_by else None


def linked(index: Index, entry: Entry, toward: Direction) -> list[Entry]:
    """Its stated causes or effects, latest first."""
    ids = [getattr(edge, toward) for edge in index.links.stated(entry.id, toward)]
    return sorted(_with_ids(index, ids), key=time_key, reverse=True)


def dead_ends(index: Index, problem: Entry) -> list[Entry]:
    """What was tried for it in vain, latest first."""
    return sorted(_with_ids(index, index.links.dead_ends_of(problem.id)), key=time_key, reverse=True)


def _with_ids(index: Index, ids: Iterable[str]) -> list[Entry]:
    return [entry for entry in map(index.with_id, ids) if entry]
