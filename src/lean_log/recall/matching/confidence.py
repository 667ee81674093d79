"""How sure a match is: the share of the question that it holds, with rare words counting most."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lean_log.model.hits import CLOSE
from lean_log.recall.matching.clues import Clue

# A clue, and how much a sure match needs it.
Needed = tuple[Clue, float]

# Only an id or a SHA is certain.
CERTAIN = 1.0
_MOST_BY_WORDS = 0.99
_MOST_BY_GUESSES = CLOSE - 0.01
# A mention in a text somewhat longer than usual still counts in full.
_FULL_STRENGTH = 0.8
# Below 1, a long question needs a smaller share of its words.
_LENGTH_POWER = 0.85
# A few common words never make a sure match, even if they are the whole question.
_GAIN_FOR_A_RARE_WORD = 0.2
_ONE_SENTENCE = 0.8


def confidences(question: Sequence[Needed], sentences: Iterable[Sequence[Needed]]) -> dict[int, float]:
    """A prompt may ask in one sentence and chat in the others, so a row may also match that one alone."""
    best = _shares(question)
    for sentence in sentences:
        for number, share in _shares(sentence).items():
            best[number] = max(best[number], _ONE_SENTENCE * share)
    return {number: round(share, 2) for number, share in best.items()}


def _shares(clues: Sequence[Needed]) -> dict[int, float]:
    needed = sum(need * clue.rarity for clue, need in clues)
    needed = min(needed, needed**_LENGTH_POWER) or 1
    held: defaultdict[int, float] = defaultdict(float)
    as_typed: set[int] = set()
    for clue, need in clues:
        for number, strength in clue.strengths.items():
            held[number] += need * clue.rarity * min(1, strength / _FULL_STRENGTH)
            if need and number not in clue.guessed:
                as_typed.add(number)

    def share(number: int) -> float:
        most = _MOST_BY_WORDS if number in as_typed else _MOST_BY_GUESSES
        return min(most, held[number] / needed, CLOSE + _GAIN_FOR_A_RARE_WORD * held[number])

    return {number: share(number) for number in held}
