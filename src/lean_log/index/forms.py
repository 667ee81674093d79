"""The other forms of a word, such as `retried` and `retries` for `retry`, by the index's stemmer."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing

_ENDINGS = ("", "s", "e", "es", "ed", "ing", "y", "ying", "ion", "ate", "ation")


def word_forms(words: Collection[str]) -> list[list[str]]:
    """The words grouped by stem, each group with the forms that someone might type for it."""
    stems = _stems(words)
    groups: defaultdict[str, set[str]] = defaultdict(set)
    for word, stem in stems.items():
        groups[stem].add(word)
    # A stemmer cannot run backwards, so guesses are made and it checks them.
    guesses = {guess for stem in groups if stem.isascii() and stem.isalpha() for guess in _guesses(stem)}
    for guess, stem in _stems(guesses).items():
        if stem in groups:
            groups[stem].add(guess)
    return sorted(map(sorted, groups.values()))


def _guesses(stem: str) -> Iterator[str]:
    for root in {stem, stem.removesuffix("i")}:
        yield from (root + ending for ending in _ENDINGS)
    yield from (stem + stem[-1] + ending for ending in ("ed", "ing"))


def _stems(words: Collection[str]) -> dict[str, str]:
    listed = list(words)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE words USING fts5(word, content='', tokenize='porter unicode61')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        db.executemany("INSERT INTO words(rowid, word) VALUES(?, ?)", enumerate(listed))
        return {listed[place]: stem for place, stem in db.execute("SELECT doc, term FROM stems")}
