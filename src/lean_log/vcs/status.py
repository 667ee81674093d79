"""Where a checkout stands: its commit, and the files modified since."""

import os
from collections.abc import Sequence
from pathlib import Path

from lean_log.model.errors import GitError
from lean_log.vcs.git import QuickGit


def modified_files(root: Path, among: Sequence[str] = ()) -> list[str]:
    """Staged, unstaged and new files; none where git cannot tell. `among` spares git the rest of the tree."""
    options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
    try:
        return [item[3:] for item in QuickGit(root).items("status", *options, "--", *among)]
    except GitError:
        return []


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
