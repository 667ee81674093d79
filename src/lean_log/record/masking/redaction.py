"""Taking a leaked value out of everything that l-log keeps."""

import shutil
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from lean_log.model.errors import storage_errors
from lean_log.model.masks import Redacted
from lean_log.store.checkout import work_trees
from lean_log.store.diffs import DiffFolder
from lean_log.store.durable import replace_files
from lean_log.store.leaked import Leaked
from lean_log.store.leaks import LEAKS_FILE, Leaks
from lean_log.store.places import cache_folder, path_key
from lean_log.store.private import homes_of_clone
from lean_log.store.snapshot import Snapshot
from lean_log.store.writer import locked, rewrite
from lean_log.vcs.traces import traces_in_git

# Every cache is named after a hash, which a user's own file in the same folder is not.
_CACHE_NAMES = f"*/{'[0-9a-f]' * 12}*"


def redact_value(root: Path | None, log_path: Path, text: str) -> Redacted:
    leaked = Leaked(text)
    with locked(log_path) if log_path.parent.exists() else nullcontext():
        entries = _count_and_fix_ids(log_path, leaked)
        changes = dict(_masked_files(root, log_path, leaked))
        # First, so that if the process is killed, nothing that it has masked can come back.
        Leaks(log_path).remember(leaked.spellings)
        replace_files(changes)
        _clear_caches(root, log_path, leaked)
    diffs = sum(path.parent == DiffFolder(log_path).folder for path in changes)
    copies = len(changes.keys() - {log_path}) - diffs
    if root is None:
        return Redacted(entries, diffs, copies)
    traces = traces_in_git(root, log_path.parent, leaked.spellings)
    other_logs = [
        str(path) for path in _twins(root, log_path) if path.is_file() and leaked.is_in(path.read_bytes())
    ]
    files = [leaked.mask(name.encode(errors="replace")).decode() for name in (*traces.files, *other_logs)]
    return Redacted(
        entries, diffs, copies, traces.commits, traces.is_synced, tuple(files), traces.is_complete
    )


def _count_and_fix_ids(log_path: Path, leaked: Leaked) -> int:
    """The entries that hold the value. A row without an id gets it written: it is derived from the text."""
    with Snapshot(log_path) as log:
        if not leaked.is_in(log.read(0, log.size)):
            return 0
        rows = [row for row in list(log.scan()) if leaked.is_in(log.read(row.start, row.end))]
        if unnamed := [
            row.entry for row in rows if row.entry.id.encode() not in log.read(row.start, row.end)
        ]:
            rewrite(log, {entry.id: entry for entry in unnamed})
    return len({row.entry.id for row in rows})


def _masked_files(root: Path | None, log_path: Path, leaked: Leaked) -> Iterator[tuple[Path, bytes]]:
    for path in _files(root, log_path):
        with storage_errors("read", path):
            data = path.read_bytes()
        if path == log_path:
            hidden = leaked.mask_log(path, data)
        elif path.suffix == ".diff":
            hidden = leaked.mask_patch(data)
        elif path.parent.parent.name == "objects":
            hidden = leaked.mask_git_object(data)
            if hidden != data:
                path.chmod(0o600)
        else:
            hidden = leaked.mask(data)
        if hidden != data:
            yield path, hidden


def _files(root: Path | None, log_path: Path) -> list[Path]:
    """The log comes last, so that it never looks clean while a copy is not."""
    diffs = DiffFolder(log_path)
    backups = [path for path in log_path.parent.glob("*.bak") if path.name.startswith(f"{log_path.name}.")]
    private = [
        path
        for home in homes_of_clone(root or log_path)
        for path in home.rglob("*")
        if path.name not in (LEAKS_FILE, "index")
    ]
    found = [*private, *backups, *(diffs.path(name) for name in diffs.ids() if diffs.has(name)), log_path]
    return [path for path in found if path.is_file()]


def _clear_caches(root: Path | None, log_path: Path, leaked: Leaked) -> None:
    """This project's go whatever they hold, since an index keeps words in pieces."""
    places = [log_path, *([*work_trees(root), *_twins(root, log_path)] if root else [])]
    keys = tuple(map(path_key, places))
    for cache in cache_folder().glob(_CACHE_NAMES):
        if cache.parent.name == "private":
            continue
        with storage_errors("clear", cache):
            if cache.name.startswith(keys):
                shutil.rmtree(cache) if cache.is_dir() else cache.unlink(missing_ok=True)
            for path in (cache, *cache.rglob("*")):
                if path.is_file() and leaked.is_in(path.read_bytes()):
                    path.unlink()


def _twins(root: Path, log_path: Path) -> list[Path]:
    """The same log in the clone's other worktrees."""
    if not log_path.is_relative_to(root):
        return []
    return [tree / log_path.relative_to(root) for tree in work_trees(root) if tree != root]
