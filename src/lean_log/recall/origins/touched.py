"""The entries that touched a file or folder, under any name that it has had."""

import sys
from bisect import bisect_left
from collections.abc import Iterable

from lean_log.index.diffs import DiffIndex
from lean_log.index.entries import Index

# A former name, and the number of the last entry that can mean our file by it.
FormerName = tuple[str, int]
ALWAYS = sys.maxsize


def is_within(path: str, folder: str) -> bool:
    """The root is ""."""
    return not folder or f"{path}/".startswith(f"{folder}/")


class ListedPaths:
    """The paths in the `files` column, read once for a caller that asks about thousands."""

    def __init__(self, index: Index) -> None:
        self._sorted = sorted(index.paths())
        # Agents also write absolute paths.
        self._absolute = [path for path in self._sorted if path.startswith("/")]

    def meaning(self, name: str) -> list[str]:
        start, stop = bisect_left(self._sorted, name), bisect_left(self._sorted, name + chr(sys.maxunicode))
        within = [path for path in self._sorted[start:stop] if is_within(path, name)]
        return within + [path for path in self._absolute if path.endswith(f"/{name}")]


def entries_touching(
    index: Index,
    diffs: DiffIndex,
    path: str,
    former: Iterable[FormerName] = (),
    listed: ListedPaths | None = None,
) -> list[int]:
    """The numbers of those whose diff or `files` has the path, last first. Starts no git."""
    found: set[int] = set()
    listed = listed or ListedPaths(index)
    for name, until in _names(index, diffs, path, former).items():
        numbers = [*index.numbers_of(diffs.touching(name)).values(), *index.touching(listed.meaning(name))]
        found.update(number for number in numbers if number <= until)
    return sorted(found, reverse=True)


def _names(index: Index, diffs: DiffIndex, path: str, former: Iterable[FormerName]) -> dict[str, int]:
    """A rename in a diff is placed exactly, so it overrules one that is known only by its time."""
    names = {**dict(former), path: ALWAYS}
    waiting, exact = list(names), {path}
    while waiting:
        name = waiting.pop()
        for entry_id, old in diffs.renames_to(name):
            number = index.number(entry_id)
            if number is not None and number <= names[name] and not (old in exact or is_within(old, path)):
                names[old] = number
                exact.add(old)
                waiting.append(old)
    return names
