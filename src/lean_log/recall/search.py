"""Ranked search: whole words first, then substrings, and failing both the closest entries."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import chain, islice, pairwise
from string import ascii_lowercase
from typing import NamedTuple

from lean_log.index.entries import NO_LIMIT, Index
from lean_log.index.source import Source
from lean_log.index.words import character_pairs, query_words
from lean_log.model.entry import Entry
from lean_log.model.filters import Filter, exact_text, fold
from lean_log.recall.english import STOP_WORDS, synonyms

CLOSEST = 10
# For name, tags, problem, the other fields, and the parts of identifiers.
_WEIGHTS = (3, 1.5, 1.5, 1, 1)
_GUESS_WEIGHT = 0.7
_RELATED_WEIGHT = 0.4
_POOL = 200
_MOST_WORDS = 32


class Hits(NamedTuple):
    """Entry numbers, best first. With `are_closest`, none of them holds the whole query."""

    numbers: list[int]
    are_closest: bool


def found_entries(
    source: Source,
    query: str,
    where: Filter | None,
    limit: int | None,
    *,
    commits: bool = False,
    others: Sequence[Source] = (),
) -> Sequence[Entry]:
    def ask(index: Index) -> tuple[Sequence[Entry], bool]:
        hits = search(index, query, index.matching(where) if where else None, limit)
        return index.detached(hits.numbers), hits.are_closest

    entries, are_closest = source.ask(ask)
    if are_closest:
        source.note("no entry holds every word; these are the closest")
    return entries


def search(index: Index, query: str, allowed: set[int] | None = None, limit: int | None = None) -> Hits:
    query = query.strip().encode(errors="replace").decode().replace("\0", " ")
    if not query or limit == 0:
        return Hits([], False)
    words = query_words(query)
    required = list(dict.fromkeys(map(tuple, words)))
    if len(words) > 1:
        # The first word is required already, so this only raises the score of the phrase as typed.
        required.append((" ".join(word[0] for word in words), *words[0]))
    scored = index.text.scored(required, _WEIGHTS, allowed, limit or NO_LIMIT) if words else []
    ranked = [number for number, _ in scored]
    more = _substring_matches(index, fold(query), set(ranked), allowed)
    if found := list(islice(chain(ranked, more), limit)):
        return Hits(found, False)
    nearest = [n for n, _ in closest(index, query, allowed)][: min(CLOSEST, limit or CLOSEST)]
    return Hits(nearest, bool(nearest))


def closest(index: Index, question: str, allowed: set[int] | None = None) -> list[tuple[int, float]]:
    """Entries with any of a question's telling words, or words related to them, and their scores."""
    question = question.encode(errors="replace").decode()
    words = query_words(question)
    words = ([word for word in words if word[0] not in STOP_WORDS] or words)[:_MOST_WORDS]
    own = [phrase for word in words for phrase in (*word, *character_pairs(word[0]))][: 4 * _MOST_WORDS]
    # `d.ts` and `tech-stack` say more than their parts.
    compounds = [query_words(piece) for piece in question.split()[:_MOST_WORDS] if "'" not in piece]
    own += [" ".join(word[0] for word in parts) for parts in compounds if 1 < len(parts) <= _MOST_WORDS]
    guesses: list[str] = []
    related: list[str] = [f"{first[0]} {second[0]}" for first, second in pairwise(words)]
    related += [first[0] + second[0] for first, second in pairwise(words)]
    for word, *_ in words:
        if word.isalpha():
            longer, meanings = _completions(index, word), synonyms(word)
            if index.text.holds(word):
                related += longer + meanings
            elif meanings:
                # The log never uses this word, so it must have said the same in others.
                guesses += longer + meanings
            else:
                own += longer or _corrections(index, word)
    scores: defaultdict[int, float] = defaultdict(float)
    counted: set[str] = set()
    for group, weight in ((own, 1.0), (guesses, _GUESS_WEIGHT), (related, _RELATED_WEIGHT)):
        phrases = [phrase for phrase in group if phrase not in counted]
        counted.update(group)
        if phrases:
            for n, score in index.text.scored([phrases], _WEIGHTS, allowed, _POOL):
                scores[n] += weight * score
    return sorted(scores.items(), key=lambda item: (-item[1], -item[0]))


def _completions(index: Index, word: str) -> list[str]:
    """Words of the log that start with `word`, or that `word` starts with: `config` and `configuration`."""
    if len(word) < 4:
        return []
    shorter = [word[:end] for end in range(5, min(len(word), 20) - 3)]
    return index.text.starting(word, len(word) + 3, limit=5) + index.text.known(shorter)


def _corrections(index: Index, word: str) -> list[str]:
    """Words of the log one slip away from `word`, or two for a long one."""
    if not 4 <= len(word) <= 30:
        return []
    letters = {"", *ascii_lowercase, *word}
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = {left + letter + right[skip:] for left, right in cuts for letter in letters for skip in (0, 1)}
    slips |= {left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1}
    # The log may hold the word only with another ending; any one form finds the rest by its stem.
    stems = {re.sub("(?<=....)(s|e|e[sd]|ing)$", "", slip) for slip in slips}
    inflected = (stem + ending for stem in stems for ending in ("", "s", "e", "es", "ed", "ing"))
    if (found := index.text.known(slips) or index.text.known(inflected)[:3]) or len(word) < 7:
        return [term for term in found if term not in STOP_WORDS]
    from difflib import get_close_matches

    return get_close_matches(word, index.text.starting(word[0], len(word) - 2, len(word) + 2), 2, 0.8)


def _substring_matches(
    index: Index, text: str, known: Container[int], allowed: set[int] | None
) -> Iterator[int]:
    """What `--exact` finds and `known` lacks, from the end of the log back."""
    # The file doubles quotes, and may hold a real break where the cell has `\n`.
    needle = max(re.split(r'"|\\n?|^n', text), key=len).encode()
    seen: set[int] = set()
    for n in index.text.may_hold(text, needle):
        if n not in seen and n not in known and (allowed is None or n in allowed):
            seen.add(n)
            if text in exact_text(index.entry(n)):
                yield n
