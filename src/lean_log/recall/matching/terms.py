"""A question as terms: each telling word, with the phrases of the log that count as saying it."""

import re
from itertools import pairwise
from typing import NamedTuple

from lean_log.index.text import Words
from lean_log.index.words import character_pairs, phrases_of, typed_words
from lean_log.recall.matching.english import STOP_WORDS, synonyms
from lean_log.recall.matching.spellings import completions, corrections, other_endings, other_sha_lengths

_MOST_WORDS = 32
_SHORTEST_TYPO = 7
# What a guess at a word's meaning is worth: where the log never uses the word itself, and where it does.
_GUESS = 0.7
_RELATED = 0.5


class Term(NamedTuple):
    """`spellings` are the word itself, and `guesses` are other words, each worth `guess_worth` of it."""

    spellings: list[str]
    guesses: list[str]
    guess_worth: float
    # The log does not use the word, and `guesses` are words that differ from it by a slip.
    is_typo: bool = False

    @property
    def word(self) -> str:
        return self.spellings[0]

    @property
    def is_guessed(self) -> bool:
        return self.guess_worth == _GUESS


def terms_of(words: Words, question: str) -> list[Term]:
    typed = typed_words(question)
    telling = [word for word in typed if word.lower() not in STOP_WORDS] or typed
    parts = [part for word in telling for part in character_pairs(word) or [word]]
    parts = list({part.lower(): part for part in parts}.values())[:_MOST_WORDS]
    # A log may write `stand up` as `standup`.
    pairs = [(first.lower(), second.lower()) for first, second in pairwise(parts)]
    return [_term(words, part, ["".join(pair) for pair in pairs if part.lower() in pair]) for part in parts]


def spellings_of(words: Words, typed: str) -> list[str]:
    """The phrases that hold this word, the word itself first."""
    others = other_sha_lengths(words, typed) or other_endings(words, typed)
    return list(dict.fromkeys([*phrases_of(typed), *others]))


def phrase_of(text: str) -> str:
    return " ".join(phrases_of(word)[0] for word in typed_words(text)[:_MOST_WORDS])


def compounds_of(question: str) -> list[str]:
    """`d.ts` and `tech-stack` say more than their parts."""
    pieces = [piece for piece in question.split()[:_MOST_WORDS] if not re.search("['’]", piece)]
    return list(dict.fromkeys(phrase_of(piece) for piece in pieces if len(typed_words(piece)) > 1))


def _term(words: Words, typed: str, run_together: list[str]) -> Term:
    spellings = spellings_of(words, typed) + words.known(run_together)
    word = spellings[0]
    if not word.isalpha():
        return Term(spellings, [], 0)
    guesses = completions(words, word) + synonyms(word)
    if any(map(words.count, spellings)):
        return Term(spellings, guesses, _RELATED)
    if guesses:
        return Term(spellings, guesses, _GUESS)
    # A short word is a slip away from too many others.
    return Term(spellings, corrections(words, word), _GUESS, is_typo=len(word) >= _SHORTEST_TYPO)
