"""What an agent should know before a task, most important first."""

from collections.abc import Iterable
from typing import NamedTuple

from lean_log.index.entries import Index
from lean_log.model.entry import Entry
from lean_log.recall.browse import solved_by
from lean_log.recall.graph import related
from lean_log.recall.search import closest, search

_LEADERS = 3
_LINKS_EACH = 4
# A match that scores under this share of the best one is noise.
_WEAKEST = 0.2


class Recalled(NamedTuple):
    """`reason` is match, latest, open or file modified; or cause of, effect of or solved by, with an id."""

    entry: Entry
    short_id: str
    reason: str


class Context(NamedTuple):
    """`total` counts the whole log."""

    entries: list[Recalled]
    total: int


def for_question(index: Index, question: str, limit: int) -> Context:
    scored = closest(index, question)
    matches = [n for n, score in scored[:limit] if score >= _WEAKEST * scored[0][1]]
    matches = matches or search(index, question, limit=limit).numbers
    picks = [(n, "match") for n in matches[:_LEADERS]]
    for leader in index.entries(matches[:_LEADERS]):
        for step in related(index, leader.id, depth=1, inferred=False)[:_LINKS_EACH]:
            if step.node.position is not None:
                picks.append((step.node.position, f"{step.relation} of {index.short_id(leader.id)}"))
    return _context(index, [*picks, *((n, "match") for n in matches[_LEADERS:])], limit)


def for_now(index: Index, modified_files: Iterable[str], limit: int) -> Context:
    latest, unsolved = index.by_time(limit), index.open_problems(limit)
    groups = {
        "latest": latest,
        "open": unsolved,
        "file modified": index.touching(modified_files, limit),
    }
    # The groups take turns, so that a small budget shows some of each.
    picks = [
        (numbers[turn], "open" if numbers[turn] in unsolved else reason)
        for turn in range(limit)
        for reason, numbers in groups.items()
        if turn < len(numbers)
    ]
    return _context(index, picks, limit)


def _context(index: Index, picks: list[tuple[int, str]], limit: int) -> Context:
    reasons: dict[int, str] = {}
    for n, reason in picks:
        if n not in reasons or (reasons[n], reason) == ("latest", "file modified"):
            reasons[n] = reason
    entries = index.entries(list(reasons)[:limit])
    recalled = [
        Recalled(e, index.short_id(e.id), _with_solver(index, e, reason))
        for e, reason in zip(entries, reasons.values(), strict=False)
    ]
    return Context(recalled, index.size)


def _with_solver(index: Index, entry: Entry, reason: str) -> str:
    """Without this, a problem that a later entry solved would read as work left to do."""
    solver = None if entry.solution or reason.startswith("cause") else solved_by(index, entry.id)
    return reason if solver is None else f"solved by {index.short_id(index.entry(solver).id)}"
