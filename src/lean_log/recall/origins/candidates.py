"""The few diffs worth opening to learn who wrote some lines, however many touched the file."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from functools import cache

from lean_log.index.diffs import DiffIndex
from lean_log.index.entries import NO_LIMIT, Index
from lean_log.model.entry import Entry
from lean_log.recall.origins.passages import Passage

_DIFFS_A_LOOKUP = 8
_TOO_MANY = 500


class Candidates:
    def __init__(self, index: Index, diffs: DiffIndex, file: Passage) -> None:
        self._index = index
        self._diffs = diffs
        self._file = file
        self._worded = [place for place, line in enumerate(file.bare) if any(map(str.isalnum, line))]
        self._latest_of_file = cache(lambda path: self._latest_ids(diffs.touching(path)))

    def of(self, path: str, places: set[int]) -> list[Entry]:
        """Those that changed these lines or the ones near them, or show both neighbours. Latest first."""
        most = max(_DIFFS_A_LOOKUP, len(places))
        if len(every_diff := self._diffs.touching(path, most + 1)) <= most:
            return latest_first(self._index, every_diff)
        found: set[str] = set()
        near = places.union(*(self._neighbours(place, 2) for place in places))
        for place in near.intersection(self._worded):
            found.update(self._changing(path, place))
        for neighbours in filter(None, set(map(self._neighbours, places))):
            found.update(self._few(path, self._diffs.showing(path, self._texts(neighbours), _TOO_MANY)))
        return latest_first(self._index, found)

    def _changing(self, path: str, place: int) -> list[str]:
        """A line that many diffs changed is told apart by its neighbours."""
        line = self._file.lines[place]
        found = self._diffs.changing(path, line, limit=_DIFFS_A_LOOKUP + 1)
        if len(found) <= _DIFFS_A_LOOKUP:
            return found
        neighbours = self._texts(self._neighbours(place))
        return self._few(path, self._diffs.changing(path, line, neighbours, _TOO_MANY))

    def _neighbours(self, place: int, count: int = 1) -> tuple[int, ...]:
        """The nearest lines with a word on each side."""
        above, below = bisect_left(self._worded, place), bisect_right(self._worded, place)
        return (*self._worded[max(0, above - count) : above], *self._worded[below : below + count])

    def _texts(self, places: Iterable[int]) -> list[str]:
        return [self._file.lines[place] for place in places]

    def _few(self, path: str, ids: list[str]) -> list[str]:
        """The latest. A lookup that finds too many says no more than the file's name does."""
        if len(ids) == _TOO_MANY:
            return self._latest_of_file(path)
        return ids if len(ids) <= _DIFFS_A_LOOKUP else self._latest_ids(ids)

    def _latest_ids(self, ids: list[str]) -> list[str]:
        return [entry.id for entry in latest_first(self._index, ids, _DIFFS_A_LOOKUP)]


def latest_first(index: Index, ids: Collection[str], limit: int = NO_LIMIT) -> list[Entry]:
    """By time, because a rebase or a merge reorders the rows."""
    return list(index.entries(index.by_time(index.numbers_of(ids).values(), limit)))
