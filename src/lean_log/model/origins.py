"""What `why` returns: where lines came from, and whether an entry's lines are still here."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.references import id_start

_PLACE = re.compile(r"(.+?)(?::|#(?=L))L?(\d{1,9})(?::\d+)?(?:[-–,]L?(\d{1,9})(?::\d+)?)?:?")


class Place(NamedTuple):
    """A file or folder, or the lines of a file from `first` to `last`."""

    path: str
    first: int | None = None
    last: int | None = None


class Lines(NamedTuple):
    """Neighbouring lines with one writer: an entry, a commit, or None if nothing recorded wrote them."""

    first: int
    last: int
    writer: Entry | None


class Gone(NamedTuple):
    """The lines that an entry added are not in this checkout. `removed_by` is an id, or empty.

    In a shared log they may just not have arrived yet, from the `branch` named or from another clone.
    """

    removed_by: str = ""
    is_unmerged: bool = False
    branch: str = ""

    @property
    def label(self) -> str:
        if self.is_unmerged:
            return f"not merged ({self.branch})" if self.branch else "not merged"
        return f"gone, removed by {id_start(self.removed_by)}" if self.removed_by else "gone"


class Origin(NamedTuple):
    """An entry or commit behind a place. `lines` is empty unless a range was asked about."""

    entry: Entry
    lines: Sequence[Lines] = ()
    gone: Gone | None = None


class Explanation(NamedTuple):
    """`total` also counts the origins beyond the limit."""

    place: Place
    origins: list[Origin]
    total: int


def place_named(target: str) -> Place:
    """`PATH`, `PATH:LINE`, `PATH:LINE:COLUMN`, `PATH:FIRST-LAST` or `PATH#LFIRST-LLAST`."""
    found = _PLACE.fullmatch(target)
    if not found:
        return Place(target)
    return Place(found[1], int(found[2]), int(found[3] or found[2]))


def line_numbers(runs: Sequence[Lines]) -> str:
    """Such as `3 10-14`."""
    return " ".join(str(run.first) if run.first == run.last else f"{run.first}-{run.last}" for run in runs)
