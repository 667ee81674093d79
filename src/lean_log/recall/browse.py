"""Paging through a log, and the links of a page, without reading the rest."""

import json
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from lean_log.index.entries import IN_LIST, Index
from lean_log.model.filters import Filter
from lean_log.model.times import format_time, parse_time
from lean_log.recall.graph import Edge, related
from lean_log.recall.search import search

Order = Literal["best", "newest", "oldest"]
# Counting every match of a word as it is being typed would read most of a large log.
MATCHES_COUNTED = 500


class Moment(NamedTuple):
    """An instant in the stored form, and the reader's date at it, for entries that have only a date."""

    instant: str
    day: str


def moment(text: str, *, end_of_day: bool = False) -> Moment:
    instant = format_time(parse_time(text, end_of_day=end_of_day))
    return Moment(instant, (text if re.match(r"\d{4}-\d\d-\d\d", text) else instant)[:10])


class Selection(NamedTuple):
    """An entry must pass every one of `filters`, so that each added filter narrows."""

    query: str = ""
    filters: Sequence[Filter] = ()
    since: Moment | None = None
    until: Moment | None = None
    only_open: bool = False


class Page(NamedTuple):
    """With `is_cut`, more than `matching` entries match."""

    numbers: list[int]
    matching: int
    is_cut: bool = False
    are_closest: bool = False


def _allowed(index: Index, selection: Selection) -> set[int] | None:
    """What the selection allows before its query. None is everything."""
    sets = [index.matching(where) for where in selection.filters if where]
    if selection.only_open:
        sets.append(set(index.open_problems()))
    if selection.since or selection.until:
        since, until = selection.since or Moment("0", "0"), selection.until or Moment("A", "A")
        sql = """SELECT n FROM entries WHERE
                 CASE length(time) WHEN 10 THEN time BETWEEN ? AND ? ELSE time BETWEEN ? AND ? END"""
        sets.append(set(index.column(sql, since.day, until.day, since.instant, until.instant)))
    return set.intersection(*sets) if sets else None


def selected(index: Index, selection: Selection) -> tuple[set[int] | None, bool]:
    """Every selected entry, or None for the whole log; and whether they are only the closest."""
    if not selection.query:
        return _allowed(index, selection), False
    hits = search(index, selection.query, _allowed(index, selection))
    return set(hits.numbers), hits.are_closest


def page(index: Index, selection: Selection, order: Order, offset: int, limit: int) -> Page:
    if selection.query and order == "best":
        most = max(MATCHES_COUNTED, offset + limit)
        found, are_closest = search(index, selection.query, _allowed(index, selection), most + 1)
        return Page(found[offset : offset + limit], min(len(found), most), len(found) > most, are_closest)
    chosen, are_closest = selected(index, selection)
    if chosen is None:
        return Page(index.by_time(limit, offset, newest_first=order != "oldest"), index.size)
    numbers = in_time_order(index, list(chosen), limit, offset, newest_first=order != "oldest")
    return Page(numbers, len(chosen), False, are_closest)


def in_time_order(
    index: Index, numbers: list[int], limit: int = -1, offset: int = 0, *, newest_first: bool = True
) -> list[int]:
    order = "DESC" if newest_first else "ASC"
    sql = f"SELECT n FROM entries WHERE n {IN_LIST} ORDER BY time {order}, n {order} LIMIT ? OFFSET ?"
    return index.column(sql, numbers, limit, offset)


def beside(index: Index, n: int, *, newer: bool) -> str | None:
    """The id of the next entry in time."""
    sign, order = (">", "ASC") if newer else ("<", "DESC")
    sql = f"""SELECT id FROM entries WHERE (time, n) {sign} (SELECT time, n FROM entries WHERE n = ?)
              ORDER BY time {order}, n {order} LIMIT 1"""
    return next(iter(index.column(sql, n)), None)


def solved_by(index: Index, entry_id: str) -> int | None:
    """The latest effect with a solution, which closes the entry: earlier ones may be failed attempts."""
    sql = """SELECT later.n FROM entries AS open
             JOIN links ON cause = open.id JOIN entries AS later ON later.id = effect
             WHERE open.id = ? AND later.is_solved AND later.time >= open.time
             ORDER BY later.time DESC LIMIT 1"""
    return next(iter(index.column(sql, entry_id)), None)


def edges_at(index: Index, numbers: Sequence[int], *, inferred: bool = True) -> list[Edge]:
    """Every edge with at least one end among these entries, stated ones first."""
    chosen = "(SELECT value FROM json_each(:numbers))"
    ids = f"(SELECT id FROM entries WHERE n IN {chosen})"
    parameters = {"numbers": json.dumps(list(numbers))}
    sql = f"SELECT cause, effect FROM links WHERE cause IN {ids} OR effect IN {ids}"
    stated = dict.fromkeys(index.db.execute(sql, parameters))
    edges = [Edge(*pair) for pair in stated]
    if inferred:
        sql = f"""SELECT earlier.id, later.id, min(path) FROM touches
                  JOIN entries AS earlier ON earlier.n = previous JOIN entries AS later ON later.n = touches.n
                  WHERE touches.n IN {chosen} OR previous IN {chosen} GROUP BY touches.n, previous"""
        rows = index.db.execute(sql, parameters)
        edges += [Edge(a, b, path) for a, b, path in rows if (a, b) not in stated and (b, a) not in stated]
    return edges


def numbers_of(index: Index, ids: Sequence[str]) -> dict[str, int]:
    """The index of each id that the log has."""
    return dict(index.db.execute(f"SELECT id, n FROM entries WHERE id {IN_LIST}", [json.dumps(list(ids))]))


def neighbourhood(index: Index, n: int, depth: int | None, limit: int, *, inferred: bool) -> Page:
    """An entry and the nearest of those `related` to it, newest first."""
    entry_id = index.entry(n).id
    steps = related(index, entry_id, depth=depth or 1, inferred=inferred)
    if depth is None:
        # A chain can be as long as the log, and only a page of it is shown.
        steps += related(index, entry_id, depth=limit, inferred=False)
    places = (step.node.position for step in sorted(steps, key=lambda step: step.depth))
    nearest = list(dict.fromkeys([n, *(place for place in places if place is not None)]))
    return Page(in_time_order(index, nearest[:limit]), min(len(nearest), limit), len(nearest) > limit)
