"""Failures grouped by what caused them."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lean_log.model.state import State
from lean_log.runs.findings import Finding
from lean_log.runs.lines import clipped
from lean_log.runs.model import Frame, is_assertion
from lean_log.runs.values.differences import Difference, shared_ends

_VARIABLE = re.compile(r"""(?<!\w)'[^'\n]*'|"[^"\n]*"|\b0x[0-9a-f]+|\b[0-9a-f-]{8,}\b|\d+(?:\.\d+)?""")
_SAYS_NOTHING = ("Error", "AssertionError", "AssertionFailedError", "ComparisonFailure")
VALUES_DIFFER = "values differ"
_LONGEST_VALUE = 300
# The first that fits is offered.
_SUGGESTIONS = (
    (r"^Incomplete", "the run was killed or its output cut; run it again"),
    (r"^NoTests", "check the paths and the name filter"),
    (r"^Unrecognised", "ask the runner for JUnit XML"),
    (r"ModuleNotFound|ImportError|Cannot find (module|package)|Failed to (resolve|load)|no required module",
     "check the import's path, and that the package is installed"),
    (r"^BuildError|SyntaxError|IndentationError", "fix this first: the tests here did not run"),
    (r"^Unhandled", "await the promise, or catch its error"),
    (r"^DataRace|concurrent map", "guard the shared value with a mutex or a channel"),
    (r"(?i)timed? ?out|deadlock", "look for a wait that never ends before raising the limit"),
    (r"Cannot (read|set) propert|'NoneType'|nil pointer|nil map|NullPointer|NullReference|on a `None` value",
     "a value is missing here; check what should have set it"),
    (r"^KeyError|no entry found for key", "add the key, or handle its absence"),
    (r"IndexError|out of (range|bounds)|OutOfBounds", "check the length before indexing"),
    (r"is not a function|is not callable|has no attribute", "check the name, the export and any mock of it"),
    (r"NameError|ReferenceError", "define or import the name"),
    (r"(?i)ECONNREFUSED|connection ?refused", "start the service, or mock it"),
    (r"ENOENT|FileNotFound|[Nn]o such file", "check the path and the working folder"),
    (r"EACCES|PermissionError|[Pp]ermission denied", "check the file's permissions"),
    (r"(?i)not migrated|no such (table|column)|relation .* does not exist", "run the database migrations"),
    (r"fixture '.*' not found", "define the fixture, or move it to a conftest.py above the test"),
    (r"(?i)snapshot", "review the change; if it is right, update the snapshot with -u"),
    (r"RecursionError|call stack size|stack overflow|overflowed its", "check the recursion's base case"),
    (r"(?i)ZeroDivision|(division|divide) by zero", "handle a divisor of zero"),
)  # fmt: skip


class Logged(NamedTuple):
    """The log's entry about a cause."""

    id: str
    solution: str
    state: State


@dataclass(slots=True)
class Cause:
    findings: list[Finding]
    # The id and solution of a log entry about the same failure.
    logged: Logged | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def origin(self) -> Frame | None:
        return self.first.failure.origin

    @property
    def is_uniform(self) -> bool:
        """Whether all of its tests say the same."""
        return len({statement(finding) for finding in self.findings}) == 1

    @property
    def headline(self) -> str:
        """What its tests have in common."""
        first = self.first
        if self.is_uniform:
            return with_type(first, statement(first)) or "failed"
        if first.values is None:
            start, end = self.shared_ends
            return with_type(first, f"{start}…{end}" if start or end else "") or "messages differ"
        return with_type(first, self.shared_message) or VALUES_DIFFER

    @property
    def shared_ends(self) -> tuple[str, str]:
        """The words that the first line of every message begins and ends with."""
        lines = [re.findall(r"\S+|\s+", finding.message.partition("\n")[0]) for finding in self.findings]
        first = lines[0]
        start = min(shared_ends(first, line)[0] for line in lines)
        end = min(shared_ends(first[start:][::-1], line[start:][::-1])[0] for line in lines)
        return "".join(first[:start]), "".join(first[len(first) - end :])

    @property
    def shared_message(self) -> str:
        return self.first.message if len({finding.message for finding in self.findings}) == 1 else ""


