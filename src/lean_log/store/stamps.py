"""Telling by a stat whether files have changed."""

import os
from collections.abc import Iterable
from pathlib import Path

from lean_log.store.diffs import DiffFolder

Stamps = dict[str, list[int] | None]


def stamps_of(paths: Iterable[Path | str]) -> Stamps:
    stamps: Stamps = {}
    for path in paths:
        try:
            status = os.stat(path)
            stamps[str(path)] = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        except OSError:
            stamps[str(path)] = None
    return stamps


def log_stamps(log_path: Path) -> Stamps:
    """The folder's stamp changes when a diff is added, replaced or deleted."""
    return stamps_of([log_path, DiffFolder(log_path).folder])
