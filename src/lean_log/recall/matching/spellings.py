"""Other ways in which a log may spell a word of a question: other endings, longer forms, and typos."""

import re

from lean_log.index.text import Words
from lean_log.index.words import unaccented
from lean_log.model.tokens import estimate_tokens
from lean_log.recall.matching.english import STOP_WORDS

_LATIN_LANGUAGES = ("german", "french", "spanish")
_SHORTEST_STEM = 3
_MOST_ENDINGS = 24


def other_endings(words: Words, typed: str) -> list[str]:
    """Words of the log with the same Russian, German, French or Spanish stem. SQLite stems English."""
    word = typed.lower()
    # These stemmers would join `state` to `status`.
    if not word.isalpha() or _is_common_english(word):
        return []
    languages = ("russian",) if re.search("[а-яё]", word) else _LATIN_LANGUAGES
    found = (form for language in languages for form in _with_same_stem(words, word, language))
    return list(dict.fromkeys(found))[:_MOST_ENDINGS]


def _with_same_stem(words: Words, word: str, language: str) -> list[str]:
    from Stemmer import Stemmer  # type: ignore[import-not-found]

    stemmer = Stemmer(language)

    def stem(form: str) -> str:
        # The index drops accents, and a French participle needs its own back.
        return unaccented(stemmer.stemWord(re.sub("e(es?)$", r"é\1", form) if language == "french" else form))

    stems = {stem(word), stem(unaccented(word))}
    # The last letter of a stem may be one that its words lack: `journal` for `journaux`.
    shortest = min(stems, key=len)
    start = shortest[:-1] if len(shortest) > 4 else shortest
    if len(start) < _SHORTEST_STEM:
        return []
    return [form for form in (*words.known([start]), *words.starting(start, 0)) if stem(form) in stems]


def other_sha_lengths(words: Words, typed: str) -> list[str]:
    """A text may cite a SHA or an id with more or fewer of its characters."""
    sha = typed.lower()
    if not re.fullmatch("(?=.*[a-f])[0-9a-f]{7,64}", sha):
        return []
    return words.starting(sha, 0, limit=5) + words.known(sha[:end] for end in range(7, len(sha)))


def completions(words: Words, word: str) -> list[str]:
    """Words of the log that start with `word`, or that `word` starts with: `config` and `configuration`."""
    if len(word) < 4:
        return []
    shorter = [word[:end] for end in range(5, min(len(word), 20) - 3)]
    return words.starting(word, len(word) + 3, limit=5) + words.known(shorter)


def corrections(words: Words, word: str) -> list[str]:
    """Words of the log one slip away from `word`, or two for a long one."""
    if not 4 <= len(word) <= 30 or _is_common_english(word):
        return []
    letters = {"", *"abcdefghijklmnopqrstuvwxyz", *word}
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = {left + letter + right[skip:] for left, right in cuts for letter in letters for skip in (0, 1)}
    slips |= {left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1}
    # The log may hold the word only with another ending; any one form finds the rest by its stem.
    stems = {re.sub("(?<=....)(s|e|e[sd]|ing)$", "", slip) for slip in slips}
    inflected = (stem + ending for stem in stems for ending in ("", "s", "e", "es", "ed", "ing"))
    if (found := words.known(slips) or words.known(inflected)[:3]) or len(word) < 7:
        return [term for term in found if term not in STOP_WORDS]
    from difflib import get_close_matches

    return get_close_matches(word, words.starting(word[0], len(word) - 2, len(word) + 2), 2, 0.8)


def _is_common_english(word: str) -> bool:
    """The list of token prices doubles as a dictionary."""
    return word.isascii() and estimate_tokens(f" {word}") == 1
