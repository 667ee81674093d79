"""Which entries belong to a range of commits."""

import io
import os
from collections.abc import Sequence
from pathlib import Path

from lean_log.index.entries import Index
from lean_log.index.source import MemorySource, Source
from lean_log.model.entry import Entry
from lean_log.model.filters import Filter
from lean_log.model.marks import branch_tag
from lean_log.model.patch import FilePatch, split_patch
from lean_log.store.diffs import DiffFolder
from lean_log.store.snapshot import Snapshot
from lean_log.vcs.ranges import Range

# Entries that touched the changed files, whose diffs are compared with the range's.
_MOST_DIFFS = 2000
_SHORTEST_TELLING_LINE = 6


def entries_of(source: Source, commits: Range, changed_files: Sequence[str]) -> tuple[Source, set[str]]:
    """The log as it stands at the range's end, and the ids of its entries that belong to the range."""
    path = _path_in_git(source)
    at_end = commits.file_at(commits.end, path) if path else None
    if at_end is None or not path:
        return source, source.ask(lambda index: _by_their_work(index, source, commits, changed_files))
    if not commits.is_checked_out:
        source = MemorySource(source.path.name, at_end, source.note)
    # The start may have the same rows by a squash merge.
    earlier = {commits.file_at(commit, path) or b"" for commit in {commits.fork, commits.start}}
    known = {hash(entry) for data in earlier for entry in _entries_in(source.path, data)}
    return source, source.ask(lambda index: {e.id for e in index.log.entries() if hash(e) not in known})


def _path_in_git(source: Source) -> str:
    """Empty if it lies outside the repository."""
    real = Path(os.path.realpath(source.path))
    if source.repository and real.is_relative_to(source.repository):
        return real.relative_to(source.repository).as_posix()
    return ""


def _entries_in(path: Path, data: bytes) -> list[Entry]:
    return list(Snapshot(path, file=io.BytesIO(data)).entries())


def _by_their_work(index: Index, source: Source, commits: Range, changed_files: Sequence[str]) -> set[str]:
    """For a log that git does not track: entries written on these commits, or whose lines they add."""
    ids = {entry.id for entry in _written_on(index, commits)}
    patch = split_patch(commits.patch())
    new_lines = _lines(patch, "+") - _lines(patch, "-")
    diffs = DiffFolder(source.path)
    for entry in index.entries(index.touching(changed_files, _MOST_DIFFS)):
        own = _lines(split_patch(diffs.read(entry.id) or b""), "+")
        if own and len(own & new_lines) >= len(own) / 2:
            ids.add(entry.id)
    return ids


def _written_on(index: Index, commits: Range) -> list[Entry]:
    inside, starts = commits.commits()
    entries = list(index.entries(index.with_commits(inside)))
    branched_at = commits.branched_at()
    for entry in index.entries(index.with_commits(starts)):
        # Written before the first commit of a branch, or after the last one of the work before it.
        if commits.branch and entry.created_at and entry.created_at.timestamp() >= branched_at:
            entries.append(entry)
    if not commits.branch:
        return entries
    # A shared log says where each entry was written, and that outlives a rebase.
    marked = index.entries(index.matching(Filter(tags=branch_tag(commits.branch))))
    return [*(entry for entry in entries if not entry.marks.branch), *marked]


def _lines(files: Sequence[FilePatch], mark: str) -> set[bytes]:
    bare = (b"".join(line.split()) for file in files for line in file.marked(mark))
    return {line for line in bare if len(line) >= _SHORTEST_TELLING_LINE}
