"""Finding a few entries by id without parsing the rest of the log."""

import io
from collections.abc import Collection

from lean_log.model.entry import Entry
from lean_log.model.problems import Problem
from lean_log.store.lines import line_batches
from lean_log.store.snapshot import Snapshot

_TAIL_BYTES = 2**20


def pick(log: Snapshot, ids: Collection[str]) -> dict[str, Entry]:
    """Those of `ids` that the log holds."""
    picked = _pick_from(log, ids, 0)
    return {e.id: e for e in log.entries() if e.id in ids} if picked is None else picked


def pick_from_end(log: Snapshot, ids: Collection[str]) -> dict[str, Entry]:
    """Those of `ids` that are among the last rows, at a cost that does not grow with the log."""
    return _pick_from(log, ids, log.size - _TAIL_BYTES) or {}


def _pick_from(log: Snapshot, ids: Collection[str], start: int) -> dict[str, Entry] | None:
    """None unless each such row is one sound line that starts with its id."""
    if log.head is None:
        return {}
    layout = log.head.layout
    if layout.columns[0] != "id":
        return None
    wanted, delimiter = {name.encode() for name in ids}, layout.delimiter.encode()
    lines = [log.read(layout.start, layout.end)]
    for batch in line_batches(log.file, max(start, layout.end), log.size):
        lines += [line for line in batch if line[: line.find(delimiter)].strip(b' \t"') in wanted]
    problems: list[Problem] = []
    with Snapshot(log.path, problems.append, io.BytesIO(b"".join(lines))) as few:
        picked = {entry.id: entry for entry in few.entries()}
    return None if problems else picked
