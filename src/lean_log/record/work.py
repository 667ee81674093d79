"""What `add` takes from git: the commit, the diff and the files. Whatever goes wrong, the entry is saved."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.errors import GitError, InputError
from lean_log.model.schema import MAX_CELL_BYTES, one_line
from lean_log.store.diffs import DiffFolder
from lean_log.store.snapshot import Snapshot

if TYPE_CHECKING:
    from lean_log.record.capture import Recorder, Work

Note = Callable[[str], None]


class AddOptions(NamedTuple):
    """`root` is the repository whose work is recorded. `also_files` join those that the diff names."""

    root: Path | None
    diff: bool
    diff_base: str | None
    redact: bool
    also_files: tuple[str, ...] = ()


def last_with_work(log: Snapshot) -> Entry | None:
    """The entry that the next diff starts from. A to-do takes no credit, so it is passed over."""
    tail = log.tail()
    if not tail or not tail.rows:
        return None
    diffs = DiffFolder(log.path)
    for row in reversed(tail.rows):
        if row.entry.marks.state != "open" or diffs.has(row.entry.id):
            return row.entry
    return tail.rows[0].entry


def read_git(log: Snapshot, options: AddOptions, note: Note) -> "tuple[Recorder | None, Work | None]":
    if options.root is None:
        if options.diff_base:
            raise InputError("a diff base needs a git repository", "run this inside one")
        if options.diff:
            note("no git repository, so no diff")
        return None, None
    from lean_log.record.capture import Recorder

    recorder = work = None
    try:
        recorder = Recorder(options.root, log.path, keep_secrets=not options.redact)
        if options.diff:
            work = recorder.work(last_with_work(log), options.diff_base)
    except (GitError, OSError) as error:
        note(f"no diff: {error.cause if isinstance(error, GitError) else error}")
    if work and work.secret_files:
        note(f"left secret files out of the diff: {_some(work.secret_files)} (--no-redact keeps them)")
    if work and work.redactions:
        note(f"redacted {work.redactions} secret(s) in the diff (--no-redact keeps them)")
    if work and work.too_large:
        note(f"left out of the diff, which holds at most 1 MB: {_some(work.too_large)}")
    return recorder, work


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:10]) + (f" and {len(paths) - 10} more" if len(paths) > 10 else "")


def files_cell(paths: list[str]) -> str:
    """Folders stand in for their files when there are too many for one cell."""
    while len(cell := os.fsencode(",".join(paths))) > MAX_CELL_BYTES // 2:
        shorter = list(dict.fromkeys(os.path.dirname(path.rstrip("/")) + "/" for path in paths))
        paths = shorter if shorter != paths else paths[: len(paths) // 2]
    return one_line(cell.decode(errors="replace"))
