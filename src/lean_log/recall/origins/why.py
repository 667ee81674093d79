"""The entries behind a file or its lines, and the commits where there are none."""

import os
from collections import defaultdict
from collections.abc import Sequence

from lean_log.index.diffs import with_diffs
from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.model.filters import Filter
from lean_log.model.origins import Explanation, Lines, Origin, place_named
from lean_log.recall.origins.blame import lines_by_writer
from lean_log.recall.origins.file_commits import commits_touching
from lean_log.recall.origins.gone import find_gone
from lean_log.recall.origins.targets import Target, no_such_file, target_named
from lean_log.recall.origins.touched import ALWAYS, FormerName, entries_touching, is_within
from lean_log.vcs.history import renames

StrPath = str | os.PathLike[str]
# Entries past the limit that are checked too, so that they can take the place of one that is gone.
_SPARE_ENTRIES = 10


def why(source: Source, path: StrPath, first: int | None, last: int | None) -> Sequence[Entry]:
    if first is not None:
        runs = blame(source, path, first, first if last is None else last, commits=False)
        return list(dict.fromkeys(run.writer for run in runs if run.writer))
    target = target_named(source, path)
    return source.ask(lambda index: index.detached(behind_file(source, index, target)))


def blame(source: Source, path: StrPath, first: int, last: int | None, *, commits: bool) -> list[Lines]:
    target = target_named(source, path)
    return source.ask(lambda index: lines_by_writer(source, index, target, first, last, commits=commits))


def explain(source: Source, typed: str, limit: int | None, *, commits: bool) -> Explanation:
    place = place_named(typed)
    if place.first is None:
        target = target_named(source, place.path)
        origins, total = source.ask(lambda index: _origins_of_file(source, index, target, limit))
        if not total and commits and source.repository:
            origins = [
                Origin(commit) for commit in commits_touching(source.repository, target.name, source.note)
            ]
        if not (total or origins or target.file.exists()):
            raise no_such_file(source, target)
        return Explanation(place, origins[:limit], total or len(origins))
    runs_of: defaultdict[Entry, list[Lines]] = defaultdict(list)
    for run in blame(source, place.path, place.first, place.last, commits=commits):
        if run.writer:
            runs_of[run.writer].append(run)
    origins = [Origin(writer, runs if place.last != place.first else ()) for writer, runs in runs_of.items()]
    return Explanation(place, origins[:limit], len(origins))


def _origins_of_file(
    source: Source, index: Index, target: Target, limit: int | None
) -> tuple[list[Origin], int]:
    """Those that are gone come last. Also gives how many entries there are in all."""
    numbers = behind_file(source, index, target)
    entries = list(index.entries(numbers if limit is None else numbers[: limit + _SPARE_ENTRIES]))
    gone = find_gone(source, index, entries)
    entries.sort(key=lambda entry: entry.id in gone and not gone[entry.id].is_unmerged)
    return [Origin(entry, gone=gone.get(entry.id)) for entry in entries], len(numbers)


def behind_file(source: Source, index: Index, target: Target) -> list[int]:
    """The numbers of the entries that touched a file or folder, last first."""
    if not index.size:
        return []
    former = _former_names(source, index, target.name)
    numbers = with_diffs(source, lambda diffs: entries_touching(index, diffs, target.name, former))
    if numbers or target.file.exists():
        return numbers
    return sorted(index.matching(Filter(files=[target.name])), reverse=True)


def _former_names(source: Source, index: Index, path: str) -> list[FormerName]:
    """From git's history. Where an old name has gone to a new file, it is ours only up to the rename."""
    if not (source.repository and path and source.wait):
        return []
    former: dict[str, int] = {}
    for old, new, time in renames(source.repository, path):
        if (is_within(new, path) or new in former) and not is_within(old, path):
            is_reused = time is not None and (source.repository / old).exists()
            former.setdefault(old, index.last_before(time) if time and is_reused else ALWAYS)
    return list(former.items())
