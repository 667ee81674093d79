"""Which changed files are read. What no diff could hold is never copied."""

import os
import re
import stat
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from lean_log.record.masking.secrets import is_secret_file
from lean_log.store.diffs import DiffFolder
from lean_log.store.durable import SCRATCH_SUFFIX
from lean_log.vcs.worktree import WorkTree

MAX_PATCH_BYTES = 1_000_000
# An untracked folder with more files was installed or built, not written.
CROWD = 500
_INSTALLED = ("node_modules/", "venv/", "vendor/", "target/", "build/", "dist/")
# A small edit to a large tracked text file makes a small diff, but storing one this large is slow.
_LARGEST_TEXT_FILE = 16 * 2**20
_LOCK_ENDINGS = (".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl")
_LOCK_NAMES = ("npm-shrinkwrap.json", "go.sum", "go.work.sum", "package.resolved")

Reason = Literal["too large", "crowded", "secret", "unreadable"]


class Unread(NamedTuple):
    """`stamp` changes when the file does, so that it is named once for each change."""

    reason: Reason
    stamp: str


class Choice(NamedTuple):
    """A key of `unread` that ends in a slash is a folder."""

    read: list[str]
    unread: dict[str, Unread]
    untracked: Collection[str]


class Scope:
    """Tells work from what belongs in no diff: lock files, and the log's own files."""

    def __init__(self, root: Path, log_path: Path) -> None:
        self._logs = {_inside(root, log_path.parent) + log_path.name, _inside(root, log_path).rstrip("/")}
        self._backups = tuple(f"{log}." for log in self._logs)
        self._diff_folder = _inside(root, DiffFolder(log_path).folder)

    def __contains__(self, path: str) -> bool:
        name = path.rpartition("/")[2].lower()
        return not (
            path in self._logs
            or (path.startswith(self._diff_folder) and name.endswith(".diff"))
            or (path.startswith(self._backups) and name.endswith(".bak"))
            or name.endswith(SCRATCH_SUFFIX)
            or is_lock_file(path)
        )


def is_lock_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    is_pylock = name.startswith("pylock.") and name.endswith(".toml")
    return name.endswith(_LOCK_ENDINGS) or name in _LOCK_NAMES or is_pylock


def choose(tree: WorkTree, scope: Scope, *, keep_secrets: bool) -> Choice:
    tracked, untracked = ([path for path in paths if path in scope] for paths in tree.changed_files())
    crowds = tuple(_crowded_folders(untracked, tree.untracked_folders()) if len(untracked) > CROWD else ())
    new = {path: None for path in untracked if not path.startswith(crowds)}
    choice = Choice([], dict.fromkeys(crowds, Unread("crowded", "")), new)
    for path in [*tracked, *new]:
        is_secret = not keep_secrets and is_secret_file(path)
        if unread := _unread(tree.root / path, is_secret=is_secret, is_tracked=path not in new):
            choice.unread[path] = unread
        else:
            choice.read.append(path)
    return choice


def _unread(path: Path, *, is_secret: bool, is_tracked: bool) -> Unread | None:
    try:
        status = path.lstat()
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    stamp = f"{status.st_size} {status.st_mtime_ns}"
    if is_secret:
        return Unread("secret", stamp)
    if not os.access(path, os.R_OK):
        return Unread("unreadable", stamp)
    if status.st_size <= MAX_PATCH_BYTES:
        return None
    may_fit = is_tracked and status.st_size <= _LARGEST_TEXT_FILE and _is_text(path)
    return None if may_fit else Unread("too large", stamp)


def _is_text(path: Path) -> bool:
    """As git decides it."""
    with path.open("rb") as file:
        return 0 not in file.read(8000)


def _crowded_folders(files: list[str], untracked_folders: list[str]) -> list[str]:
    in_folder = Counter(path[: path.rfind("/") + 1] for path in files)
    below: Counter[str] = Counter()
    for folder, count in in_folder.items():
        below.update({folder[: slash.end()]: count for slash in re.finditer("/", folder)})
    crowded = {folder: count for folder, count in below.items() if count > CROWD}
    return [crowd for top in untracked_folders if top in crowded for crowd in _narrowed(top, crowded)]


def _narrowed(folder: str, crowded: Mapping[str, int]) -> list[str]:
    """A new `web/` may hold a few files of its own beside a crowded `web/node_modules/`."""
    depth = folder.count("/") + 1
    inner = [other for other in crowded if other.startswith(folder) and other.count("/") == depth]
    others = crowded[folder] - sum(crowded[other] for other in inner)
    is_a_project = 0 < others <= CROWD and len(inner) <= 3 and not folder.endswith(_INSTALLED)
    if not is_a_project:
        return [folder]
    return [crowd for other in inner for crowd in _narrowed(other, crowded)]


def _inside(root: Path, path: Path) -> str:
    """The prefix that git gives to what lies under `path`; one that matches nothing if it is outside."""
    real = Path(os.path.realpath(path))
    if real == root:
        return ""
    return f"{real.relative_to(root).as_posix()}/" if real.is_relative_to(root) else "/outside/"
