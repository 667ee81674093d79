"""Counts over a selection. They come from the index, because `stats` reads every row."""

import json
import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from lean_log.index.entries import IN_LIST, Index
from lean_log.model.entry import Entry
from lean_log.model.filters import fold
from lean_log.recall.browse import Moment, Selection, selected
from lean_log.render.page.shapes import Json, headline

TOP = 8


class _Chosen:
    def __init__(self, index: Index, selection: Selection) -> None:
        self.index = index
        self.numbers, self.are_closest = selected(index, selection)
        self._parameters = [] if self.numbers is None else [json.dumps(list(self.numbers))]

    def rows(self, columns: str, table: str, rest: str = "", *parameters: str) -> sqlite3.Cursor:
        condition = "1" if self.numbers is None else f"n {IN_LIST}"
        return self.index.db.execute(
            f"SELECT {columns} FROM {table} WHERE {condition} {rest}", [*self._parameters, *parameters]
        )

    def tags(self) -> Json:
        cells = self.rows("tags", "entries")
        counts = Counter(chain.from_iterable(set(cell.split(",")) for (cell,) in cells))
        return self._ranking(counts, "instr(tags, ',' || ? || ',')", lambda entry: entry.tags)

    def agents(self) -> Json:
        counts = Counter(agent for (agent,) in self.rows("agent", "entries"))
        return self._ranking(counts, "agent = ?", lambda entry: [entry.created_by_agent])

    def files(self) -> Json:
        counts: Counter[str] = Counter()
        last: dict[str, tuple[int, str]] = {}
        for path, count, n in self.rows("path, count(*), max(n)", "touches", "GROUP BY path"):
            key = fold(path)
            counts[key] += count
            last[key] = max((n, path), last.get(key, (n, path)))
        return _commonest(counts, lambda key: last[key][1])

    def _ranking(self, counts: Counter[str], holds: str, values: Callable[[Entry], Iterable[str]]) -> Json:
        """The index has only folded values, so each is spelled as in the last entry that `holds` it."""

        def spelled(key: str) -> str:
            (n,) = self.rows("n", "entries", f"AND {holds} ORDER BY n DESC LIMIT 1", key).fetchone()
            return next((value for value in values(self.index.entry(n)) if fold(value) == key), key)

        return _commonest(counts, spelled)


def _commonest(counts: Counter[str], spelled: Callable[[str], str]) -> Json:
    del counts[""]
    top = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:TOP]
    return {"distinct": len(counts), "top": [(spelled(key), count) for key, count in top]}


def overview(index: Index, selection: Selection) -> Json:
    chosen = _Chosen(index, selection)
    unsolved = [n for n in index.open_problems() if chosen.numbers is None or n in chosen.numbers]
    first, last, dated = chosen.rows("min(time), max(time), count(*)", "entries", "AND time > ''").fetchone()
    matching = index.size if chosen.numbers is None else len(chosen.numbers)
    return {
        "matching": matching,
        "areClosest": chosen.are_closest,
        "first": first,
        "last": last,
        "undated": matching - dated,
        "open": len(unsolved),
        "openEntries": [headline(index, entry) for entry in index.entries(unsolved[:TOP])],
        "tag": chosen.tags(),
        "agent": chosen.agents(),
        "file": chosen.files(),
    }


def activity(index: Index, selection: Selection, starts: Sequence[Moment]) -> list[int]:
    """Entries before the first start, then from each to the next. The browser knows the reader's days."""
    instants, days = [start.instant for start in starts], [start.day for start in starts]
    times = _Chosen(index, selection).rows("time", "entries", "AND time > ''")
    counts = Counter(bisect_right(days if len(time) == 10 else instants, time) for (time,) in times)
    return [counts[place] for place in range(len(starts) + 1)]
