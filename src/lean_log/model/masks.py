"""What stands where a secret was, and how a masked copy of an entry wins over one that still has it."""

from collections.abc import Iterable, Mapping
from itertools import permutations
from typing import NamedTuple

from lean_log.model.schema import COLUMNS, LINK_COLUMNS, TIME_COLUMNS

MASK = "[REDACTED]"
# Masking an id, a link or a time would break the entry.
TEXT_COLUMNS = tuple(column for column in COLUMNS if column not in ("id", *LINK_COLUMNS, *TIME_COLUMNS))
SHORTEST_SECRET = 6

Cells = Mapping[str, str]


class Redacted(NamedTuple):
    """How much `redact` masked, and where the value still is: `commits`, the synced ref, and `files`."""

    entries: int
    diffs: int
    copies: int
    commits: tuple[str, ...] = ()
    is_synced: bool = False
    files: tuple[str, ...] = ()
    # False if git could not search its history, as in a partial clone.
    is_complete: bool = True


def is_more_masked(patch: bytes, other: bytes) -> bool:
    """Of two copies of a diff, the one with more masks counts."""
    return patch.count(MASK.encode()) > other.count(MASK.encode())


def with_masks_of(cells: Cells, copies: Iterable[Cells]) -> dict[str, str]:
    """`cells` without any value that one of an entry's `copies` holds and another has masked."""
    values = {
        value
        for plain, masked in permutations(copies, 2)
        for column, cell in masked.items()
        if MASK in cell and (value := _hidden_value(plain.get(column, ""), cell))
    }
    result = dict(cells)
    for value in sorted(values, key=len, reverse=True):
        result = {column: cell.replace(value, MASK) for column, cell in result.items()}
    return result


def _hidden_value(plain: str, masked: str) -> str | None:
    """The text that turns `plain` into `masked` when it is masked, if there is one."""
    added = masked.count(MASK) - plain.count(MASK)
    if added <= 0:
        return None
    length = (len(plain) - len(masked)) // added + len(MASK)
    start = masked.find(MASK)
    while start >= 0 and plain.startswith(MASK, start):
        start = masked.find(MASK, start + 1)
    value = plain[start : start + length]
    return value if len(value) >= SHORTEST_SECRET and plain.replace(value, MASK) == masked else None
