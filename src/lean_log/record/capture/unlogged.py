"""Work that no entry has recorded yet."""

from contextlib import nullcontext
from pathlib import Path

from lean_log.record.capture.recorder import Recorder
from lean_log.record.capture.work import last_with_work
from lean_log.store.lock import folder_lock
from lean_log.store.snapshot import Snapshot
from lean_log.vcs.git import QuickGit
from lean_log.vcs.worktree import read_checkout


def unlogged_files(root: Path, log_path: Path, since: float, wait: bool = True) -> list[str]:
    """The files that the next `add` would record, of those changed after the last entry and `since`.

    Without `wait` there are none while another process writes the log: it is likely recording them.
    """
    folder = log_path.resolve().parent
    try:
        with folder_lock(folder, wait=wait) if folder.is_dir() else nullcontext(), Snapshot(log_path) as log:
            return _unlogged(QuickGit(root), log, since)
    except BlockingIOError:
        return []


def _unlogged(git: QuickGit, log: Snapshot, since: float) -> list[str]:
    last = last_with_work(log)
    # `add --no-diff` logs work without marking it as recorded; the entry's time covers that.
    if last and last.created_at and last.marks.state != "open":
        since = max(since, min(last.created_at.timestamp(), log.path.stat().st_mtime))
    # Before the first entry, only the reflog tells what was committed since then.
    base = git.resolve(f"HEAD@{{{int(since) - 1}}}") if since and not last else None
    files = Recorder(read_checkout(git), log).work(last, base).files
    return sorted(name for name in files if _changed_at(git.root / name) > since)


def _changed_at(path: Path) -> float:
    """A deleted file left its time on the folder."""
    status = next(place for place in (path, *path.parents) if place.is_symlink() or place.exists()).lstat()
    return max(status.st_mtime, status.st_ctime)
