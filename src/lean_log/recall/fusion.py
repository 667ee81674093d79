"""Ranking by meaning and words together, and how sure that ranking is.

One vector for each entry finds a few finalists. They are then compared token by token: each token of the
question looks for its nearest in the entry, its echo. A task from another project may resemble an entry as a
whole, but the tokens that name its subject find no echo.
"""

import heapq
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple, SupportsFloat

import numpy as np

from lean_log.index.encoder import Encoder, Reading
from lean_log.index.entries import Index
from lean_log.index.meanings import Meanings
from lean_log.model.hits import CLOSE, SURE
from lean_log.store.model_choice import Floors

# An entry's number, its score and its confidence.
Rated = tuple[int, float, float]

# Before a question the model reads what is new among the last entries, and a few older ones.
_LAST_ALWAYS_READ = 128
_OLDER_READ_EACH_TIME = 4
_FINALISTS = 8
_FINALISTS_BY_WORDS = 3
_WORDS_WEIGHT = 0.1
_ECHO_WEIGHT = 4
# A finalist whose merit is 0.23 lower gets half the score.
_SCORE_FALL = 3
# A small log says little about how alike its entries usually are, so these stand in for more.
_USUAL_PRIOR = (0.05,) * 8
_CHANCE_GROWTH = 0.06
_EVIDENCE = (0.4, 0.8, 1.3, 2)
_CONFIDENCE = (0, CLOSE, SURE, 1)


class _Likeness(NamedTuple):
    """Each is 0 for unrelated texts and 1 for equal ones. `weak_echo` is of the worse half of the tokens."""

    whole: float
    echo: float
    weak_echo: float


def fused(
    index: Index,
    encoder: Encoder,
    floors: Floors,
    question: str,
    by_words: Sequence[Rated],
    allowed: Collection[int] | None,
) -> Sequence[Rated]:
    """Best first. The best score stays what words gave, so that it compares with commits as before."""
    if not encoder.knows_language_of(question):
        return by_words
    meanings = Meanings(index, encoder)
    for number in meanings.unread(_LAST_ALWAYS_READ) + meanings.unread()[:_OLDER_READ_EACH_TIME]:
        meanings.of(number)
    ranked = _ranked(meanings, encoder.read(question), floors, by_words, allowed)
    meanings.save()
    return ranked


def _ranked(
    meanings: Meanings,
    asked: Reading,
    floors: Floors,
    by_words: Sequence[Rated],
    allowed: Collection[int] | None,
) -> Sequence[Rated]:
    wholes = {
        number: _above(floors.whole, cosine) for number, cosine in meanings.similarities(asked.whole).items()
    }
    best_score = by_words[0][1] if by_words else 1
    word_share = {number: score / best_score for number, score, _ in by_words}
    word_confidence = {number: confidence for number, _, confidence in by_words}
    finalists = {n: _likeness(asked, meanings.of(n), floors) for n in _finalists(wholes, word_share, allowed)}
    if not finalists:
        return by_words

    merits = {number: _merit(like, word_share.get(number, 0)) for number, like in finalists.items()}
    best_merit = max(merits.values())
    usual = float(np.mean([*wholes.values(), *_USUAL_PRIOR]))
    ranked = [
        (
            number,
            best_score * math.exp(_SCORE_FALL * (merits[number] - best_merit)),
            _confidence(finalists[number], usual, len(wholes), word_confidence.get(number, 0)),
        )
        for number in sorted(merits, key=lambda number: (merits[number], number), reverse=True)
    ]
    _, last_score, last_confidence = ranked[-1]
    others = (number for number in word_share if number not in finalists)
    return ranked + [
        (n, last_score * word_share[n], min(last_confidence, word_confidence[n])) for n in others
    ]


def _finalists(
    wholes: dict[int, float], word_share: dict[int, float], allowed: Collection[int] | None
) -> set[int]:
    """The best by words are among them, as the model may not have read those yet."""
    candidates = wholes if allowed is None else wholes.keys() & allowed
    nearest = heapq.nlargest(
        _FINALISTS, candidates, key=lambda number: wholes[number] + _WORDS_WEIGHT * word_share.get(number, 0)
    )
    return {*nearest, *list(word_share)[:_FINALISTS_BY_WORDS]}


def _likeness(asked: Reading, entry: Reading, floors: Floors) -> _Likeness:
    echoes = np.sort((asked.tokens @ entry.tokens.T).max(axis=1))
    weaker = echoes[: (len(echoes) + 1) // 2]
    return _Likeness(
        _above(floors.whole, asked.whole @ entry.whole),
        _above(floors.token, echoes.mean()),
        _above(floors.token, weaker.mean()),
    )


def _above(floor: float, cosine: SupportsFloat) -> float:
    """Puts every model on one scale."""
    return (float(cosine) - floor) / (1 - floor)


def _merit(like: _Likeness, word_share: float) -> float:
    return like.whole + _ECHO_WEIGHT * like.echo + _WORDS_WEIGHT * word_share


def _confidence(like: _Likeness, usual: float, entries: int, by_words: float) -> float:
    # The more entries there are, the more alike the best is by chance.
    chance = usual + _CHANCE_GROWTH * math.log(max(1, entries / 100))
    evidence = like.whole - chance + 2 * like.weak_echo
    return float(np.interp(evidence, _EVIDENCE, _CONFIDENCE))
