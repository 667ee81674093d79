"""What a clone remembers between syncs, to tell a removal from an older copy of the log."""

import os
import uuid
from collections.abc import Collection
from pathlib import Path

from lean_log.model.entry import Entry, time_key
from lean_log.store.merge import Entries
from lean_log.vcs.git import Git


class SyncMemory:
    def __init__(self, git: Git, log_path: Path) -> None:
        self._git = git
        git_folder = os.path.realpath(git.root / git.text("rev-parse", "--git-common-dir"))
        log = os.path.realpath(log_path)
        # Relative, so that moving the project changes nothing.
        self._key = _key(os.path.relpath(log, git_folder) if Path(log).drive == git.root.drive else log)
        self._folder = Path(git_folder, "l-log", "synced", self._key)

    def base_ref(self, remote: str) -> str:
        """The ref of the last version exchanged with `remote`, whether named or given as a URL."""
        return f"refs/l-log-synced/{self._key}/{_key(self._git.text('ls-remote', '--get-url', remote))}"

    def note_removal(self, entry_id: str) -> None:
        if self._folder.exists():
            with (self._folder / "removed").open("a", encoding="utf-8") as file:
                file.write(entry_id + "\n")

    def note_sync(self, received: Collection[str]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if received:
            (self._folder / "received").write_text("\n".join(received), encoding="utf-8")

    def lost(self, base: Entries, ours: Entries) -> set[str]:
        """The entries that are missing because the log was deleted or put back to an older copy.

        Any older copy lacks what came last: the newest entry, or all that a sync last brought.
        """
        kept = base.keys() - self._ids("removed")
        missing = kept - ours.keys()
        if not missing:
            return missing
        newest = max(kept, key=lambda name: (time_key(base[name]), name))
        received = self._ids("received") & kept
        return missing if newest in missing or (received and received <= missing) else set()

    def _ids(self, name: str) -> set[str]:
        path = self._folder / name
        return set(path.read_text("utf-8", "replace").split("\n")) if path.exists() else set()


def is_behind(ours: Entry, base: Entry) -> bool:
    """Whether our row is from before the last edit that was synced, so that it is no edit of that one."""
    return bool(base.updated_at) and not (ours.updated_at and ours["updated-at"] >= base["updated-at"])


def _key(text: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, ascii(text)).hex
