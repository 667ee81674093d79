"""Ranking entries, or commits, for a question, and saying how sure each match is.

The numbers here were chosen on half of the questions in `tests/benchmarks`.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from lean_log.index.entries import Index
from lean_log.index.text import WEIGHTS
from lean_log.model.hits import CLOSE
from lean_log.recall.clues import (
    Clue,
    Memory,
    looks_like_path,
    paths_named,
    phrase_clue,
    rarity,
    rows_named,
    term_clue,
)
from lean_log.recall.english import STOP_WORDS, is_plain
from lean_log.recall.terms import Term, compounds_of, phrase_of, terms_of

_CANDIDATES = 300
_CANDIDATES_FOR_A_PATH = 30
_MOST_ROWS_SCORED = 10_000
_MOST_MODIFIED = 100
# Below 1, holding another word counts for more than holding one word often.
_STRENGTH_POWER = 0.7
# A path that a row only speaks of, beside 1 for one that it touched.
_MENTIONED_PATH = 0.6
_RECENT_LIFT = 0.4
_RECENT_DECAY = 2
_MODIFIED_LIFT = 0.4
_PINNED_LIFT = 1.1
_FULL_STRENGTH = 0.8
# Below 1, a long question needs a smaller share of its words.
_LENGTH_POWER = 0.85
_CONFIDENCE_FOR_A_RARE_WORD = 0.2
# Only an id or a SHA is certain.
CERTAIN = 1.0
_MOST_BY_WORDS = 0.99


class _Worth(NamedTuple):
    """What a kind of clue adds to a score, and how much of it a sure match needs."""

    score: float
    need: float


_WORD = _Worth(1, 1)
_PLAIN_WORD = _Worth(0.5, 0.2)
_RUN_OF_WORDS = _Worth(0.3, 0)
_NAME = _Worth(1, 0)
_WORD_OF_A_PATH = _Worth(0.3, 0)
_PATH = _Worth(1.5, 0)
_ANY_PATH = _Worth(0, 1.5)


class Match(NamedTuple):
    """Scores compare within one ranking; confidence compares between them too."""

    number: int
    score: float
    confidence: float


def ranked(
    memory: Memory, question: str, allowed: set[int] | None = None, modified: Sequence[str] = ()
) -> list[Match]:
    """Best first. `modified` are the files being worked on."""
    question = question.encode(errors="replace").decode().replace("\0", " ")
    candidates, clues = _clues(memory, question, allowed)
    lifts = _lifts(memory, candidates, modified)
    scores, confidences = _scores(clues), _confidences(clues)
    matches = [Match(number, score * lifts[number], confidences[number]) for number, score in scores.items()]
    matches.sort(key=lambda match: (match.score, match.number), reverse=True)
    named = [number for number in rows_named(memory, question) if allowed is None or number in allowed]
    best = 2 * matches[0].score if matches else 1
    return [Match(number, best, CERTAIN) for number in named] + [m for m in matches if m.number not in named]


def _clues(
    memory: Memory, question: str, allowed: set[int] | None
) -> tuple[set[int], list[tuple[Clue, _Worth]]]:
    """The rows worth scoring, and what the question's parts say about each."""
    touching = paths_named(memory, question)
    paths = [piece for piece in touching if looks_like_path(piece)]
    prose = " ".join(piece for piece in question.split() if piece not in paths)
    terms, path_terms = terms_of(memory.text, prose), terms_of(memory.text, " ".join(paths))
    among = _holding_words(memory, terms or path_terms, allowed)
    for numbers in touching.values():
        among.update([n for n in numbers if allowed is None or n in allowed][:_CANDIDATES_FOR_A_PATH])
    clues = _word_clues(memory, prose, terms, among)
    clues += [(phrase_clue(memory, term.word, among), _WORD_OF_A_PATH) for term in path_terms]
    by_path = {piece: _touch_clue(memory, numbers, among) for piece, numbers in touching.items()}
    for path in paths:
        by_path[path] = _with_mentions(by_path[path], phrase_clue(memory, phrase_of(path), among))
    clues += [(clue, _PATH) for clue in by_path.values()]
    if paths:
        # A task may name many files, and no one entry need touch them all.
        about_any = {number: 1.0 for path in paths for number in by_path[path].strengths}
        clues.append((Clue(min(by_path[path].rarity for path in paths), about_any), _ANY_PATH))
    return among, clues


