"""Whether a log is shared. Comments in the `.gitignore` beside it say so, and reach every clone."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from lean_log.store.checkout import common_folder, main_work_tree

_NO_HOOK_SYNC = "# l-log: hooks do not sync {}."


class Sharing(NamedTuple):
    """`path` is the log that all worktrees use, and `name` its path from the top of each."""

    path: Path
    name: str
    hooks_sync: bool


def sharing_of(log: Path, root: Path | None) -> Sharing | None:
    """`log` is the shared log itself, or its place in the work tree `root`."""
    if root is None:
        return None
    home = main_work_tree(root) or common_folder(root) / "l-log" / "shared"
    log = Path(os.path.realpath(log.parent), log.name)
    # One may lie inside the other.
    tops = sorted((top for top in (root, home) if log.is_relative_to(top)), key=lambda top: len(top.parts))
    if not tops:
        return None
    name = log.relative_to(tops[-1])
    # A branch from before the log was shared lacks the comment.
    for top in dict.fromkeys((root, home)):
        lines = _lines(marker_beside(top / name))
        if shared_comment(log) in lines:
            return Sharing(home / name, name.as_posix(), _NO_HOOK_SYNC.format(log.name) not in lines)
    return None


def shared_comment(log: Path) -> str:
    return f"# l-log: {log.name} is shared, and travels by `l-log sync`."


def marker_beside(log: Path) -> Path:
    return log.parent / ".gitignore"


def marker_text(log: Path, *, hooks_sync: bool) -> bytes:
    """What the `.gitignore` beside `log` should hold. Its other lines stay."""
    shared, no_hook_sync = shared_comment(log), _NO_HOOK_SYNC.format(log.name)
    lines = [line for line in _lines(marker_beside(log)) if line != no_hook_sync]
    if shared not in lines:
        pattern = re.sub(r"([*?\[\\ ])", r"\\\1", log.name)
        lines += [shared, f"/{pattern}", f"/{pattern}.*.bak", "/diff/*.diff"]
    if not hooks_sync:
        lines.insert(lines.index(shared) + 1, no_hook_sync)
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _lines(path: Path) -> list[str]:
    try:
        return [os.fsdecode(line) for line in path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()]
    except OSError:
        return []
