"""Noticing, for the price of a few stats, that something other than l-log may have changed the log."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from lean_log.model.entry import Entry
from lean_log.model.errors import LeanLogError
from lean_log.model.problems import ignore
from lean_log.store.kept import Kept
from lean_log.store.log_homes import name_in_work_tree
from lean_log.store.removals import put_back
from lean_log.store.sharing import sharing_of
from lean_log.store.stamps import Stamps, log_stamps, stamps_of

_FILE = "watch.json"


def mind_git(root: Path | None, log_path: Path, note: Callable[[str], None]) -> None:
    """Before the log is used: bring back a shared one that git deleted, and tell of erased entries."""
    if root is None:
        return
    if not log_path.exists() and (sharing := sharing_of(log_path, root)):
        from lean_log.record.syncing.shared import recover

        recover(root, sharing, note)
        if not log_path.exists():
            note("this project's log is shared, and not here yet; get it with: l-log sync")
    # The note is given once, so it waits for someone who listens.
    if note is not ignore:
        Watch(log_path).tell(root, note)


class Watch:
    """How the log's files stood when every kept entry was last accounted for."""

    def __init__(self, log_path: Path) -> None:
        self._path = log_path
        self._kept = Kept(log_path)
        self._stamps, self._settled = self._load()
        self._is_quiet = not self._kept or (bool(self._stamps) and self._stamps == stamps_of(self._stamps))

    def tell(self, root: Path, note: Callable[[str], None]) -> None:
        """One note for what git has erased since the last one."""
        if self._is_quiet:
            return
        from lean_log.record.syncing.erased import find_erased, summary

        stamps = log_stamps(self._path)
        with suppress(LeanLogError, OSError):
            found = find_erased(root, self._path, self._settled)
            if found.erased:
                note(summary(found.erased))
            self._save(stamps | stamps_of(found.holders), found.settled)

    def keep(self, written: Sequence[Entry]) -> None:
        """Copy what l-log has just written. Make the watch before writing, under the same lock."""
        with suppress(LeanLogError, OSError):
            put_back(self._path, [entry.id for entry in written])
            if name_in_work_tree(self._path):
                self._kept.keep(written)
                if self._is_quiet:
                    self._save(self._stamps | log_stamps(self._path), self._settled)

    def reset(self) -> None:
        """So that an entry that is erased a second time is noted again."""
        with suppress(LeanLogError, OSError):
            self._save({}, [])

    def _load(self) -> tuple[Stamps, list[str]]:
        files = filter(os.path.exists, (folder / _FILE for folder in self._kept.homes.folders))
        with suppress(OSError, ValueError, TypeError):
            stamps, settled = json.loads(max(files, key=os.path.getmtime).read_bytes())
            # The project may have been copied, with its git folder.
            return (stamps if str(self._path) in stamps else {}), settled
        return {}, []

    def _save(self, stamps: Stamps, settled: list[str]) -> None:
        (self._kept.homes.writable() / _FILE).write_text(json.dumps([stamps, settled]), encoding="utf-8")
