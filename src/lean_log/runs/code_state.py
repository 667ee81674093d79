"""A fingerprint of the project's code, to tell a flaky test from one that an edit mended."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lean_log.model.errors import GitError
from lean_log.vcs.git import Git

# What running tests leaves behind, where no .gitignore hides it.
_BY_PRODUCT = re.compile(
    r"(?:^|/)(?:__pycache__|\.\w+_cache|\.hypothesis|\.vitest|\.?venv|\.git|node_modules|target|coverage|htmlcov"
    r"|logs|\.coverage[^/]*|coverage\.\w+|debug-(?:compact|report)\.json|junit[^/]*\.xml|[^/]*\.(?:out|log))(?:/|$)"
)
_MOST_FILES = 5000
_LARGEST_READ = 2**20


def head_commit(root: Path) -> str | None:
    with suppress(GitError):
        return Git(root).resolve("HEAD") if (root / ".git").exists() else None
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
    for item in Git(root).items("status", "--porcelain=v2", "--branch", "-z", "--no-renames", "-uall"):
        if item.startswith("# branch.oid"):
            digest.update(item.encode())
        elif item.startswith(("1 ", "u ")):
            yield item.split(" ", 8 if item[0] == "1" else 10)[-1]
        elif item.startswith("? ") and not _BY_PRODUCT.search(item[2:]):
            yield item[2:]


def _all(root: Path) -> Iterator[str]:
    for count, (folder, folders, files) in enumerate(os.walk(root)):
        if count == _MOST_FILES:
            raise GitError("too many folders", "use git")
        folders[:] = [name for name in folders if name[0] != "." and not _BY_PRODUCT.search(name)]
        yield from (
            os.path.relpath(Path(folder, name), root) for name in files if not _BY_PRODUCT.search(name)
        )
