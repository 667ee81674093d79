"""Totals and counts over a log."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.filters import clean_path, fold
from lean_log.model.marks import is_mark
from lean_log.model.schema import POSITION
from lean_log.model.state import STATES, State
from lean_log.model.times import stored_time

GROUPS = {"tag": "tags", "tech": "tech-stack", "model": "model", "agent": "created-by-agent", "file": "files"}
Ranking = list[tuple[str, int]]


class Stats(NamedTuple):
    """`counts` has entries by state, tag, tech, model, agent and file; `days` by UTC date."""

    total: int
    solved: int
    first: str
    last: str
    counts: dict[str, Ranking]
    days: dict[str, int]


class Tally:
    """Counts all but states, which are known only when the whole log has been read."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.total = 0
        self._first = self._last = ""
        self._days: Counter[str] = Counter()
        self._spellings: dict[str, Counter[str]] = {group: Counter() for group in GROUPS}
        remaining = iter(entries)
        # Column by column, in batches: several times faster than entry by entry.
        while batch := [entry.cells for entry in islice(remaining, 256)]:
            self.total += len(batch)
            columns = list(zip(*batch, strict=True))
            self._count_times(columns[POSITION["created-at"]])
            for group, column in GROUPS.items():
                self._spellings[group].update(values_in(group, columns[POSITION[column]]))

    def _count_times(self, cells: Iterable[str]) -> None:
        if times := list(filter(stored_time, cells)):
            self._first = min(self._first or times[0], *times)
            self._last = max(self._last, *times)
            self._days.update([time[:10] for time in times])

    def stats(self, states: Mapping[State, int]) -> Stats:
        counts = {group: ranking(group, spellings) for group, spellings in self._spellings.items()}
        counts["state"] = [(state, states[state]) for state in STATES if states.get(state)]
        days = dict(sorted(self._days.items()))
        return Stats(self.total, states.get("solved", 0), self._first, self._last, counts, days)


def values_in(group: str, cells: Iterable[str]) -> Iterable[str]:
    """The values of a group's cells. One that a cell repeats counts once."""
    if group in ("model", "agent"):
        return cells
    values: list[str] = []
    for cell in cells:
        if group == "file" and ("./" in cell or "\\" in cell or "/," in cell or cell.endswith("/")):
            cell = ",".join(clean_path(path.strip()) for path in cell.split(","))
        if "," in cell:
            values += {item.lower(): item for item in map(str.strip, cell.split(","))}.values()
        else:
            values.append(cell)
    return values


def ranking(group: str, spellings: Counter[str]) -> Ranking:
    """Most first. Spellings that differ only in case are joined under the commonest, and marks left out."""
    shown: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for spelling, count in spellings.most_common():
        if spelling and not (group == "tag" and is_mark(spelling)):
            totals[shown.setdefault(fold(spelling), spelling)] += count
    return sorted(totals.items(), key=lambda item: (-item[1], fold(item[0])))
