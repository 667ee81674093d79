"""Totals and counts over a log."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.filters import fold
from lean_log.model.schema import LIST_COLUMNS, POSITION
from lean_log.model.times import stored_time

GROUPS = {"tag": "tags", "tech": "tech-stack", "model": "model", "agent": "created-by-agent", "file": "files"}


class Stats(NamedTuple):
    """`counts` has entries by tag, tech, model, agent and file, most first; `days` by UTC date."""

    total: int
    solved: int
    first: str
    last: str
    counts: dict[str, list[tuple[str, int]]]
    days: dict[str, int]


def summarise(entries: Iterable[Entry]) -> Stats:
    total = solved = 0
    first = last = ""
    days: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = {group: Counter() for group in GROUPS}
    remaining = iter(entries)
    # Column by column, in batches: several times faster than entry by entry.
    while batch := [entry.cells for entry in islice(remaining, 256)]:
        columns = list(zip(*batch, strict=True))
        total += len(batch)
        solved += len(batch) - columns[POSITION["solution"]].count("")
        if times := list(filter(stored_time, columns[POSITION["created-at"]])):
            first, last = min(first or times[0], *times), max(last, *times)
            days.update([time[:10] for time in times])
        for group, column in GROUPS.items():
            cells = columns[POSITION[column]]
            spellings[group].update(_distinct_items(cells) if column in LIST_COLUMNS else cells)
    counts = {group: _without_case(counter) for group, counter in spellings.items()}
    return Stats(total, solved, first, last, counts, dict(sorted(days.items())))


def _distinct_items(cells: Iterable[str]) -> list[str]:
    """The items of all cells. One that a cell repeats counts once."""
    items: list[str] = []
    for cell in cells:
        if "," in cell:
            items += {item.lower(): item for item in map(str.strip, cell.split(","))}.values()
        else:
            items.append(cell)
    return items


def _without_case(spellings: Counter[str]) -> list[tuple[str, int]]:
    """Joins spellings that differ only in case under the commonest one."""
    shown: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for spelling, count in spellings.most_common():
        if spelling:
            totals[shown.setdefault(fold(spelling), spelling)] += count
    return sorted(totals.items(), key=lambda item: (-item[1], fold(item[0])))
