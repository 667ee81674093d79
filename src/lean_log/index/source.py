"""A log in its project: what every question is asked of, and the way to its index."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lean_log.model.entry import Entry
from lean_log.model.problems import Problem, Report, ignore, no_progress
from lean_log.model.state import SOLVED, Standing
from lean_log.store.snapshot import Snapshot

if TYPE_CHECKING:
    from lean_log.index.entries import Index

Answer = TypeVar("Answer")
_PROBLEMS_NAMED = 5
_QUICK_TO_SCAN_BYTES = 2**20
WHOLLY_READ_BYTES = 2**17


class Source:
    """Holds no file and no rows, so every call sees the log as it is now."""

    def __init__(
        self,
        path: Path,
        cwd: Path,
        repository: Path | None,
        note: Callable[[str], None] = ignore,
        progress: Callable[[int, int], None] = no_progress,
        *,
        wait: bool = True,
    ) -> None:
        self.path = path
        self.cwd = cwd
        self.repository = repository
        self.note = note
        self.progress = progress
        # False for a hook, which must answer at once or not at all.
        self.wait = wait

    def quiet(self) -> Source:
        """For questions that the user did not ask, whose notes would puzzle them."""
        return Source(self.path, self.cwd, self.repository, wait=self.wait)

    def read(self) -> Snapshot:
        return Snapshot(self.path, self.reporter())

    def ask(self, question: Callable[[Index], Answer]) -> Answer:
        """`question` may run twice, and must not keep the index."""
        from lean_log.index.upkeep.cache import with_index

        with self.read() as log:
            return with_index(log, question, self.progress, wait=self.wait)

    def ask_if_indexed(
        self, question: Callable[[Index], Answer], otherwise: Callable[[Snapshot], Answer]
    ) -> Answer:
        """Builds no index. A small log is quicker to read than SQLite is to load."""
        with self.read() as log:
            if log.size < _QUICK_TO_SCAN_BYTES:
                return otherwise(log)
            from lean_log.index.upkeep.cache import with_existing_index, with_index

            if not self.wait:
                return with_index(log, question, self.progress, wait=False)
            return with_existing_index(log, question, "any", otherwise=lambda: otherwise(log))

    def ask_if_warm(
        self, question: Callable[[Index], Answer], otherwise: Callable[[Snapshot], Answer]
    ) -> Answer:
        """Takes no longer on a large log: the index is used only if it is up to date already."""
        with self.read() as log:
            if log.size < WHOLLY_READ_BYTES:
                return otherwise(log)
            from lean_log.index.upkeep.cache import with_existing_index

            return with_existing_index(log, question, "none", otherwise=lambda: otherwise(log))

    def get(self, reference: str | int) -> Entry:
        if reference in ("last", "0", 0):
            with self.read() as log:
                return self.with_state(log.get(reference))
        return self.ask_if_indexed(
            lambda index: index.get(reference), lambda log: self.with_state(log.get(reference))
        )

    def with_state(self, entry: Entry) -> Entry:
        """An entry from the file, which will look its state up if it is asked for it."""
        entry.look_up_standing = _Standings(self.quiet()).of_one
        return entry

    def with_states(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        look_up = _Standings(self.quiet()).of_any
        for entry in entries:
            entry.look_up_standing = look_up
            yield entry

    def reporter(self) -> Report:
        """Names the first few problems of one call, each once."""
        heard: set[Problem] = set()

        def report(problem: Problem) -> None:
            if problem in heard or len(heard) > _PROBLEMS_NAMED:
                return
            heard.add(problem)
            if len(heard) > _PROBLEMS_NAMED:
                self.note(f"{self.path.name} has more problems; see: l-log check")
            else:
                self.note(f"{self.path.name} {problem}")

        return report


class MemorySource(Source):
    """A log that is no file. It is indexed once, and answers one thread at a time."""

    def __init__(self, name: str, data: bytes, note: Callable[[str], None]) -> None:
        import threading

        from lean_log.index.upkeep.cache import memory_index

        super().__init__(Path(name), Path(), None, note)
        self._index = memory_index(Snapshot(self.path, self.reporter(), io.BytesIO(data)))
        self._in_use = threading.Lock()

    def ask(self, question: Callable[[Index], Answer]) -> Answer:
        with self._in_use:
            return question(self._index)


class _Standings:
    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _all(self) -> dict[str, Standing]:
        from lean_log.store.standings import scan_standings

        return self._source.ask_if_indexed(lambda index: index.standings(), scan_standings)

    def of_any(self, entry: Entry) -> Standing:
        return self._all.get(entry.id, SOLVED)

    def of_one(self, entry: Entry) -> Standing:
        from lean_log.store.standings import stands_alone

        with self._source.read() as log:
            is_alone = stands_alone(log, entry)
        standing = entry.standing_alone() if is_alone else self.of_any(entry)
        return entry.with_standing(standing).standing
