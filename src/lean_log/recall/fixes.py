"""What the log knows about the errors of any failed command. A wrong fix costs more than a missed one."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.index.words import query_words
from lean_log.model.entry import Entry, time_key
from lean_log.model.hits import Context, Hit
from lean_log.model.references import ID_PREFIX
from lean_log.recall.matching.english import STOP_WORDS
from lean_log.recall.standing import current, dead_ends, solver

_ERROR_LINE = (
    r"(?i)error|exception|fatal|panic|fail|ERR!|denied|refused|not found|cannot|can't|could ?n|unable|no such"
)
_FAILED_TEST = r"FAIL|[●✕×✖] |^\s*not ok "
# Errors grow by prefixes, as in `app: load: no such table: users`. People quote them from one of these on.
_AFTER_PREFIX = r"(?<=[:!\])]) +"
# What differs between two runs: addresses, durations, places in a file, and paths that are not quoted.
_VOLATILE = r"""0x[0-9a-f]+|\b\d+(?:\.\d+)? ?m?s\b|\bline \d+|(?<!\S)[^\s'"`‘“]*[/\\]\S*"""
_SAY_NOTHING = STOP_WORDS | {"error", "err", "fatal", "failed", "exit", "code", "status", "e"}
# So many words identify an error.
_TELLING = 3
_MOST_WORDS = 12
_LINES_AT_EACH_END = 6
_TELLING_NAME = 10
_MOST_FIXES = 2
_MOST_TESTS = 60
_LONGEST_LINE = 400
_CANDIDATES = 20
_WEIGHTS = (1, 0, 2, 1, 1)


class _Quote(NamedTuple):
    """The part of an error that an entry must hold to be about it."""

    words: tuple[str, ...]
    numbers: frozenset[str]

    def is_in(self, entry: Entry) -> bool:
        words, numbers = _quote_of(f"{entry.name} {entry.problem} {entry.cause}".replace("\\n", " "))
        shared = self.numbers & numbers
        # An entry may leave a port or a status out, but one that gives another is about something else.
        if self.numbers and numbers and not (self.numbers <= numbers or numbers <= self.numbers):
            return False
        return set(self.words) <= set(words) and len(self.words) + len(shared) >= _TELLING


def about_error(source: Source, output: str, about_failed_tests: Callable[[], Iterable[str]]) -> Context:
    """The current fixes, then what was tried in vain. `about_failed_tests` gives the ids in a test report."""
    lines = [
        line[:_LONGEST_LINE] for line in re.sub(r"\x1b\[[\d;]*m", "", output).split("\n") if line.strip()
    ]
    entries = source.ask(lambda index: _quoting_entries(index, lines))
    if not entries and source.ask(lambda index: _may_know_a_test(index, lines)):
        entries = [source.get(ID_PREFIX + short_id) for short_id in about_failed_tests()]
    if not entries:
        return Context([], 0)
    return source.ask(lambda index: Context(_answers(source, index, entries), index.size))


def _quote_of(text: str) -> _Quote:
    words = dict.fromkeys(re.findall(r"[^\W_]+", text.lower()))
    telling = tuple(word for word in words if word not in _SAY_NOTHING and not word.isdigit())
    return _Quote(telling, frozenset(word for word in words if word.isdigit() and 3 <= len(word) <= 5))


def _ends(lines: list[str]) -> list[str]:
    """The last lines, then the first: some tools end with the cause, and others begin with it."""
    return list(dict.fromkeys([*reversed(lines[-_LINES_AT_EACH_END:]), *lines[:_LINES_AT_EACH_END]]))


def _quotes(line: str) -> Iterator[_Quote]:
    """Longest first."""
    parts = re.split(_AFTER_PREFIX, re.sub(_VOLATILE, " ", line))
    for start in range(len(parts)):
        words, numbers = _quote_of(" ".join(parts[start:]))
        if len(words) > 1 and len(words) + len(numbers) >= _TELLING:
            yield _Quote(words[:_MOST_WORDS], numbers)


def _holding(index: Index, text: str) -> Iterator[Entry]:
    found = index.text.scored(query_words(text), _WEIGHTS, None, _CANDIDATES)
    return index.entries(number for number, _ in found)


def _quoting_entries(index: Index, lines: list[str]) -> list[Entry]:
    found: list[Entry] = []
    errors = list(dict.fromkeys(filter(re.compile(_ERROR_LINE).search, lines)))
    for line in dict.fromkeys([*_ends(errors), *lines[-2:]]):
        for quote in _quotes(line):
            if fitting := list(filter(quote.is_in, _holding(index, " ".join(quote.words)))):
                found += sorted(fitting, key=time_key, reverse=True)
                break
    return found


def _may_know_a_test(index: Index, lines: list[str]) -> bool:
    """Loading every runner's parser doubles a hook's time, so first see whether a failed test is named."""
    for line in list(dict.fromkeys(filter(re.compile(_FAILED_TEST).search, lines)))[:_MOST_TESTS]:
        # A test's name is some part of its line.
        for part in re.split(r"FAIL(?:ED)?|::|[/›>(\[]| - | \.\.\. ", line):
            name = " ".join(re.findall(r"[^\W_]+", part.lower()))
            if (" " in name or len(name) >= _TELLING_NAME) and index.text.count(name):
                return True
    return False


def _answers(source: Source, index: Index, entries: list[Entry]) -> list[Hit]:
    from lean_log.recall.origins.gone import find_gone

    fixes, attempts = [], []
    for entry in entries:
        for standing in current(index, entry):
            attempts += dead_ends(index, standing)
            if standing.state == "dead-end":
                attempts.append(standing)
            elif standing.state == "solved":
                fixes.append(solver(index, standing) or standing)
    hits = [Hit(fix, index.short_id(fix.id), "fixed it") for fix in fixes[:_MOST_FIXES]]
    # That the fix has left the code may be just why the error is back.
    gone = find_gone(source, index, [hit.entry for hit in hits])
    for hit in hits:
        hit.gone = gone.get(hit.entry.id)
    return hits + [Hit(attempt, index.short_id(attempt.id), "dead end") for attempt in attempts]
