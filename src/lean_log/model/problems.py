"""Something wrong in a log that does not stop it being read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class Problem(NamedTuple):
    """`line` counts from 1, and is 0 where no line applies."""

    line: int
    kind: str
    detail: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.detail}" if self.line else self.detail


Report = Callable[[Problem], None]

# The kind for text that belongs to no entry, so that a rewrite cannot place it.
UNREADABLE = "unreadable"
BAD_TIME = "bad-time"


def ignore(_: object) -> None:
    """A listener that does not listen."""


def no_progress(done: int, total: int) -> None:
    """The same, for progress."""


def excerpt(text: str) -> str:
    text = text.strip()
    return repr(text if len(text) <= 60 else text[:60] + "…")


def some_of(names: Sequence[str], most: int) -> str:
    """Such as `a, b and 3 more`."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
