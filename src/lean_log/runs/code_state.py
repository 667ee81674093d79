"""A fingerprint of the project's code, to tell a flaky test from one that an edit mended."""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lean_log.model.errors import GitError
from lean_log.runs.formats.paths import is_by_product
from lean_log.vcs.git import QuickGit

_MOST_FILES = 5000
_LARGEST_READ = 2**20


def head_commit(root: Path) -> str | None:
    with suppress(GitError):
        return QuickGit(root).resolve("HEAD") if (root / ".git").exists() else None
    return None


def code_state(root: Path, outputs: Collection[Path] = ()) -> str:
    """Empty where it cannot be told. `outputs` are files of test output, which are no code."""
    digest = hashlib.sha256()
    try:
        names = list(islice(_changed(root, digest) if (root / ".git").exists() else _all(root), _MOST_FILES))
    except GitError:
        return ""
    if len(names) == _MOST_FILES:
        return ""
    for name in sorted(names):
        path = root / name
        if path not in outputs:
            digest.update(os.fsencode(name) + b"\0")
            with suppress(OSError):
                status = path.stat()
                is_read = path.is_file() and status.st_size <= _LARGEST_READ
                digest.update(
                    path.read_bytes() if is_read else b"%d %d" % (status.st_size, status.st_mtime_ns)
                )
    return digest.hexdigest()[:20]


def _changed(root: Path, digest: "hashlib._Hash") -> Iterator[str]:
    """The files that differ from the commit, which goes into `digest`."""
    for item in QuickGit(root).items("status", "--porcelain=v2", "--branch", "-z", "--no-renames", "-uall"):
        if item.startswith("# branch.oid"):
            digest.update(item.encode())
        elif item.startswith(("1 ", "u ")):
            yield item.split(" ", 8 if item[0] == "1" else 10)[-1]
        elif item.startswith("? ") and not is_by_product(item[2:]):
            yield item[2:]


def _all(root: Path) -> Iterator[str]:
    for count, (folder, folders, files) in enumerate(os.walk(root)):
        if count == _MOST_FILES:
            raise GitError("too many folders", "use git")
        here = Path(folder).relative_to(root)
        folders[:] = [
            name for name in folders if name[0] != "." and not is_by_product(f"{(here / name).as_posix()}/")
        ]
        names = ((here / name).as_posix() for name in files)
        yield from (name for name in names if not is_by_product(name))
