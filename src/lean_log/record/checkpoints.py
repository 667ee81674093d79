"""What l-log remembers about a work tree, kept in its git folder where `git status` never looks."""

import json
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lean_log.store.places import cache_folder, path_key

_KEPT = 20


class Checkpoint(NamedTuple):
    """The work tree as an entry left it. `unread` has the size and time of files too large to store."""

    entry_id: str
    has_diff: bool
    tree: str
    head: str | None
    reflog_mark: list[str]
    unread: dict[str, str]
    time: float


def state_folder(git_folder: Path, log_path: Path) -> Path:
    """Agents' sandboxes often make the git folder read-only, so there are other homes."""
    name = path_key(log_path)
    for folder in (git_folder / "l-log", cache_folder() / "work-trees"):
        with suppress(OSError):
            (folder / name / "objects").mkdir(parents=True, exist_ok=True)
            if os.access(folder / name, os.W_OK):
                return folder / name
    folder = Path(tempfile.mkdtemp(prefix="l-log-"))
    (folder / "objects").mkdir()
    return folder


def load_checkpoints(folder: Path) -> list[Checkpoint]:
    """Oldest first."""
    try:
        return [Checkpoint(*fields) for fields in json.loads((folder / "checkpoints.json").read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def save_checkpoints(folder: Path, checkpoints: list[Checkpoint]) -> None:
    kept = checkpoints[-_KEPT:]
    scratch = folder / "checkpoints.new"
    scratch.write_text(json.dumps(kept), encoding="utf-8")
    scratch.replace(folder / "checkpoints.json")
    pruned = folder / "pruned"
    if not pruned.exists() or pruned.stat().st_mtime < time.time() - 86400:
        # git renews the time of an object that it writes again, so older ones are in no checkpoint.
        for path in (folder / "objects").glob("??/*"):
            if path.stat().st_mtime < kept[0].time - 3600:
                path.chmod(0o600)
                path.unlink()
        pruned.touch()
