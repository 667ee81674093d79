"""Ranking entries, or commits, for a question. `tests/benchmarks` measures what each weight does."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from lean_log.index.entries import Index
from lean_log.index.words import typed_words
from lean_log.recall.matching.clues import (
    Clue,
    Memory,
    looks_like_path,
    paths_named,
    phrase_clue,
    rarity,
    rows_named,
    term_clue,
)
from lean_log.recall.matching.confidence import CERTAIN, Needed, confidences
from lean_log.recall.matching.english import STOP_WORDS, is_plain
from lean_log.recall.matching.shortlist import shortlist
from lean_log.recall.matching.terms import Term, compounds_of, phrase_of, terms_of

# Below 1, holding another word counts for more than holding one word often.
_STRENGTH_POWER = 0.7
# A path that a row only speaks of, beside 1 for one that it touched.
_MENTIONED_PATH = 0.6
_RECENT_LIFT = 0.4
_RECENT_DECAY = 2
_PINNED_LIFT = 1.1
# Fewer matches than this are not spread over the whole range from new to old.
_RECENT_SPAN = 20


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
_NOTHING = _Worth(0, 0)
# Two characters of an unspaced script that no row holds, which mostly straddle two words.
_STRAY_PAIR = _Worth(0, 0.4)
_Weighed = tuple[Clue, _Worth]


class Match(NamedTuple):
    """Scores compare within one ranking; confidence compares between them too."""

    number: int
    score: float
    confidence: float


def ranked(memory: Memory, question: str, allowed: set[int] | None = None) -> list[Match]:
    """Best first."""
    question = question.encode(errors="replace").decode().replace("\0", " ")
    touching = paths_named(memory, question)
    paths = [piece for piece in touching if looks_like_path(piece)]
    prose = " ".join(piece for piece in question.split() if piece not in paths)
    terms, path_terms = terms_of(memory.text, prose), terms_of(memory.text, " ".join(paths))
    among = shortlist(memory, terms or path_terms, touching.values(), allowed)
    by_word = {term.word: _weighed(term, term_clue(memory, term, among)) for term in terms}
    clues = [
        *by_word.values(),
        *_run_clues(memory, prose, terms, among),
        *((phrase_clue(memory, term.word, among), _WORD_OF_A_PATH) for term in path_terms),
        *_path_clues(memory, touching, among),
    ]
    lifts = _lifts(memory, among)
    sureness = confidences(_needs(clues), map(_needs, _sentences(question, by_word)))
    matches = [
        Match(number, score * lifts[number], sureness[number]) for number, score in _scores(clues).items()
    ]
    matches.sort(key=lambda match: (match.score, match.number), reverse=True)
    named = [number for number in rows_named(memory, question) if allowed is None or number in allowed]
    best = 2 * matches[0].score if matches else 1
    return [Match(number, best, CERTAIN) for number in named] + [m for m in matches if m.number not in named]


def _weighed(term: Term, clue: Clue) -> _Weighed:
    if is_plain(term.word):
        return clue, _PLAIN_WORD if clue.strengths else _NOTHING
    is_stray_pair = " " in term.word and not clue.strengths
    return clue, _STRAY_PAIR if is_stray_pair else _WORD


def _run_clues(memory: Memory, prose: str, terms: list[Term], among: set[int]) -> list[_Weighed]:
    runs = dict.fromkeys((f"{first.word} {second.word}" for first, second in pairwise(terms)), _RUN_OF_WORDS)
    for compound in compounds_of(prose):
        # No term stands for the `d` of `d.ts`, so the whole must.
        runs[compound] = _RUN_OF_WORDS if STOP_WORDS.isdisjoint(compound.split()) else _NAME
    return [(phrase_clue(memory, run, among), worth) for run, worth in runs.items()]


def _path_clues(memory: Memory, touching: dict[str, list[int]], among: set[int]) -> list[_Weighed]:
    """A bare word such as `Makefile` or `test` lifts what touched that file, but is needed only as a word."""
    touched = {piece: _touch_clue(memory, numbers, among) for piece, numbers in touching.items()}
    paths = {
        piece: _with_mentions(clue, phrase_clue(memory, phrase_of(piece), among))
        for piece, clue in touched.items()
        if looks_like_path(piece)
    }
    clues = [(clue, _PATH) for clue in (touched | paths).values()]
    if paths:
        # A task may name many files, and no one entry need touch them all.
        about_any = {number: 1.0 for clue in paths.values() for number in clue.strengths}
        clues.append((Clue(min(clue.rarity for clue in paths.values()), about_any), _ANY_PATH))
    return clues


def _sentences(question: str, by_word: dict[str, _Weighed]) -> Iterator[list[_Weighed]]:
    """The words of each sentence or line that says enough to be a question by itself."""
    for sentence in re.split(r"[.?!]\s|\n", question):
        words = {phrase_of(word) for word in typed_words(sentence)}
        clues = [weighed for word, weighed in by_word.items() if word in words]
        if sum(worth == _WORD for _, worth in clues) > 1:
            yield clues


def _needs(clues: list[_Weighed]) -> list[Needed]:
    return [(clue, worth.need) for clue, worth in clues]


def _with_mentions(touched: Clue, mentioned: Clue) -> Clue:
    return Clue(touched.rarity, dict.fromkeys(mentioned.strengths, _MENTIONED_PATH) | touched.strengths)


def _touch_clue(memory: Memory, touching: Collection[int], among: set[int]) -> Clue:
    return Clue(rarity(memory, len(touching)), dict.fromkeys(among.intersection(touching), 1))


def _scores(clues: list[_Weighed]) -> dict[int, float]:
    scores: defaultdict[int, float] = defaultdict(float)
    for clue, worth in clues:
        for number, strength in clue.strengths.items():
            scores[number] += worth.score * clue.rarity * strength**_STRENGTH_POWER
    return scores


def _lifts(memory: Memory, among: set[int]) -> dict[int, float]:
    """For recent work, and for pinned entries, which do not age."""
    lifts = {
        number: 1 + _RECENT_LIFT * math.exp(-_RECENT_DECAY * newer / max(len(among), _RECENT_SPAN))
        for newer, number in enumerate(memory.by_time(among))
    }
    if isinstance(memory, Index):
        lifts |= dict.fromkeys(among.intersection(memory.pinned()), (1 + _RECENT_LIFT) * _PINNED_LIFT)
    return lifts
