"""The writer of each line of a file: an entry where one wrote it, else a commit."""

from collections.abc import Collection, Mapping
from functools import cache
from itertools import groupby

from lean_log.index.diffs import DiffIndex, with_diffs
from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.model.errors import GitError, InputError, storage_errors
from lean_log.model.origins import Lines
from lean_log.recall.origins.file_commits import commits_by_sha
from lean_log.recall.origins.lines import split_lines, traced
from lean_log.recall.origins.targets import Target, no_such_file
from lean_log.vcs.blame import Blamed, blame, is_later

_LARGEST_FILE = 16 * 2**20


def lines_by_writer(
    source: Source, index: Index, target: Target, first: int, last: int | None, *, commits: bool
) -> list[Lines]:
    """Every line from `first` to `last`, or to the end of the file if that comes sooner."""
    text = _text_of(source, target)
    lines = _lines_asked(target, len(split_lines(text)), first, last)
    blamed: dict[int, Blamed] = {}

    def find_writers(diffs: DiffIndex) -> dict[int, Entry]:
        tracer = traced(index, diffs, target.name, text, lines)
        blamed.update(_blame(source, target, set(lines) - tracer.writers.keys()))
        # git knows of moves and renames that no diff shows.
        for path in sorted({origin.path for origin in blamed.values()}):
            tracer.trace(path, [line for line, origin in blamed.items() if origin.path == path])
        return _movers(source, tracer.movers, blamed) | tracer.writers

    writers = with_diffs(source, find_writers)
    if commits and source.repository:
        rest = {line: origin.sha for line, origin in blamed.items() if origin.sha and line not in writers}
        found = commits_by_sha(source.repository, sorted(set(rest.values())), source.note)
        writers = writers | {line: found[sha] for line, sha in rest.items()}
    runs = (list(run) for _, run in groupby(lines, writers.get))
    return [Lines(run[0], run[-1], writers.get(run[0])) for run in runs]


def _text_of(source: Source, target: Target) -> str:
    if not target.file.exists():
        raise no_such_file(source, target)
    with storage_errors("read", target.file):
        if target.file.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{target.name} is over the limit of 16 MB", "ask about the file, with no line")
        return target.file.read_bytes().decode(errors="replace")


def _lines_asked(target: Target, count: int, first: int, last: int | None) -> range:
    if last is None and first == 1:
        return range(1, count + 1)
    if not 1 <= first <= count:
        raise InputError(f"{target.name} has {count} lines", f"give a line from 1 to {count}")
    if last is not None and last < first:
        raise InputError(f"the range {first}-{last} runs backwards", f"write {last}-{first}")
    return range(first, min(count, last or count) + 1)


def _blame(source: Source, target: Target, lines: Collection[int]) -> dict[int, Blamed]:
    if not (lines and source.repository and source.wait):
        return {}
    try:
        return blame(source.repository, target.name, lines)
    except GitError as error:
        source.note(f"no commit can be named, and nothing is fetched: {error.cause}")
        return {}


def _movers(source: Source, movers: Mapping[int, Entry], blamed: Mapping[int, Blamed]) -> dict[int, Entry]:
    """Where git does not see a move, its commit is the mover's own, and the entry says more."""

    @cache
    def is_own(sha: str, entry: Entry) -> bool:
        return not sha or is_later(source.repository or source.cwd, sha, entry.last_commit_short_sha)

    return {line: movers[line] for line in movers.keys() & blamed if is_own(blamed[line].sha, movers[line])}
