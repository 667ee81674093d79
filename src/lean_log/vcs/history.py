"""What files were called before."""

import os
from pathlib import Path
from typing import NamedTuple

from lean_log.model.errors import GitError
from lean_log.vcs.git import Git, QuickGit


class Rename(NamedTuple):
    """`time` is the commit's, in seconds; a staged rename has none."""

    old: str
    new: str
    time: int | None


def renames(root: Path, path: str) -> list[Rename]:
    """The renames that lead to the file or folder `path`, staged or committed, newest first."""
    git = QuickGit(root)
    # Only a single file can be followed; a folder's renames are picked from the recent ones.
    scope: tuple[str, ...] = ("-2000",) if (root / path).is_dir() else ("--follow", "--", path)
    try:
        items = _listed(git, "diff-index", "--cached", "HEAD", "--")
        staged = dict(zip(items[2::3], items[1::3], strict=True))
        scope = (*scope[:-1], staged[path]) if path in staged else scope
        items += _listed(git, "log", "--format=%ct", "--no-color", *scope)
    except GitError:
        return []
    found, time, rest = [], None, iter(items)
    for item in rest:
        if item.strip().isdigit():
            time = int(item)
        else:
            found.append(Rename(next(rest), next(rest), time))
    return found


def _listed(git: Git, command: str, *arguments: str) -> list[str]:
    listing = (command, "-z", "--name-status", "--diff-filter=R")
    code, output, _ = git.attempt(*listing, "--find-renames", *arguments)
    if code:
        # A partial clone lacks the old contents, but a file that kept its content is known by its id.
        output = git.run(*listing, "--find-renames=100%", *arguments)
    return [os.fsdecode(item) for item in output.split(b"\0") if item]
