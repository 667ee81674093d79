"""What the log knows about a failure: its current fix, or what was tried in vain."""

import re

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.index.text import WEIGHTS
from lean_log.index.words import query_words
from lean_log.model.entry import Entry
from lean_log.model.errors import LeanLogError
from lean_log.recall.matching.english import STOP_WORDS
from lean_log.recall.search import search
from lean_log.recall.standing import current, dead_ends, solver
from lean_log.runs.causes import Cause, Logged
from lean_log.runs.formats.habits import is_assertion
from lean_log.runs.model import CUT_OFF, NO_TESTS
from lean_log.runs.report import Report

_MOST_CAUSES = 10
_MOST_NAMES = 4
_MOST_WORDS = 16
_CANDIDATES = 20
# So many words of a message identify it without help.
_TELLING = 3
_TELLING_VALUE = 12
_LEAST_USEFUL_FIRST = ("open", "dead-end", "solved")


def add_logged(report: Report, source: Source) -> None:
    """Give each of the first causes the most useful entry about it."""
    causes = [cause for cause in report.causes if cause.first.failure.type not in (CUT_OFF, NO_TESTS)]
    causes = causes[:_MOST_CAUSES]
    if not causes or not source.path.exists():
        return
    try:
        found = source.ask(lambda index: [_logged(index, _signatures(cause)) for cause in causes])
    except LeanLogError as error:
        report.notes.append(f"the log was not searched: {error}")
        return
    for cause, logged in zip(causes, found, strict=True):
        cause.logged = logged


def _signatures(cause: Cause) -> list["_Signature"]:
    """Output that no adapter knows has one for each of its error lines."""
    if not cause.first.failure.error_lines:
        return [_Signature(cause, cause.first.message.partition("\n")[0])]
    return [_Signature(cause, line) for line in cause.first.failure.error_lines]


def _logged(index: Index, signatures: list["_Signature"]) -> Logged | None:
    answers: list[Entry] = []
    for signature in signatures:
        for entry in filter(signature.fits, index.entries(signature.candidates(index))):
            answers += _answers_to(index, entry)
    best = max(answers, key=_usefulness, default=None)
    if best is None:
        return None
    return Logged(index.short_id(best.id), best.solution, best.state)


def _answers_to(index: Index, entry: Entry) -> list[Entry]:
    answers: list[Entry] = []
    for standing in current(index, entry):
        answers += [solver(index, standing) or standing, *dead_ends(index, standing)]
    return [answer for answer in answers if answer.state in _LEAST_USEFUL_FIRST]


def _usefulness(entry: Entry) -> tuple[int, str, int]:
    return _LEAST_USEFUL_FIRST.index(entry.state), entry["created-at"], entry.index or 0


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


class _Signature:
    """What an entry has to say to be about a cause. A wrong match costs more than a missed one."""

    def __init__(self, cause: Cause, said: str) -> None:
        failure = cause.first.failure
        line = re.sub(r"0x[0-9a-f]+|\d{4,}", "", said[:200])
        self._said = [word for word in dict.fromkeys(_words(line)) if word not in STOP_WORDS][:_MOST_WORDS]
        self._quoted = set(_words(" ".join(re.findall(r"""(?<!\w)["'`]([^"'`]+)["'`]""", line)))) & {
            *self._said
        }
        self._type = _words(failure.type.rpartition(".")[2]) if failure.type != "Error" else []
        self._names = [" ".join(_words(finding.short_name)) for finding in cause.findings[:_MOST_NAMES]]
        self._files = {file.rpartition("/")[2] for finding in cause.findings[:50] for file in finding.files}
        actual = cause.first.values.actual.strip("'\"") if cause.first.values else ""
        # A long wrong value identifies a failure as well as its test's name does.
        self._wrong_value = actual if len(actual) >= _TELLING_VALUE else ""
        self._has_values = cause.first.values is not None or is_assertion(failure)
        # Any test can say these, so only its name tells one from another.
        self._needs_name = self._has_values or not self._said or bool(re.search(r"(?i)timed? ?out", line))

    def candidates(self, index: Index) -> list[int]:
        if not self._needs_name:
            words = self._said if len(self._said) >= _TELLING else self._said + self._type
            return search(index, " ".join(words), limit=_CANDIDATES).numbers
        # Only an entry with every word can fit, and those are much quicker to find than the closest.
        queries = filter(None, map(query_words, (*self._names[:2], self._wrong_value[:200])))
        return [row for words in queries for row, _ in index.text.scored(words, WEIGHTS, None, _CANDIDATES)]

    def fits(self, entry: Entry) -> bool:
        # `add --from-tests` gives each cause a line.
        lines = [f"{entry.name} {line} {entry.cause}" for line in entry.problem.split("\\n")]
        is_near = any(file in f"{entry.problem} {entry['files']}" for file in self._files)
        return any(
            self._fits_line(line, is_near, is_elsewhere=bool(entry.files) and not is_near) for line in lines
        )

    def _fits_line(self, line: str, is_near: bool, *, is_elsewhere: bool) -> bool:
        words = _words(line)
        spaced = f" {' '.join(words)} "
        has_name = any(
            f" {name} " in spaced and (" " in name or len(name) > 9 or is_near) for name in self._names
        )
        has_name = has_name or bool(self._wrong_value and self._wrong_value in line)
        found = set(self._said).intersection(words)
        has_message = len(found) >= 0.8 * len(self._said) and self._quoted <= found
        if self._needs_name:
            # The same test can fail again for another reason.
            crashed = re.search(r"\b(?!Assertion)[A-Z]\w+(?:Error|Exception)\b|\bpanic\b", line)
            return has_name and (not crashed if self._has_values else has_message)
        has_type = bool(self._type) and set(self._type) <= set(words)
        return has_message and (len(found) >= _TELLING or has_name or (has_type and not is_elsewhere))
