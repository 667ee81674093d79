"""Ranking entries for a question."""

from typing import NamedTuple

from lean_log.index.entries import Index
from lean_log.recall.search import closest


class Match(NamedTuple):
    number: int
    score: float
    confidence: float


def ranked(index: Index, question: str, allowed: set[int] | None = None) -> list[Match]:
    """Best first."""
    return [Match(number, score, score / (score + 6)) for number, score in closest(index, question, allowed)]
