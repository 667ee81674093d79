"""The versions of a file that a repository holds: on branches, in stashes and in its history."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from lean_log.store.checkout import common_folder
from lean_log.vcs.git import Git

_MOST_BRANCHES = 200
_MOST_COMMITS = 500
_MOST_MOVES = 2000


class Change(NamedTuple):
    """What one commit did to some files. A merge has no lines."""

    commit: str
    time: int
    message: str
    added: list[bytes]
    removed: list[bytes]


def blobs_at(git: Git, places: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The blob at each revision and path, where there is one."""
    places = list(places)
    if not places:
        return {}
    names = os.fsencode("".join(f"{revision}:{path}\n" for revision, path in places))
    lines = git.run("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=names).splitlines()
    answers = (os.fsdecode(line).partition(" ") for line in lines)
    return {place: blob for place, (kind, _, blob) in zip(places, answers, strict=True) if kind == "blob"}


def contents(git: Git, blobs: Sequence[str | None]) -> Iterator[bytes | None]:
    read = git.blobs(list(filter(None, blobs)))
    return (next(read) if blob else None for blob in blobs)


def versions(git: Git, revisions: Iterable[str], path: str) -> dict[str, str]:
    """The blob of `path` in each of `revisions` that has the file."""
    found = blobs_at(git, ((revision, path) for revision in revisions))
    return {revision: blob for (revision, _), blob in found.items()}


def branches(git: Git, *, remote: bool) -> dict[str, str]:
    """The commit of each branch by its ref, of those last worked on. Local ones come first."""
    listing = ("for-each-ref", "--sort=-committerdate", f"--count={_MOST_BRANCHES}")
    kinds = ("refs/heads", "refs/remotes") if remote else ("refs/heads",)
    lines = [line for kind in kinds for line in git.text(*listing, kind).split("\n") if line]
    return {line.partition("\t")[2]: line.partition(" ")[0] for line in lines}


def stashed(git: Git) -> list[str]:
    """The commits of every stash: its work tree, its index and its untracked files."""
    code, output, _ = git.attempt("log", "--walk-reflogs", "--format=%H %P", "refs/stash", "--")
    stashes = (line.split() for line in ("" if code else output.decode()).splitlines())
    return [commit for stash, _, *parts in stashes for commit in (stash, *parts)]


def fork_point(git: Git, first: str, second: str) -> str | None:
    code, output, _ = git.attempt("merge-base", first, second)
    return None if code else output.decode().strip()


def head_moves(git: Git) -> list[tuple[str, str]]:
    """The commits where HEAD has been, each with what took it there."""
    listing = ("log", "--walk-reflogs", f"-{_MOST_MOVES}", "--format=%H %gs", "HEAD", "--")
    code, output, _ = git.attempt(*listing)
    lines = ("" if code else output.decode(errors="replace")).split("\n")
    return [(commit, reason) for commit, _, reason in (line.partition(" ") for line in lines if line)]


def changes_to(git: Git, paths: Sequence[str], since: datetime | None) -> list[Change]:
    """The latest commits in HEAD's history that changed `paths`, newest first."""
    patches = ("-p", "-U0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
    age = [f"--max-age={max(0, int(since.timestamp()) - 86400)}"] if since else []
    code, output, _ = git.attempt(
        "log", f"-{_MOST_COMMITS}", *age, *patches, "--format=%x00%x01%H %ct %B%x00%x02", "HEAD", "--", *paths
    )
    return [] if code else [_change(record) for record in output.split(b"\0\1")[1:]]


def _change(record: bytes) -> Change:
    heading, _, patch = record.partition(b"\0\2")
    commit, time, message = heading.decode(errors="replace").split(" ", 2)
    lines = patch.splitlines()
    added, removed = ([line[1:] for line in lines if line.startswith(mark)] for mark in (b"+", b"-"))
    return Change(commit, int(time), message, added, removed)


def known_since(git: Git, changes: Sequence[Change]) -> int:
    """The time before which `changes` tell nothing, because their list or the clone is cut short."""
    if len(changes) == _MOST_COMMITS:
        return changes[-1].time
    if (common_folder(git.root) / "shallow").exists():
        return int(git.text("log", "-1", "--max-parents=0", "--format=%ct", "HEAD", "--"))
    return 0


def is_inside(path: str) -> bool:
    """git refuses a whole command over one path that leads out of the work tree."""
    return not (path.startswith("/") or ".." in path.split("/") or "\0" in path)


def commit_that_wrote(git: Git, text: str, path: str, among: Sequence[str]) -> str | None:
    """The latest commit that put `text` into the file `path`, or took it out. `among` is for `git log`."""
    search = ("-1", "--format=%H", "--no-patch", "--text", f"-S{text}")
    code, output, _ = git.attempt("log", *search, *among, "--", path)
    return next(iter([] if code else output.decode().split()), None)


def before_deletions(git: Git, path: str, tips: Iterable[str], seen: Iterable[str]) -> list[str]:
    """The parents of commits, merges too, that deleted `path` and are in `tips` but not in `seen`."""
    revisions = "".join(f"{revision}\n" for revision in (*tips, *(f"^{commit}" for commit in seen)))
    deletions = ("--full-history", "-m", "--diff-filter=D", "--no-renames", "--no-patch", "--format=%P")
    listing = git.text("log", *deletions, "--ignore-missing", "--stdin", "--", path, stdin=revisions.encode())
    return list(dict.fromkeys(listing.split()))
