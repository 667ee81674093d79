"""Fitting entries into a number of tokens."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lean_log.log import Log
from lean_log.model.entry import Entry
from lean_log.recall.context import Recalled
from lean_log.recall.tokens import estimate_tokens
from lean_log.render.machine import NO_ENTRIES, json_line, table_csv

DEFAULT_BUDGET = 800
BRIEF_HEADER = ("id", "date", "why", "name")
CONTEXT_HEADER = (*BRIEF_HEADER, "problem", "cause", "solution", "action", "files")
# No row costs less, so a budget never needs more candidates than budget // this.
_CHEAPEST_ROW = 16
_MOST_ROWS = 200
_SHARE_FOR_LINES = 0.55
_NAME_LENGTH = 90
_SHORTEST_CUT = 60
_FILES_SHOWN = 5
# A text is never cheaper than this, so a longer one need not be priced.
MOST_CHARACTERS_A_TOKEN = 20

Row = tuple[str, ...]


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


def context_row(item: Recalled, detail: int | None) -> Row:
    """A line for `detail` 0, every text whole for None, else each cut at that many characters."""
    entry = item.entry
    # A match needs no label, and the column then often goes.
    reason = "" if item.reason == "match" else item.reason
    line = (item.short_id, entry["created-at"][:10] if entry.created_at else "", reason)
    if detail == 0:
        return (*line, cut_at(entry.name or entry.problem, _NAME_LENGTH), "", "", "", "", "")
    hidden = len(entry.files) - _FILES_SHOWN
    files = " ".join(entry.files[:_FILES_SHOWN]) + (f" +{hidden} more" if hidden > 0 else "")
    texts = (entry.name, entry.problem, entry.cause, entry.solution, entry.action, files)
    return (*line, *(text if detail is None else cut_at(text, detail) for text in texts))


def context_text(
    log: Log,
    question: str,
    budget: int,
    more: str = "l-log view ID for detail, l-log search WORDS for more",
    *,
    as_json: bool = False,
) -> tuple[list[Row], str]:
    """The rows that fit, and the text that shows them: detail for the best entries, a line for the rest."""
    context = log.context(question, limit=min(budget // _CHEAPEST_ROW + 1, _MOST_ROWS))
    items = context.entries

    def text_of(rows: list[Row]) -> str:
        left_out = context.total - len(rows)
        if as_json:
            lines = [
                {name: cell for name, cell in zip(CONTEXT_HEADER, row, strict=True) if cell} for row in rows
            ]
            return "".join(
                map(json_line, [*lines, *([{"left-out": left_out, "more": more}] if left_out else [])])
            )
        is_cut = any(row != context_row(item, None) for row, item in zip(rows, items, strict=False))
        footer = f"# {left_out} of {context.total} entries left out; {more}\n" if left_out else f"# {more}\n"
        return (table_csv(CONTEXT_HEADER, rows) if rows else "") + footer * (bool(left_out) or is_cut)

    def fits(rows: list[Row], room: float = budget) -> bool:
        return is_within(text_of(rows), room)

    if not items:
        text = "" if as_json else NO_ENTRIES
        return [], text if estimate_tokens(text) <= budget else ""
    lines = [context_row(item, 0) for item in items]
    reserved = estimate_tokens(text_of([])) * (1 - _SHARE_FOR_LINES)
    count = most_that_fit(len(lines), lambda n: fits(lines[:n], budget * _SHARE_FOR_LINES + reserved))
    rows = lines[: max(count, most_that_fit(min(3, len(lines)), lambda n: fits(lines[:n])))]

    def with_detail(place: int, detail: int | None) -> list[Row]:
        return [*rows[:place], context_row(items[place], detail), *rows[place + 1 :]]

    detailed = 0
    while detailed < len(rows) and fits(with_detail(detailed, None)):
        rows = with_detail(detailed, None)
        detailed += 1
    # A leading entry that is too long to show whole is still worth its beginning.
    if detailed < min(2, len(rows)):
        length = most_that_fit(budget * 4, lambda n: fits(with_detail(detailed, n)))
        rows = with_detail(detailed, length) if length >= _SHORTEST_CUT else rows
    spare = lines[len(rows) :]
    rows = rows + spare[: most_that_fit(len(spare), lambda n: fits(rows + spare[:n]))]
    return (rows, text_of(rows)) if fits(rows) else ([], "")