def shape(message: str) -> str:
    """Its first line, with `…` for what varies between occurrences."""
    return _VARIABLE.sub("…", message.partition("\n")[0][:300])


def with_type(finding: Finding, text: str) -> str:
    kind = finding.failure.type
    if kind.rpartition(".")[2] in _SAYS_NOTHING and (text or finding.values):
        return text
    # In Rust, that is how every test fails.
    if kind == "panic" and text and finding.failure.file.endswith(".rs"):
        return text
    return ": ".join(filter(None, (kind, text)))


def stated(difference: Difference) -> str:
    path, *sides = difference
    expected, actual = (side and clipped(side, _LONGEST_VALUE) for side in sides)
    text = f"expected {expected}, got {actual}"
    if expected is None or actual is None:
        text = f"unexpected {actual}" if expected is None else f"missing {expected}"
    return f"{path}: {text}" if path else text


def statement(finding: Finding, *, with_message: bool = True) -> str:
    """The message and the values, in one wording for all runners."""
    message, values = finding.message * with_message, "\n".join(map(stated, finding.differences))
    return ("\n" if "\n" in message + values else ": ").join(filter(None, (message, values)))


def group_by_cause(findings: Iterable[Finding]) -> list[Cause]:
    """Errors that kept tests from running come first, then the causes with the most tests."""
    by_line: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        failure = finding.failure
        place = failure.origin.place if failure.origin else None
        # One assertion is one cause, whatever it says of each case. So is one t.Error.
        is_one_check = (
            bool(finding.values)
            or is_assertion(failure)
            or (failure.file.endswith(".go") and not failure.type)
        )
        said = statement(finding) if place is None else "" if is_one_check else shape(finding.message)
        by_line.setdefault((failure.type, place, said, finding.values is None), []).append(finding)
    groups: dict[Hashable, list[Finding]] = {}
    for key, members in by_line.items():
        # Go, for one, reports an error where each test received it, not where it arose.
        is_passed_on = all(
            _is_passed_on(member) and member.message == members[0].message for member in members
        )
        groups.setdefault((members[0].failure.type, members[0].message) if is_passed_on else key, []).extend(
            members
        )
    causes = [Cause(sorted(members, key=_position)) for members in groups.values()]
    return sorted(causes, key=lambda cause: (not _stops_tests(cause.first), -len(cause.findings)))


def _position(finding: Finding) -> tuple[str, int]:
    return finding.failure.file, finding.failure.line or 0


def _is_passed_on(finding: Finding) -> bool:
    failure = finding.failure
    is_in_test = failure.origin is None or failure.origin.place == failure.location
    return is_in_test and bool(finding.message) and not finding.values and not is_assertion(failure)


def _stops_tests(finding: Finding) -> bool:
    failure = finding.failure
    return failure.is_error and (failure.name == failure.suite or not failure.suite)


def analysis(cause: Cause) -> dict[str, Any]:
    """The `causes` detail. Confidence is in the tests having one cause."""
    places = {finding.failure.origin and finding.failure.origin.place for finding in cause.findings}
    signs = (len(places) == 1 and None not in places) + cause.is_uniform
    text = f"{cause.first.failure.type}: {cause.first.message[:500]}"
    advice = next((advice for pattern, advice in _SUGGESTIONS if re.search(pattern, text)), None)
    return {
        "pattern": "value mismatch"
        if cause.first.values
        else with_type(cause.first, shape(cause.first.message)),
        "tests": [finding.failure.name for finding in cause.findings],
        "confidence": ("low", "medium", "high")[signs],
        **({"suggestion": advice} if advice else {}),
    }
