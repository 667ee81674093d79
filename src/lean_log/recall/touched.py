"""The entries that touched a file or folder, under any name that it has had."""

import sys
from collections.abc import Iterable

from lean_log.index.diffs import DiffIndex
from lean_log.index.entries import Index

# A former name, and the number of the last entry that can mean our file by it.
FormerName = tuple[str, int]
ALWAYS = sys.maxsize


def is_within(path: str, folder: str) -> bool:
    """The root is ""."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def entries_touching(
    index: Index, diffs: DiffIndex, path: str, former: Iterable[FormerName] = ()
) -> list[int]:
    """The numbers of those whose diff or `files` has the path, last first. Starts no git."""
    found: set[int] = set()
    listed = index.paths()
    for name, until in _names(index, diffs, path, former).items():
        # Agents also write absolute paths.
        spellings = [p for p in listed if is_within(p, name) or (p[:1] == "/" and p.endswith(f"/{name}"))]
        numbers = [*index.numbers_of(diffs.touching(name)).values(), *index.touching(spellings)]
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
