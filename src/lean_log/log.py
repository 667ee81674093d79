"""The `Log` object: the one door to the library. `front.py` adds the calls that are not public.

Methods import what they need when called, so that each command loads only its own code.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lean_log.index.source import Source
from lean_log.model.commit import Commit
from lean_log.model.entry import Entry, entry_from
from lean_log.model.errors import EntryNotFoundError
from lean_log.model.problems import Problem, ignore, no_progress
from lean_log.model.references import no_entries
from lean_log.store.checkout import current_branch, repository_root
from lean_log.store.diffs import DiffFolder
from lean_log.store.places import find_log, log_of_main_work_tree, repository_of
from lean_log.store.sharing import Sharing, sharing_of
from lean_log.store.snapshot import Snapshot

if TYPE_CHECKING:
    from lean_log.model.filters import Filter
    from lean_log.model.graph import Graph, Walk
    from lean_log.model.hits import Context
    from lean_log.model.masks import Redacted
    from lean_log.model.origins import Gone, Lines
    from lean_log.model.outcomes import Changes, Repair, Shared, Synced
    from lean_log.model.stats import Stats
    from lean_log.record.entries import Draft
    from lean_log.record.fields import FieldValue

StrPath = str | os.PathLike[str]
Kind = TypeVar("Kind", bound="Log")


def open_log(
    path: StrPath | None = None,
    *,
    cwd: StrPath | None = None,
    on_note: Callable[[str], None] = ignore,
    on_progress: Callable[[int, int], None] = no_progress,
    wait: bool = True,
) -> Log:
    """The log that `l-log` would use in `cwd`.

    `on_note` hears what the CLI prints on stderr, and `on_progress` the bytes indexed and the log's size.
    Without `wait`, a call that would wait for an index raises `NotIndexedError`.
    """
    return open_as(Log, path, cwd, on_note, on_progress, wait)


def open_as(
    kind: type[Kind],
    path: StrPath | None,
    cwd: StrPath | None,
    on_note: Callable[[str], None],
    on_progress: Callable[[int, int], None],
    wait: bool,
) -> Kind:
    folder = Path(os.path.realpath(cwd or Path.cwd()))
    found = find_log(path, folder)
    if twin := log_of_main_work_tree(found, folder):
        on_note(
            f"this worktree has no log; for the main one, run l-log init --shared or set LLM_LOG_PATH={twin}"
        )
    log = kind(found, folder, on_note, on_progress, wait=wait)
    if wait and log.repository and not os.path.exists(found) and (sharing := log._sharing()):
        from lean_log.record.syncing.shared import recover

        recover(log.repository, sharing, on_note)
    return log


class Log:
    """Holds no file and no rows, so every call sees the log as it is now. Get one from `open_log`."""

    def __init__(
        self,
        path: Path,
        cwd: Path,
        on_note: Callable[[str], None],
        on_progress: Callable[[int, int], None],
        *,
        wait: bool = True,
    ) -> None:
        self.path = path
        self.repository = repository_of(path, cwd)
        self._source = Source(path, cwd, self.repository, on_note, on_progress, wait=wait)

    def __iter__(self) -> Iterator[Entry]:
        return self.filter()

    @property
    def is_shared(self) -> bool:
        """Whether this is one log for all branches, worktrees and clones."""
        return self._sharing() is not None

    def filter(self, where: Filter | None = None, *, limit: int | None = None) -> Iterator[Entry]:
        """The matching entries in file order; with `limit`, the last so many."""
        with self._source.read() as log:
            latest = log.latest(limit) if limit and not where else None
            entries = self._source.with_states(latest or log.entries())
            if where:
                entries = filter(where.matches, entries)
            yield from entries if limit is None else deque(entries, limit)

    def get(self, entry: str | int, *, commits: bool = False) -> Entry:
        """The entry with this 0-based index, id or unique id prefix, or `"last"`; else the commit."""
        try:
            return self._source.get(entry)
        except EntryNotFoundError:
            if commits:
                from lean_log.recall.commits import commit_named

                if commit := commit_named(self.repository, str(entry)):
                    return commit
            raise

    def diff(self, entry: Entry) -> bytes | None:
        """The patch recorded with `entry`, if any."""
        if isinstance(entry, Commit) and self.repository:
            from lean_log.recall.commits import commit_patch

            return commit_patch(self.repository, entry)
        return DiffFolder(self.path).read(entry.id)

    def diff_path(self, entry: Entry) -> Path | None:
        diffs = DiffFolder(self.path)
        return diffs.path(entry.id) if diffs.has(entry.id) else None

    def stats(self, where: Filter | None = None) -> Stats:
        from lean_log.recall.stats import summarise

        return summarise(self._source, where)

    def search(
        self,
        query: str,
        where: Filter | None = None,
        *,
        limit: int | None = None,
        commits: bool = False,
        also: Iterable[Log] = (),
    ) -> Sequence[Entry]:
        """Best first. If no entry holds the query, the closest ones, with a note."""
        from lean_log.recall.search import found_entries

        others = [log._source for log in also]
        return found_entries(self._source, query, where, limit, commits=commits, others=others)

    def context(
        self, question: str = "", *, limit: int = 20, commits: bool = False, also: Iterable[Log] = ()
    ) -> Context:
        """What to know before a task, most important first. `also` names more logs to ask."""
        from lean_log.recall.context import context

        self._mind_git()
        return context(self._source, question, limit, commits=commits, others=[log._source for log in also])

    def search_diffs(
        self, text: str, where: Filter | None = None, *, limit: int | None = None
    ) -> Sequence[Entry]:
        """The entries whose diff added or removed `text`, last first."""
        from lean_log.recall.origins.diff_search import search_diffs

        return search_diffs(self._source, text, where, limit)

    def why(self, path: StrPath, line: int | None = None, last: int | None = None) -> Sequence[Entry]:
        """The entries that touched a file or folder, last first, or that wrote `line`, or up to `last`."""
        from lean_log.recall.origins.why import why

        return why(self._source, path, line, last)

    def blame(
        self, path: StrPath, first: int = 1, last: int | None = None, *, commits: bool = False
    ) -> list[Lines]:
        """A file's lines in runs, each with the entry that wrote it; with `commits`, else the commit."""
        from lean_log.recall.origins.why import blame

        return blame(self._source, path, first, last, commits=commits)

    def gone(self, entries: Iterable[Entry]) -> dict[str, Gone]:
        """Those of `entries` whose added lines are not in this checkout, by id."""
        from lean_log.recall.origins.gone import find_gone

        checked = list(entries)
        return self._source.ask(lambda index: find_gone(self._source, index, checked))

    def graph(self, *, inferred: bool = True, replacements: bool = False) -> Graph:
        """Every entry and link."""
        from lean_log.recall.graph import whole

        return self._source.ask(lambda index: whole(index, inferred=inferred, replacements=replacements))

    def related(
        self,
        entry: str | int,
        *,
        causes: bool = True,
        effects: bool = True,
        depth: int | None = None,
        inferred: bool = True,
        replacements: bool = False,
    ) -> Walk:
        """An entry's causes and effects. Without `depth`, inferred links go one step."""
        from lean_log.recall.graph import directions_of, walk_around

        directions = directions_of(causes, effects)
        return self._source.ask(
            lambda index: walk_around(index, entry, directions, depth, inferred, replacements)
        )

    def path_between(
        self, start: str | int, goal: str | int, *, inferred: bool = True, replacements: bool = False
    ) -> Walk | None:
        """The shortest chain of links between two entries, if there is one."""
        from lean_log.recall.graph import walk_between

        return self._source.ask(lambda index: walk_between(index, start, goal, inferred, replacements))

    def warm(self) -> None:
        """Bring the indexes up to date, so that the next question need not."""
        from lean_log.index.diffs import with_diffs

        self._source.ask(lambda index: index.size)
        with_diffs(self._source, lambda diffs: None)

    def enable_semantic(self, model: StrPath | None = None) -> str:
        """Turn meaning on for this user, downloading the model if need be. Returns the model's name."""
        from lean_log.recall.matching.meaning_setup import turn_on

        return turn_on(self._source, model)

    def disable_semantic(self) -> bool:
        """Turn meaning off for this user. Returns whether it was on."""
        from lean_log.store.model_choice import clear_choice

        return clear_choice()

    def add(
        self,
        name: str,
        problem: str,
        *,
        diff: bool = True,
        diff_base: str | None = None,
        redact: bool = True,
        also_files: Iterable[str] = (),
        **fields: FieldValue,
    ) -> Entry:
        """Append an entry with its commit and diff.

        Fields are named like `Entry`'s attributes; `state`, `replaces` and `pin` set its marks.
        """
        from lean_log.record.entries import draft

        new = draft({"name": name, "problem": problem, **fields}, may_import=False)
        return self._add([new], diff, diff_base, redact, also_files)[0]

    def add_all(
        self,
        records: Iterable[Mapping[str, object]],
        *,
        diff: bool = True,
        diff_base: str | None = None,
        redact: bool = True,
        also_files: Iterable[str] = (),
    ) -> list[Entry]:
        """Append all records or none. One with its own id and time is imported as it is."""
        from lean_log.record.entries import drafts_of

        drafts = drafts_of(records)
        return self._add(drafts, diff, diff_base, redact, also_files) if drafts else []

    def update(self, entry: str | int, *, redact: bool = True, **fields: FieldValue) -> Entry:
        """Change the fields given and set `updated-at`. An empty string clears a field."""
        from lean_log.record.syncing.watch import Watch
        from lean_log.record.updating import update_entry

        self._mind_git()
        with self._edit(must_exist=True) as log:
            watch = Watch(self.path)
            updated = update_entry(log, entry, fields, self._source.note, mask=redact)
            watch.keep([updated])
        return self._source.with_state(updated)

    def remove(self, entry: str | int) -> Entry:
        """Remove an entry and its diff."""
        from lean_log.record.removal import take_out

        with self._edit(must_exist=True) as log:
            return take_out(log, entry, self._source.note, shared=self.is_shared)

    def redact(self, text: str) -> Redacted:
        """Mask a leaked value in the log, its diffs and every copy, and keep it from coming back."""
        from lean_log.record.masking.redaction import redact_value

        return redact_value(self.repository, self.path, text)

    def create(self) -> bool:
        """Write the header if the log does not exist. Returns whether it did that."""
        from lean_log.store.writer import write_standard

        with self._edit() as log:
            is_new = not self.path.exists()
            if is_new:
                write_standard(log, [])
        return is_new

    def check(self) -> list[Problem]:
        from lean_log.record.syncing.repair import check_with_erased

        return check_with_erased(self.repository, self.path)

    def fix(self, encoding: str | None = None) -> Repair:
        """Bring back what git erased, and rewrite the log in the standard format, after a backup."""
        from lean_log.record.syncing.repair import fix_with_erased

        return fix_with_erased(self.repository, self.path, encoding)

    def merge(self, *others: StrPath) -> Changes:
        """Fold other logs and their diffs into this one, by id."""
        from lean_log.store.merge import merge_logs

        return merge_logs(self.path, [Path(other) for other in others], self._source.reporter())

    def share(self, *, hooks_sync: bool | None = None, dry_run: bool = False) -> Shared:
        """Make this one log for all branches, worktrees and clones, and stage that change."""
        from lean_log.record.syncing.shared import share

        return share(self.repository, self.path, hooks_sync, self._source.note, dry_run=dry_run)

    def sync(self, remote: str | None = None, *, verify: bool = True, timeout: float = 120) -> Synced:
        """Exchange entries and diffs with a git remote. `verify` runs the `pre-push` hook."""
        from lean_log.record.syncing.sync import sync

        return sync(self.repository, self.path, remote, self._source.note, verify=verify, seconds=timeout)

    def _sharing(self) -> Sharing | None:
        return sharing_of(self.path, self.repository)

    def _mind_git(self) -> None:
        from lean_log.record.syncing.watch import mind_git

        mind_git(self.repository, self.path, self._source.note)

    def _add(
        self, drafts: list[Draft], diff: bool, diff_base: str | None, redact: bool, also_files: Iterable[str]
    ) -> list[Entry]:
        from lean_log.recall.twins import possible_twins, twin_note
        from lean_log.record.capture.work import AddOptions
        from lean_log.record.entries import add_entries, on_branch
        from lean_log.record.syncing.watch import Watch

        here = repository_root(self._source.cwd)
        submodule = here if here != self.repository else None
        options = AddOptions(self.repository, diff, diff_base, redact, tuple(also_files), submodule)
        self._mind_git()
        fresh = [entry_from(draft.cells) for draft in drafts if not draft.is_import]
        candidates = possible_twins(self._source, fresh)
        if self.repository and self.is_shared:
            branch = current_branch(self.repository)
            drafts = [on_branch(draft, branch) for draft in drafts]
        with self._edit() as log:
            watch = Watch(self.path)
            added = add_entries(log, drafts, options, self._source.note)
            watch.keep(added)
        for entry, draft in zip(added, drafts, strict=True):
            if not draft.is_import and (note := twin_note(entry, candidates)):
                self._source.note(note)
        return list(self._source.with_states(added))

    @contextmanager
    def _edit(self, *, must_exist: bool = False) -> Iterator[Snapshot]:
        from lean_log.store.writer import editing

        if must_exist and not self.path.exists():
            raise no_entries()
        with editing(self.path, self._source.reporter()) as log:
            yield log
