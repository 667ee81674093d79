"""What `report` tells of a branch or a period."""

from typing import NamedTuple

from lean_log.model.entry import Entry


class Item(NamedTuple):
    """`related` are the problems that it solves or was tried for, or the entries that it replaces."""

    entry: Entry
    related: list[Entry]


class Review(NamedTuple):
    """`scope` names the range, or a period that nobody asked for. The lists are oldest first."""

    scope: str
    changes: list[Item]
    replacements: list[Item]
    dead_ends: list[Item]
    still_open: list[Item]
    dropped: list[Item]
    uncovered_files: list[str]
