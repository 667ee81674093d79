"""Work that no entry has recorded yet."""

from contextlib import nullcontext
from pathlib import Path

from lean_log.record.capture import Recorder
from lean_log.record.work import last_with_work
from lean_log.store.lock import folder_lock
from lean_log.store.snapshot import Snapshot


def unlogged_files(root: Path, log_path: Path, since: float) -> list[str]:
    """The files that the next `add` would record, of those changed after the last entry and `since`."""
    with Snapshot(log_path) as log:
        last = last_with_work(log)
    # `add --no-diff` logs work without marking it as recorded; the entry's time covers that.
    if last and last.created_at:
        since = max(since, min(last.created_at.timestamp(), log_path.stat().st_mtime))
    folder = log_path.resolve().parent
    with folder_lock(folder) if folder.is_dir() else nullcontext():
        recorder = Recorder(root, log_path)
        # Before the first entry, only the reflog tells what was committed since then.
        base = recorder.tree.git.resolve(f"HEAD@{{{int(since) - 1}}}") if since and not last else None
        files = recorder.work(last, base).files
    return [name for name in files if _changed_at(root / name) > since]


def _changed_at(path: Path) -> float:
    """A deleted file left its time on the folder."""
    status = next(place for place in (path, *path.parents) if place.is_symlink() or place.exists()).lstat()
    return max(status.st_mtime, status.st_ctime)
