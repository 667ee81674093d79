"""Counts over a selection. They come from the index, because `stats` reads every row."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence

from lean_log.index.entries import Index
from lean_log.model.browsing import Commonest, Overview, Selection
from lean_log.model.filters import fold
from lean_log.model.times import Moment
from lean_log.recall.selection import selected

TOP = 8


def overview(index: Index, selection: Selection) -> Overview:
    chosen, matches = selected(index, selection)
    still_open = [number for number in index.in_state("open") if chosen is None or number in chosen]
    commonest = {"tag": _tags(index, chosen), "agent": _agents(index, chosen), "file": _files(index, chosen)}
    times = index.counts.times(chosen)
    return Overview(matches, times, len(still_open), list(index.entries(still_open[:TOP])), commonest)


def activity(index: Index, selection: Selection, starts: Sequence[Moment]) -> list[int]:
    """Entries before the first start, then from each to the next. The browser knows the reader's days."""
    instants, days = [start.instant for start in starts], [start.day for start in starts]
    times = index.counts.times(selected(index, selection)[0])
    counts = Counter(bisect_right(days if len(time) == 10 else instants, time) for time in times)
    return [counts[place] for place in range(len(starts) + 1)]


def _tags(index: Index, chosen: set[int] | None) -> Commonest:
    def spelled(folded: str) -> str:
        tags = index.entry(index.counts.last_with_tag(folded, chosen)).tags
        return next((tag for tag in tags if fold(tag) == folded), folded)

    return _commonest(index.counts.tags(chosen), spelled)


def _agents(index: Index, chosen: set[int] | None) -> Commonest:
    def spelled(folded: str) -> str:
        return index.entry(index.counts.last_by_agent(folded, chosen)).created_by_agent

    return _commonest(index.counts.agents(chosen), spelled)


def _files(index: Index, chosen: set[int] | None) -> Commonest:
    counts: Counter[str] = Counter()
    spellings = {}
    for path, count, _ in sorted(index.counts.files(chosen), key=lambda row: row[2]):
        counts[fold(path)] += count
        spellings[fold(path)] = path
    return _commonest(counts, spellings.__getitem__)


def _commonest(counts: Counter[str], spelled: Callable[[str], str]) -> Commonest:
    del counts[""]
    top = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:TOP]
    return Commonest(len(counts), [(spelled(key), count) for key, count in top])
