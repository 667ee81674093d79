"""What the server shows: the log on disk, or a dropped file held in memory."""

import io
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Protocol

from lean_log.index.cache import memory_index
from lean_log.index.entries import Index
from lean_log.log import ask_index, open_log
from lean_log.model.entry import Entry, time_key
from lean_log.model.errors import LeanLogError
from lean_log.render.page.shapes import Json, unlinked_card
from lean_log.store.diffs import DiffFolder
from lean_log.store.snapshot import Snapshot

_NOTES_KEPT = 5
_PREVIEWED = 30
_QUICK_TO_INDEX_BYTES = 2**20


class Source(Protocol):
    diffs: DiffFolder | None

    def version(self) -> str:
        """Changes when the log does."""

    def ask(self, question: Callable[[Index], Json]) -> Json:
        """The answer, with the log's name, size and problems under `log`."""


def about(name: str, total: int | None, notes: list[str]) -> Json:
    return {"name": name, "total": total, "notes": notes}


class LogOnDisk:
    def __init__(self, path: Path) -> None:
        self.diffs: DiffFolder | None = DiffFolder(path)
        # The share of the log read so far, while it is being indexed.
        self.progress: float | None = None
        self._watched = (path, DiffFolder(path).folder)
        self._path = path
        self._indexing = threading.Lock()
        self._indexed = ""
        self._last_rows: list[Entry] = []
        self._is_closed = False

    def prepare(self) -> None:
        """Raises if the file is no log. A large one is indexed in the background."""
        with Snapshot(self._path) as log:
            tail = log.tail(_PREVIEWED) if log.size > _QUICK_TO_INDEX_BYTES else None
        if tail is None:
            self.ask(lambda _: {})
            return
        if not tail.is_damaged:
            self._last_rows = list({row.entry.id: row.entry for row in tail.rows[-_PREVIEWED:]}.values())
        threading.Thread(target=self._index_quietly).start()

    def _index_quietly(self) -> None:
        try:
            with suppress(LeanLogError):  # The page's next question meets it again.
                self.ask(lambda _: {})
        finally:
            self._last_rows = []

    def preview(self) -> Json | None:
        """Until the first index is ready, the file's last rows in the shape of `api.entries`."""
        latest = sorted(self._last_rows, key=time_key)[::-1]
        cards = [unlinked_card(entry, has_diff=DiffFolder(self._path).has(entry.id)) for entry in latest]
        log = about(self._path.name, None, [])
        return {"entries": cards, "matching": len(cards), "log": log, "version": "preview"} if cards else None

    def version(self) -> str:
        return " ".join(map(_stamp, self._watched))

    def ask(self, question: Callable[[Index], Json]) -> Json:
        notes: list[str] = []
        log, version = open_log(self._path, on_note=notes.append, on_progress=self._advance), self.version()
        # After a change one request brings the index up to date, or each would build its own.
        with nullcontext() if version == self._indexed else self._indexing:
            answer, total = ask_index(log, lambda index: (question(index), index.size))
            self._indexed = version
        return answer | {"log": about(self._path.name, total, notes), "version": version}

    def _advance(self, done: int, total: int) -> None:
        self.progress = done / total if done < total else None
        if self._is_closed and done < total:
            raise LeanLogError("the viewer has stopped", "start it again with: l-log web")

    def close(self) -> None:
        """Ends any indexing, which the process would otherwise wait for."""
        self._is_closed = True


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "none"
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_ino}"


class DroppedLog:
    def __init__(self, name: str, data: bytes) -> None:
        self.diffs: DiffFolder | None = None
        problems: dict[str, None] = {}
        snapshot = Snapshot(
            Path(name), lambda found: problems.setdefault(f"{name} {found}"), io.BytesIO(data)
        )
        self._index = memory_index(snapshot)
        notes = list(problems)
        if len(notes) > _NOTES_KEPT:
            notes[_NOTES_KEPT:] = [f"{name} has more problems; see: l-log check"]
        self._about = about(name, self._index.size, notes)
        self._in_use = threading.Lock()

    def version(self) -> str:
        return "dropped"

    def ask(self, question: Callable[[Index], Json]) -> Json:
        with self._in_use:
            return question(self._index) | {"log": self._about, "version": self.version()}
