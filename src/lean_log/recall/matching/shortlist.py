"""The rows that are worth scoring for a question, however large the log."""

from collections.abc import Iterable

from lean_log.index.text import WEIGHTS
from lean_log.recall.matching.clues import Memory
from lean_log.recall.matching.terms import Term

_BY_WORDS = 300
_FOR_A_PATH = 30
_MOST_ROWS_COMPARED = 10_000


def shortlist(
    memory: Memory, terms: list[Term], touching: Iterable[list[int]], allowed: set[int] | None
) -> set[int]:
    """The best by BM25, and the last few that touched each path. Related words count where these are few."""
    found: set[int] = set()
    likely = [phrase for term in terms for phrase in term.spellings + term.guesses * term.is_guessed]
    related = [phrase for term in terms for phrase in term.guesses]
    for phrases in (likely, related):
        if phrases and len(found) < _BY_WORDS:
            rare = _rarest(memory, phrases) if allowed is None else phrases
            required = [phrases] if len(rare) == len(phrases) else [rare, phrases]
            best = memory.text.scored(required, WEIGHTS, allowed, _BY_WORDS - len(found))
            found.update(number for number, _ in best)
    for numbers in touching:
        found.update([number for number in numbers if allowed is None or number in allowed][:_FOR_A_PATH])
    return found


def _rarest(memory: Memory, phrases: list[str]) -> list[str]:
    """In a large log, comparing every row that holds only the commonest words would take most of the time."""
    by_rarity = sorted(phrases, key=memory.text.count)
    rows = 0
    for place, phrase in enumerate(by_rarity):
        holders = memory.text.count(phrase)
        if rows >= _BY_WORDS and rows + holders > _MOST_ROWS_COMPARED:
            return by_rarity[:place]
        rows += holders
    return by_rarity
