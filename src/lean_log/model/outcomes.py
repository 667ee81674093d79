"""What a repair, a merge, a sync or sharing a log did."""

from pathlib import Path
from typing import Literal, NamedTuple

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


class Shared(NamedTuple):
    """What sharing a log did to `marker`, the `.gitignore` beside it, and how many files left git's index."""

    marker: Path
    action: Literal["create", "update"] | None
    untracked: int
    hooks_sync: bool
