"""Folders for what l-log keeps outside the log and that only this user may read."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from lean_log.model.errors import StorageError
from lean_log.store.checkout import common_folder, repository_root
from lean_log.store.places import cache_folder


def homes(path: Path) -> list[Path]:
    """Where private files about the project at `path` may be, best first.

    Agents' sandboxes often make the git folder and the cache read-only, so there are three.
    """
    root = repository_root(path)
    return spare_homes() if root is None else [common_folder(root) / "l-log", *spare_homes()]


def homes_of_clone(path: Path) -> list[Path]:
    """Those of every worktree too."""
    root = repository_root(path)
    return [*homes(path), *(common_folder(root).glob("worktrees/*/l-log") if root else ())]


def spare_homes() -> list[Path]:
    temporary = temporary_home()
    is_someone_elses = temporary.exists() and not _is_own(temporary)
    return [cache_folder() / "private"] + ([] if is_someone_elses else [temporary])


def temporary_home() -> Path:
    """One for each user. `tempfile` would write a file to find the folder, and takes long to import."""
    folder = next(filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))), "/tmp")
    if sys.platform == "win32":
        return Path(folder, "l-log")
    return Path(folder, f"l-log-{os.getuid()}")


def writable_home(path: Path) -> Path:
    return first_writable(homes(path))


def first_writable(folders: list[Path]) -> Path:
    """Creates it, and closes it to other users."""
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_own(folder) and os.access(folder, os.W_OK):
                folder.chmod(0o700)
                return folder
    raise StorageError(f"cannot write to {' or '.join(map(str, folders))}", "make one of them writable")


def _is_own(folder: Path) -> bool:
    return sys.platform == "win32" or folder.lstat().st_uid == os.getuid()
