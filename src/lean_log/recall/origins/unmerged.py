"""In a shared log, telling work that has not arrived in this checkout from work that was here and is gone."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.recall.origins.added import FORMATTERS_CHOICE, Added
from lean_log.store.checkout import common_folder, current_branch, git_folder
from lean_log.store.kept import Kept
from lean_log.store.places import cache_folder, path_key
from lean_log.store.sharing import sharing_of
from lean_log.store.stamps import stamps_of
from lean_log.vcs import versions
from lean_log.vcs.git import QuickGit

Missing = Mapping[Entry, list[Added]]

_HEAD_FILES = ("HEAD", "logs/HEAD", "reftable/tables.list")
# Other commits share a few lines by chance.
_ENOUGH_ARRIVED = 1 / 3


def unmerged(source: Source, missing: Missing) -> dict[str, str]:
    """Of the entries with these missing lines, those that HEAD never had, each with the branch to name."""
    root = source.repository
    if not (root and missing and sharing_of(source.path, root)):
        return {}
    branch = current_branch(root)
    # What was written on this very branch, here, and never committed, was given up.
    own = Kept(source.path).entries() if any(entry.marks.branch == branch for entry in missing) else {}
    foreign = {e: lines for e, lines in missing.items() if e.marks.branch != branch or e.id not in own}
    arrived = _remembered_arrivals(root, branch, foreign)
    return {e.id: "" if e.marks.branch == branch else e.marks.branch for e in foreign if not arrived[e.id]}


def _remembered_arrivals(root: Path, branch: str, missing: Missing) -> dict[str, bool]:
    """The answers hold until HEAD moves."""
    cache = cache_folder() / "unmerged" / f"{path_key(root)}.json"
    own, common = git_folder(root), common_folder(root)
    head = stamps_of([*(own / name for name in _HEAD_FILES), common / "refs/heads" / (branch or "HEAD")])
    arrived: dict[str, bool] = {}
    with suppress(OSError, ValueError, TypeError):
        then, answers = json.loads(cache.read_bytes())
        arrived = answers if then == head else {}
    if unknown := {entry: lines for entry, lines in missing.items() if entry.id not in arrived}:
        arrived |= _arrivals(QuickGit(root), unknown)
        with suppress(OSError):
            cache.parent.mkdir(parents=True, exist_ok=True)
            cache.write_text(json.dumps([head, arrived]), encoding="utf-8")
    return arrived


def _arrivals(git: QuickGit, missing: Missing) -> dict[str, bool]:
    """By the lines, because a squash or a rebase keeps no commit of the branch."""
    paths = sorted(
        {line.path for lines in missing.values() for line in lines if versions.is_inside(line.path)}
    )
    since = min((entry.created_at for entry in missing if entry.created_at), default=None)
    changes = versions.changes_to(git, paths, since) if paths else []
    ever_added = b"".join(line for change in changes for line in change.added).translate(
        None, FORMATTERS_CHOICE
    )
    known_since = versions.known_since(git, changes)

    def has_arrived(entry: Entry, lines: list[Added]) -> bool:
        if not entry.created_at or entry.created_at.timestamp() < known_since:
            return True
        found = sum(line.text.translate(None, FORMATTERS_CHOICE) in ever_added for line in lines)
        return found >= _ENOUGH_ARRIVED * len(lines)

    return {entry.id: has_arrived(entry, lines) for entry, lines in missing.items()}
