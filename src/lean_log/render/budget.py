"""Fitting entries into a number of tokens."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.tokens import estimate_tokens

# A text is never cheaper than this, so a longer one need not be priced.
MOST_CHARACTERS_A_TOKEN = 20


class Fitted(NamedTuple):
    """Rendered, `entries` and `notice` fit the budget together. `notice` says what was left out."""

    entries: Sequence[Entry]
    notice: str


def is_within(text: str, budget: float) -> bool:
    return len(text) < budget * MOST_CHARACTERS_A_TOKEN and estimate_tokens(text) <= budget


def most_that_fit(count: int, fits: Callable[[int], bool]) -> int:
    """The largest number up to `count` that `fits`, or 0."""
    low, high = 0, count
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if fits(middle) else (low, middle - 1)
    return low


def fit_entries(
    found: Iterable[Entry], budget: int, render: Callable[[Sequence[Entry]], str], *, keep_last: bool = False
) -> Fitted:
    """Whole rows only: as many as fit of the first entries, or of the last."""
    # A row costs at least a token, so no more than `budget` of them are ever held.
    if isinstance(found, Sequence) and not keep_last:
        total, entries = len(found), list(found[:budget])
    else:
        numbered = deque(enumerate(found, 1), budget if keep_last else None)
        total, entries = numbered[-1][0] if numbered else 0, [entry for _, entry in numbered]

    def attempt(count: int) -> Fitted:
        shown = entries[len(entries) - count :] if keep_last else entries[:count]
        advice = "raise --budget or choose --columns"
        notice = f"{total - count} of {total} entries left out; {advice}" if count < total else ""
        return Fitted(shown, notice)

    def fits(count: int) -> bool:
        shown, notice = attempt(count)
        return is_within(render(shown) + (notice and f"Note: {notice}\n"), budget)

    return attempt(len(entries) if fits(len(entries)) else most_that_fit(len(entries), fits))


def cut_at(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"
