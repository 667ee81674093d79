"""What a repair, a merge or a sync did."""

from pathlib import Path
from typing import NamedTuple

from lean_log.model.problems import Problem


class Repair(NamedTuple):
    """`backup` is None if nothing had to change. `set_aside` is text that only the backup holds."""

    backup: Path | None
    fixed: list[Problem]
    set_aside: list[Problem]
    remaining: list[Problem]


class Changes(NamedTuple):
    """What a merge or a sync did to one side."""

    added: int
    updated: int
    removed: int


class Synced(NamedTuple):
    received: Changes
    sent: Changes
