"""What files were called before."""

from pathlib import Path
from typing import NamedTuple

from lean_log.model.errors import GitError
from lean_log.vcs.git import Git


class Rename(NamedTuple):
    """`time` is the commit's, in seconds; a staged rename has none."""

    old: str
    new: str
    time: int | None


def renames(root: Path, path: str) -> list[Rename]:
    """The renames that lead to the file or folder `path`, staged or committed, newest first."""
    listing = ("-z", "--name-status", "--find-renames", "--diff-filter=R")
    # Only a single file can be followed; a folder's renames are picked from the recent ones.
    scope: tuple[str, ...] = ("-2000",) if (root / path).is_dir() else ("--follow", "--", path)
    try:
        git = Git(root)
        items = git.items("diff-index", *listing, "--cached", "HEAD", "--")
        staged = dict(zip(items[2::3], items[1::3], strict=True))
        scope = (*scope[:-1], staged[path]) if path in staged else scope
        items += git.items("log", "--format=%ct", "--no-color", *listing, *scope)
    except GitError:
        return []
    found, time, rest = [], None, iter(items)
    for item in rest:
        if item.strip().isdigit():
            time = int(item)
        else:
            found.append(Rename(next(rest), next(rest), time))
    return found