def _word_clues(memory: Memory, prose: str, terms: list[Term], among: set[int]) -> list[tuple[Clue, _Worth]]:
    runs = dict.fromkeys((f"{first.word} {second.word}" for first, second in pairwise(terms)), _RUN_OF_WORDS)
    for compound in compounds_of(prose):
        # No term stands for the `d` of `d.ts`, so the whole must.
        runs[compound] = _RUN_OF_WORDS if STOP_WORDS.isdisjoint(compound.split()) else _NAME
    clues = [
        (term_clue(memory, term, among), _PLAIN_WORD if is_plain(term.word) else _WORD) for term in terms
    ]
    return clues + [(phrase_clue(memory, run, among), worth) for run, worth in runs.items()]


def _with_mentions(touched: Clue, mentioned: Clue) -> Clue:
    return Clue(touched.rarity, dict.fromkeys(mentioned.strengths, _MENTIONED_PATH) | touched.strengths)


def _holding_words(memory: Memory, terms: list[Term], allowed: set[int] | None) -> set[int]:
    """Rows that hold only related words count where there are few others."""
    found: set[int] = set()
    likely = [phrase for term in terms for phrase in term.spellings + term.guesses * term.is_guessed]
    related = [phrase for term in terms for phrase in term.guesses]
    for phrases in (likely, related):
        if phrases and len(found) < _CANDIDATES:
            rare = _rarest(memory, phrases) if allowed is None else phrases
            required = [phrases] if len(rare) == len(phrases) else [rare, phrases]
            best = memory.text.scored(required, WEIGHTS, allowed, _CANDIDATES - len(found))
            found.update(number for number, _ in best)
    return found


def _rarest(memory: Memory, phrases: list[str]) -> list[str]:
    """In a large log, scoring every row that holds only the commonest words would take most of the time."""
    by_rarity = sorted(phrases, key=memory.text.count)
    rows = 0
    for place, phrase in enumerate(by_rarity):
        holders = memory.text.count(phrase)
        if rows >= _CANDIDATES and rows + holders > _MOST_ROWS_SCORED:
            return by_rarity[:place]
        rows += holders
    return by_rarity


def _touch_clue(memory: Memory, touching: Collection[int], among: set[int]) -> Clue:
    return Clue(rarity(memory, len(touching)), dict.fromkeys(among.intersection(touching), 1))


def _scores(clues: list[tuple[Clue, _Worth]]) -> dict[int, float]:
    scores: defaultdict[int, float] = defaultdict(float)
    for clue, worth in clues:
        for number, strength in clue.strengths.items():
            scores[number] += worth.score * clue.rarity * strength**_STRENGTH_POWER
    return scores


def _confidences(clues: list[tuple[Clue, _Worth]]) -> dict[int, float]:
    """The share of the question that a row holds, by rarity. A few common words never make a sure match."""
    needed = sum(worth.need * clue.rarity for clue, worth in clues)
    needed = min(needed, needed**_LENGTH_POWER) or 1
    held: defaultdict[int, float] = defaultdict(float)
    for clue, worth in clues:
        for number, strength in clue.strengths.items():
            held[number] += worth.need * clue.rarity * min(1, strength / _FULL_STRENGTH)
    return {
        number: round(min(_MOST_BY_WORDS, amount / needed, CLOSE + _CONFIDENCE_FOR_A_RARE_WORD * amount), 2)
        for number, amount in held.items()
    }


def _lifts(memory: Memory, candidates: set[int], modified: Sequence[str]) -> dict[int, float]:
    """For recent work, for pinned entries, which do not age, and for the rarest modified file of a row."""
    lifts = {
        number: 1 + _RECENT_LIFT * math.exp(-_RECENT_DECAY * newer / max(len(candidates), 20))
        for newer, number in enumerate(memory.by_time(candidates))
    }
    if isinstance(memory, Index):
        lifts |= dict.fromkeys(candidates.intersection(memory.pinned()), (1 + _RECENT_LIFT) * _PINNED_LIFT)
    rarest: dict[int, float] = {}
    for path in modified[:_MOST_MODIFIED]:
        clue = _touch_clue(memory, memory.touching([path]), candidates)
        rarest |= {number: max(clue.rarity, rarest.get(number, 0)) for number in clue.strengths}
    return {number: lift * (1 + _MODIFIED_LIFT * rarest.get(number, 0)) for number, lift in lifts.items()}
