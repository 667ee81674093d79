"""The work tree as a git tree, built with a private index and a private object store."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lean_log.store.places import cache_folder, path_key
from lean_log.vcs.git import Git

# Storing a larger file would make every `add` slow.
_LARGEST_FILE = 16 * 2**20


class Blob(NamedTuple):
    """A file in a tree."""

    mode: str
    id: str

    @property
    def is_absent(self) -> bool:
        return self.mode == "000000"


class WorkTree:
    def __init__(self, root: Path, log_path: Path) -> None:
        plain = Git(root)
        paths = ("--absolute-git-dir", "--git-path", "objects", "--git-path", "index")
        code, output, _ = plain.attempt("rev-parse", *paths, "HEAD", "--short", "HEAD")
        # Before the first commit there is no HEAD.
        lines = (plain.text("rev-parse", *paths) if code else os.fsdecode(output)).splitlines()
        self.head = None if code else lines[3]
        self.short_sha = "" if code else lines[4]
        self.root = root
        self.git_folder = Path(lines[0])
        self.state = state_folder(self.git_folder, log_path)
        self._user_index = root / lines[2]
        objects = str(root / lines[1]).replace("\\", "\\\\").replace('"', '\\"')
        self.git = plain.with_environment(
            GIT_INDEX_FILE=str(self.state / "index"),
            GIT_OBJECT_DIRECTORY=str(self.state / "objects"),
            GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{objects}"',
        )

    def store(self, is_wanted: Callable[[str], bool]) -> tuple[str, dict[str, str]]:
        """The tree of what is on disk now, and the size and time of each changed file left unread."""
        for stale in ("index", "index.lock"):
            (self.state / stale).unlink(missing_ok=True)
        if self._user_index.exists():
            # With its time, which git needs to notice an edit made in the same instant.
            shutil.copy2(self._user_index, self.state / "index")
        changed: dict[str, None] = {}
        unread: dict[str, str] = {}
        for item in self.git.items("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard"):
            is_new, path = item[0] == "?", item[2:]
            if path.endswith("/") or (is_new and not is_wanted(path)):
                continue
            with suppress(OSError):
                status = (self.root / path).lstat()
                readable = (self.root / path).is_symlink() or os.access(self.root / path, os.R_OK)
                if status.st_size > _LARGEST_FILE or not readable:
                    unread[path] = f"{status.st_size} {status.st_mtime_ns}"
                    continue
            changed[path] = None
        if changed:
            # Tracked paths come first, so that a file and a folder can trade places.
            names = sorted(changed, key=lambda path: (self.root / path).is_file())
            self.git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_nul(names))
        return self.git.text("write-tree"), unread

    def changes(self, old: str, new: str) -> dict[str, tuple[Blob, Blob]]:
        """Each path that differs between two trees, before and after."""
        items = self.git.items("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old, new)
        found = {}
        for summary, path in zip(items[::2], items[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = summary[1:].split()
            found[path] = Blob(old_mode, old_id), Blob(new_mode, new_id)
        return found

    def tree_with(self, blobs: dict[str, Blob]) -> str:
        """The tree that `store` made, with these files in place of its own."""
        lines = (f"{blob.mode} {blob.id}\t{path}" for path, blob in blobs.items())
        self.git.run("update-index", "--replace", "-z", "--index-info", stdin=_nul(lines))
        return self.git.text("write-tree")

    def renames(self, old: str, new: str) -> list[tuple[str, str]]:
        items = self.git.items("diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", old, new)
        return list(zip(items[1::3], items[2::3], strict=True))

    def replay(self, blob: Blob, old: Blob, new: Blob, *, keeps_blob: bool) -> Blob:
        """`blob` with the change from `old` to `new` made to it. `keeps_blob` says which wins a clash."""
        if blob in (old, new) or new.is_absent:
            return new
        winner, favour = (blob, "--ours") if keeps_blob else (new, "--theirs")
        if not all(side.mode.startswith("100") for side in (blob, old, new)):
            return winner
        with tempfile.TemporaryDirectory() as folder:
            paths = [str(Path(folder, name)) for name in ("ours", "base", "theirs")]
            for path, side in zip(paths, (blob, old, new), strict=True):
                Path(path).write_bytes(self.git.run("cat-file", "blob", side.id))
            code, merged, _ = self.git.attempt("merge-file", "--stdout", favour, *paths)
        return winner if code else Blob(new.mode, self.git.text("hash-object", "-w", "--stdin", stdin=merged))

    def patch(self, old: str, new: str) -> bytes:
        options = (
            "-r",
            "--patch",
            "--binary",
            "--find-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
        )
        return self.git.run("diff-tree", *options, "--src-prefix=a/", "--dst-prefix=b/", old, new)


def _nul(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)


def state_folder(git_folder: Path, log_path: Path) -> Path:
    """Agents' sandboxes often make the git folder read-only, so there are other homes."""
    name = path_key(log_path)
    for folder in (git_folder / "l-log", cache_folder() / "work-trees"):
        with suppress(OSError):
            (folder / name / "objects").mkdir(parents=True, exist_ok=True)
            if os.access(folder / name, os.W_OK):
                return folder / name
    folder = Path(tempfile.mkdtemp(prefix="l-log-"))
    (folder / "objects").mkdir()
    return folder
