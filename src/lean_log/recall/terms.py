"""A question as terms: each telling word, with the phrases of the log that count as saying it."""

from itertools import pairwise
from typing import NamedTuple

from lean_log.index.text import Words
from lean_log.index.words import character_pairs, phrases_of, typed_words
from lean_log.recall.english import STOP_WORDS, is_plain, synonyms
from lean_log.recall.spellings import completions, corrections, other_endings

_MOST_WORDS = 32
# What a guess at the meaning is worth: where the log never uses the word itself, and where it does.
_GUESS = 0.7
_RELATED = 0.4
_PLAIN = 0.5
_NEIGHBOURS = 0.4
_COMPOUND = 1.0


class Term(NamedTuple):
    """`own` are spellings of the word, and `guesses` other words, each worth `guess_worth` of it."""

    own: list[str]
    guesses: list[str]
    guess_worth: float
    weight: float


class Terms(NamedTuple):
    """`phrases` are words in the question's order, with their worth. They lift a match but are not needed."""

    words: list[Term]
    phrases: dict[str, float]


def terms_of(words: Words, question: str) -> Terms:
    typed = typed_words(question)
    telling = [word for word in typed if word.lower() not in STOP_WORDS] or typed
    parts = [part for word in telling for part in character_pairs(phrases_of(word)[0]) or [word]]
    parts = list({part.lower(): part for part in parts}.values())[:_MOST_WORDS]
    plain = [phrases_of(part)[0] for part in parts]
    joined = {first + second: (first, second) for first, second in pairwise(plain)}
    terms = [_term(words, part, [both for both, pair in joined.items() if spelled in pair])
             for part, spelled in zip(parts, plain, strict=True)]
    phrases = {f"{first} {second}": _NEIGHBOURS for first, second in pairwise(plain)}
    return Terms(terms, phrases | dict.fromkeys(_compounds(question), _COMPOUND))


def _term(words: Words, typed: str, joined: list[str]) -> Term:
    """`joined` has the word run together with a neighbour: `standup` for `stand up`."""
    word, *parts = phrases_of(typed)
    own = list(dict.fromkeys([word, *parts, *other_endings(words, typed), *words.known(joined)]))
    weight = _PLAIN if is_plain(word) else 1
    if not word.isalpha():
        return Term(own, [], 0, weight)
    guesses = completions(words, word) + synonyms(word)
    if any(map(words.holds, own)):
        return Term(own, guesses, _RELATED, weight)
    return Term(own, guesses or corrections(words, word), _GUESS, weight)


def _compounds(question: str) -> list[str]:
    """`d.ts` and `tech-stack` say more than their parts."""
    pieces = (typed_words(piece) for piece in question.split()[:_MOST_WORDS] if "'" not in piece)
    return [" ".join(phrases_of(word)[0] for word in piece) for piece in pieces if 1 < len(piece) <= _MOST_WORDS]
