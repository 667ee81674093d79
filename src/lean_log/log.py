"""The `Log` object: the one door to the library for the CLI, the MCP server and the viewer.

Methods import what they need when called, so that each command loads only its own code.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lean_log.model.entry import Entry
from lean_log.model.errors import GitError, InputError
from lean_log.model.problems import Problem, ignore, no_progress
from lean_log.store.places import find_log, log_of_main_work_tree, repository_root
from lean_log.store.snapshot import Snapshot

if TYPE_CHECKING:
    from lean_log.index.entries import Index
    from lean_log.model.filters import Filter
    from lean_log.model.stats import Stats
    from lean_log.recall.context import Context
    from lean_log.recall.graph import Graph, Walk
    from lean_log.record.entries import Draft
    from lean_log.record.fields import FieldValue
    from lean_log.record.sync import Synced
    from lean_log.store.check import Repair
    from lean_log.store.merge import Changes

Answer = TypeVar("Answer")
StrPath = str | os.PathLike[str]
_PROBLEMS_NAMED = 5
_QUICK_TO_SCAN_BYTES = 2**20


def open_log(
    path: StrPath | None = None,
    *,
    cwd: StrPath | None = None,
    on_note: Callable[[str], None] = ignore,
    on_progress: Callable[[int, int], None] = no_progress,
) -> Log:
    """The log that `l-log` would use in `cwd`.

    `on_note` hears what the CLI prints on stderr, and `on_progress` the bytes indexed and the log's size.
    """
    folder = Path(os.path.realpath(cwd or Path.cwd()))
    found = find_log(path, folder)
    if twin := log_of_main_work_tree(found, folder):
        on_note(f"this worktree has no log yet; to share the main one, set LLM_LOG_PATH={twin}")
    return Log(found, folder, on_note, on_progress)


class Log:
    """Holds no file and no rows, so every call sees the log as it is now. Get one from `open_log`."""

    def __init__(
        self, path: Path, cwd: Path, on_note: Callable[[str], None], on_progress: Callable[[int, int], None]
    ) -> None:
        self.path = path
        self.repository = repository_root(cwd) or repository_root(path.parent)
        self._cwd = cwd
        self._note = on_note
        self._progress = on_progress

    def __iter__(self) -> Iterator[Entry]:
        with self._read() as log:
            yield from log.entries()

    def filter(self, where: Filter | None = None, *, limit: int | None = None) -> Iterator[Entry]:
        """The matching entries in file order; with `limit`, the last so many."""
        with self._read() as log:
            latest = log.latest(limit) if limit and not where else None
            matching = filter(where.matches, log.entries()) if where else log.entries()
            yield from latest or (matching if limit is None else deque(matching, limit))

    def get(self, entry: str | int) -> Entry:
        """The entry with this 0-based index, id or unique id prefix, or `"last"`."""
        with self._read() as log:
            if log.size < _QUICK_TO_SCAN_BYTES or entry in ("last", "0", 0):
                return log.get(entry)
            from lean_log.index.cache import with_existing_index

            return with_existing_index(
                log, lambda index: index.get(entry), self._progress, otherwise=lambda: log.get(entry)
            )

    def diff(self, entry: Entry) -> bytes | None:
        """The patch recorded with `entry`, if any."""
        from lean_log.store.diffs import DiffFolder

        return DiffFolder(self.path).read(entry.id)

    def stats(self, where: Filter | None = None) -> Stats:
        from lean_log.model.stats import summarise

        return summarise(self.filter(where))

    def search(self, query: str, where: Filter | None = None, *, limit: int | None = None) -> Sequence[Entry]:
        """Best first. If no entry holds the query, the closest ones, with a note."""
        from lean_log.recall.search import search

        def ask(index: Index) -> Sequence[Entry]:
            hits = search(index, query, index.matching(where) if where else None, limit)
            if hits.are_closest:
                self._note("no entry holds every word; these are the closest")
            return index.detached(hits.numbers)

        return ask_index(self, ask)

    def context(self, question: str = "", *, limit: int = 20) -> Context:
        """What to know before a task, most important first."""
        from lean_log.recall.context import for_now, for_question
        from lean_log.vcs.history import modified_files

        if question.strip():
            return ask_index(self, lambda index: for_question(index, question, limit))
        modified = modified_files(self.repository) if self.repository and self.path.exists() else []
        return ask_index(self, lambda index: for_now(index, modified, limit))

    def why(self, path: StrPath, line: int | None = None) -> Sequence[Entry]:
        """The entries that touched a file or folder, last first; with `line`, the one that wrote it."""
        from lean_log.recall.why import why

        return ask_index(
            self, lambda index: index.detached(why(index, self.repository, self._cwd, path, line))
        )

    def graph(self, *, inferred: bool = True) -> Graph:
        """Every entry and link."""
        from lean_log.recall.graph import whole

        return ask_index(self, lambda index: whole(index, inferred=inferred))

    def related(
        self,
        entry: str | int,
        *,
        causes: bool = True,
        effects: bool = True,
        depth: int | None = None,
        inferred: bool = True,
    ) -> Walk:
        """An entry's causes and effects. Without `depth`, inferred links go one step."""
        from lean_log.recall.graph import BOTH, related, walk_of

        relations = tuple(
            relation for relation, wanted in zip(BOTH, (causes, effects), strict=True) if wanted
        )

        def ask(index: Index) -> Walk:
            start = index.get(entry).id
            return walk_of(index, start, related(index, start, relations, depth, inferred=inferred))

        return ask_index(self, ask)

    def path_between(self, start: str | int, goal: str | int, *, inferred: bool = True) -> Walk | None:
        """The shortest chain of links between two entries, if there is one."""
        from lean_log.recall.graph import shortest_path, walk_of

        def ask(index: Index) -> Walk | None:
            first = index.get(start).id
            steps = shortest_path(index, first, index.get(goal).id, inferred=inferred)
            return None if steps is None else walk_of(index, first, steps)

        return ask_index(self, ask)

    def add(
        self,
        name: str,
        problem: str,
        *,
        diff: bool = True,
        diff_base: str | None = None,
        redact: bool = True,
        **fields: FieldValue,
    ) -> Entry:
        """Append an entry with its commit and diff. Fields are named like `Entry`'s attributes."""
        from lean_log.record.entries import draft

        new = draft({"name": name, "problem": problem, **fields}, may_import=False)
        return self._add([new], diff, diff_base, redact)[0]

    def add_all(
        self,
        records: Iterable[Mapping[str, object]],
        *,
        diff: bool = True,
        diff_base: str | None = None,
        redact: bool = True,
    ) -> list[Entry]:
        """Append all records or none. One with its own id and time is imported as it is."""
        from lean_log.record.entries import draft

        drafts = []
        for number, record in enumerate(records, 1):
            try:
                drafts.append(draft(record, may_import=True))
            except InputError as error:
                raise InputError(f"record {number}: {error.cause}", error.remedy) from None
        return self._add(drafts, diff, diff_base, redact) if drafts else []

    def update(self, entry: str | int, *, redact: bool = True, **fields: FieldValue) -> Entry:
        """Change the fields given and set `updated-at`. An empty string clears a field."""
        from lean_log.record.entries import update_entry

        with self._edit(must_exist=True) as log:
            return update_entry(log, entry, fields, self._note, mask=redact)

    def remove(self, entry: str | int) -> Entry:
        """Remove an entry and its diff."""
        from lean_log.record.sync_base import SyncMemory
        from lean_log.store.diffs import DiffFolder
        from lean_log.store.writer import rewrite
        from lean_log.vcs.git import Git

        with self._edit(must_exist=True) as log:
            removed = log.get_to_change(entry)
            if self.repository:
                with suppress(GitError, OSError):
                    SyncMemory(Git(self.repository), self.path).note_removal(removed.id)
            rewrite(log, {removed.id: None})
            DiffFolder(self.path).remove(removed.id)
        return removed

    def create(self) -> bool:
        """Write the header if the log does not exist. Returns whether it did that."""
        from lean_log.store.writer import write_standard

        with self._edit() as log:
            is_new = not self.path.exists()
            if is_new:
                write_standard(log, [])
        return is_new

    def check(self) -> list[Problem]:
        from lean_log.store.check import check

        return check(self.path)

    def fix(self, encoding: str | None = None) -> Repair:
        """Rewrite the log in the standard format, after a backup."""
        from lean_log.store.check import fix

        return fix(self.path, encoding)

    def merge(self, *others: StrPath) -> Changes:
        """Fold other logs and their diffs into this one, by id."""
        from lean_log.store.merge import merge_logs

        return merge_logs(self.path, [Path(other) for other in others], self._reporter())

    def sync(self, remote: str | None = None) -> Synced:
        """Exchange entries and diffs with a git remote."""
        from lean_log.record.sync import Sync

        if self.repository is None:
            raise GitError("sync needs a git repository", "run it inside one")
        return Sync(self.repository, self.path, remote, self._note).run()

    def _add(self, drafts: list[Draft], diff: bool, diff_base: str | None, redact: bool) -> list[Entry]:
        from lean_log.record.entries import AddOptions, add_entries

        with self._edit() as log:
            return add_entries(log, drafts, AddOptions(self.repository, diff, diff_base, redact), self._note)

    def _read(self) -> Snapshot:
        return Snapshot(self.path, self._reporter())

    @contextmanager
    def _edit(self, *, must_exist: bool = False) -> Iterator[Snapshot]:
        from lean_log.store.snapshot import no_entries
        from lean_log.store.writer import editing

        if must_exist and not self.path.exists():
            raise no_entries()
        with editing(self.path, self._reporter()) as log:
            yield log

    def _reporter(self) -> Callable[[Problem], None]:
        """Names the first few problems of one call, each once."""
        heard: set[Problem] = set()

        def report(problem: Problem) -> None:
            if problem not in heard and len(heard) <= _PROBLEMS_NAMED:
                heard.add(problem)
                more = len(heard) > _PROBLEMS_NAMED
                self._note(
                    f"{self.path.name} " + ("has more problems; see: l-log check" if more else str(problem))
                )

        return report


def ask_index(log: Log, ask: Callable[[Index], Answer]) -> Answer:
    """For the front ends, and no part of the public API. `ask` may run twice, and must not keep the index."""
    from lean_log.index.cache import with_index

    with log._read() as snapshot:
        return with_index(snapshot, ask, log._progress)
