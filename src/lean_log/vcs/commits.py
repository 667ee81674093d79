"""Reading commits: their messages, files and patches."""

import re
from collections.abc import Sequence
from pathlib import Path

from lean_log.model.commit import CommitFacts
from lean_log.model.errors import GitError
from lean_log.vcs.git import QuickGit

# No message or path holds a NUL, and no path starts with a slash.
_START = "\0\0/(?=[0-9a-f]{40})"
_FORMAT = "--format=%x00%x00/%H%x00%P%x00%at%x00%an%x00%s%x00%b"
_PLAIN = ("--no-color", "--no-notes", "--encoding=UTF-8", "--root", "--no-ext-diff", "--no-textconv")
_TRAILER = re.compile(
    r"(?i)(?:[a-z]+(?:-[a-z]+)+|cc|fixes|closes|resolves|refs?|link|bug|issue|pr|reviewers?): "
    r"|\(cherry picked from |\W*generated with |#? ?conflicts:"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+•>$#|]|\d+[.)]) ")
_LAST_SECOND_OF_9999 = 253_402_300_799


def is_sha(text: str) -> bool:
    return re.fullmatch("[0-9a-fA-F]{7,64}", text) is not None


def full_sha(root: Path, prefix: str) -> str | None:
    """The commit whose SHA starts so, if there is just one."""
    try:
        return QuickGit(root).resolve(prefix + "^{commit}") if is_sha(prefix) else None
    except GitError:
        return None


def list_commits(root: Path, *revisions: str) -> list[str]:
    """SHAs, newest first. `revisions` are the arguments of `git rev-list`."""
    return QuickGit(root).run("rev-list", *revisions, "--").decode().split()


def read_commits(root: Path, shas: Sequence[str]) -> list[CommitFacts]:
    """In the order given."""
    if not shas:
        return []
    command = ("log", "--stdin", "--no-walk=unsorted", "-z", _FORMAT, *_PLAIN)
    listed = "\n".join(shas).encode()
    try:
        output = QuickGit(root).run(*command, "--name-only", "--no-renames", stdin=listed)
    except GitError:
        # A clone without trees still has the messages.
        output = QuickGit(root).run(*command, stdin=listed)
    return [_facts(record) for record in re.split(_START, output.decode(errors="replace"))[1:]]


def read_patches(root: Path, shas: Sequence[str]) -> list[bytes]:
    """What each commit changed. For a merge, what it brought in."""
    if not shas:
        return []
    options = ("--patch", "--find-renames", "-m", "--first-parent", "--src-prefix=a/", "--dst-prefix=b/")
    output = QuickGit(root).run("log", "--no-walk=unsorted", "--format=%x00/", *options, *_PLAIN, *shas, "--")
    return [patch.strip(b"\n") + b"\n" for patch in re.split(rb"(?m)^\0/\n", output)[1:]]


def _facts(record: str) -> CommitFacts:
    sha, parents, time, author, subject, body, *listed = record.split("\0")
    files = [path.lstrip("\n") for path in listed if path]
    seconds = min(int(time), _LAST_SECOND_OF_9999) if time.isdigit() else 0
    return CommitFacts(sha, parents.partition(" ")[0], seconds, author, subject, _prose(body), files)


def _prose(body: str) -> str:
    """A line for each paragraph or list item, and none for trailers."""
    paragraphs = [paragraph.splitlines() for paragraph in re.split(r"\n\s*\n", body.strip()) if paragraph]
    while paragraphs and any(map(_TRAILER.match, paragraphs[-1])):
        kept = _without_trailers(paragraphs.pop())
        if kept:
            paragraphs.append(kept)
            break
    return "\n".join(map(_unwrapped, paragraphs))


def _without_trailers(lines: list[str]) -> list[str]:
    """What follows a trailer is one too, whatever its name."""
    return lines[: next(place for place, line in enumerate(lines) if _TRAILER.match(line))]


def _unwrapped(lines: list[str]) -> str:
    return "".join(("\n" if _LIST_ITEM.match(line) else " ") + line.strip() for line in lines).strip()
