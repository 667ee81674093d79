"""Where a checkout stands: its commit, and the files modified since."""

import os
from pathlib import Path
from typing import NamedTuple

from lean_log.model.errors import GitError
from lean_log.vcs.git import QuickGit

_HEAD = "# branch.oid "
# By the first character of a line of `git status --porcelain=v2`.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Status(NamedTuple):
    """`head` is empty before the first commit. `modified` has staged, unstaged and new files."""

    head: str = ""
    modified: tuple[str, ...] = ()


def read_status(root: Path) -> Status:
    """Empty where git cannot tell."""
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall")
    try:
        lines = os.fsdecode(QuickGit(root).run("status", *options, "--ignore-submodules=dirty")).split("\0")
    except GitError:
        return Status()
    head = next((line.removeprefix(_HEAD) for line in lines if line.startswith(_HEAD)), "")
    modified = tuple(
        line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1] for line in lines if line[:1] in _FIELDS_BEFORE_PATH
    )
    return Status(head if head.isalnum() else "", modified)


def read_head(root: Path) -> str:
    """Empty before the first commit, and where git cannot tell."""
    try:
        return QuickGit(root).resolve("HEAD") or ""
    except GitError:
        return ""


def shallow_file(root: Path) -> Path:
    """Where git notes the commits at which a shallow clone's history stops."""
    return root / os.fsdecode(QuickGit(root).run("rev-parse", "--git-path", "shallow")).removesuffix("\n")


def shallow_boundary(file: Path) -> bytes:
    """Changes when a clone is deepened, which HEAD does not show."""
    return file.read_bytes() if file.exists() else b""
