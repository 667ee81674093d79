"""Noticing that a new entry repeats an open one or the last one."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lean_log.index.source import WHOLLY_READ_BYTES, Source
from lean_log.model.entry import Entry
from lean_log.model.references import id_start
from lean_log.model.state import SOLVED
from lean_log.recall.matching.english import STOP_WORDS
from lean_log.store.snapshot import Snapshot
from lean_log.store.standings import standings_among

if TYPE_CHECKING:
    from lean_log.index.entries import Index

_ROWS_AT_THE_END = 100
_MOST_CHECKED = 10
_CANDIDATES_EACH = 20
_LONGEST_TEXT = 2000
# The share of their words that two entries have in common.
_CLOSE = 0.7
_FEWEST_TELLING = 4


def possible_twins(source: Source, new: Sequence[Entry]) -> list[Entry]:
    """Ask before adding, while the index may still be warm. An import of many entries is not checked."""
    if not 0 < len(new) <= _MOST_CHECKED:
        return []
    return source.quiet().ask_if_warm(lambda index: _from_index(index, new), _from_the_end)


def twin_note(new: Entry, candidates: Iterable[Entry]) -> str:
    linked = {*new.cause_ids, *new.effect_ids, *new.marks.replaces}
    likeness = {old: _likeness(new, old) for old in candidates}
    twins = [old for old in likeness if likeness[old] >= _CLOSE]
    if not twins or any(twin.id in linked for twin in twins):
        return ""
    twin = max(twins, key=likeness.__getitem__)
    old_id, update = id_start(twin.id), f"l-log update {id_start(new.id)}"
    if twin.state != "open":
        return f"this repeats the last entry, {old_id}; if it takes its place: {update} --replaces={old_id}"
    if new.solution:
        causes = ",".join([*map(id_start, new.cause_ids), old_id])
        return f"this repeats {old_id}, which is open; to link them: {update} --causeIds={causes}"
    return f"this repeats {old_id}, which is open; if it takes its place: {update} --replaces={old_id}"


def _from_index(index: "Index", new: Sequence[Entry]) -> list[Entry]:
    numbers = index.in_state("open", _ROWS_AT_THE_END)
    for entry in new:
        for text in (entry.name, entry.problem):
            longest = sorted(re.findall(r"[^\W_]+", text[:_LONGEST_TEXT]), key=len)[-3:]
            numbers += index.open_holding(longest, _CANDIDATES_EACH)
    return [index.get("last"), *index.entries(set(numbers))] if index.size else []


def _from_the_end(log: Snapshot) -> list[Entry]:
    tail = log.tail(_ROWS_AT_THE_END) if log.size >= WHOLLY_READ_BYTES else None
    entries = [row.entry for row in tail.rows] if tail else list(log.entries())
    # What solves or replaces an entry stands after it, so the log's end tells its own states.
    standings = standings_among(lambda: entries)
    for entry in entries:
        entry.with_standing(standings.get(entry.id, SOLVED))
    return [entry for entry in entries if entry.state == "open" or entry is entries[-1]]


def _likeness(new: Entry, old: Entry) -> float:
    problems = _words(new.problem), _words(old.problem)
    whole = _overlap(problems[0] | _words(new.name), problems[1] | _words(old.name))
    if old.state == "open" and len(problems[1]) >= _FEWEST_TELLING:
        # A fix has its own title, but often the same problem.
        return max(whole, _overlap(*problems))
    return whole


def _words(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", text[:_LONGEST_TEXT].lower())
    return {re.sub("(?<=...)(e?s|ed|ing|e)$", "", word) for word in words if word not in STOP_WORDS}


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(1, len(first | second))
