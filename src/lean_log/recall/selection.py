"""The entries that the viewer's query and filters select."""

from lean_log.index.entries import Index
from lean_log.model.browsing import Matches, Selection
from lean_log.model.times import Moment
from lean_log.recall.search import search

_BEFORE_ALL, _AFTER_ALL = Moment("0", "0"), Moment("A", "A")


def allowed(index: Index, selection: Selection) -> set[int] | None:
    """What the selection allows before its query. None is everything."""
    sets = [index.matching(where) for where in selection.filters if where]
    if selection.since or selection.until:
        sets.append(index.between(selection.since or _BEFORE_ALL, selection.until or _AFTER_ALL))
    return set.intersection(*sets) if sets else None


def selected(index: Index, selection: Selection) -> tuple[set[int] | None, Matches]:
    """Every selected entry, or None for the whole log."""
    chosen, are_closest = allowed(index, selection), False
    if selection.query:
        found, are_closest = search(index, selection.query, chosen)
        chosen = set(found)
    return chosen, Matches(index.size if chosen is None else len(chosen), are_closest=are_closest)
