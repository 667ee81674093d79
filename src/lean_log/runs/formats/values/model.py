"""What an assertion compared."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lean_log.runs.formats.values.differences import Difference, differences
from lean_log.runs.patterns import regex

LONGEST_SENTENCE = 3000
CHAI_EQUALITY = regex(
    r"(?:(?P<rest>.*): )?expected (?P<actual>.+?)(?<! not) to (?:be|(?:deeply |strictly )?equal) "
    r"(?![a-z]+ (?!//)|truthy|falsy|defined|called|empty|ok$|nil$)"
    r"(?P<expected>.+?)(?: // Object\.is equality)?"
)
_NOT_EQUAL = regex(
    r"expect\(received\)\.to(?:Be|Equal|StrictEqual)\(expected\)(?: //.*)?"
    r"|assertion `left == right` failed:? ?|assertion failed: `\(left == right\)`|Not equal: ?$|^Diff:$"
    r"|expect\(received\)\.toMatch(?:Inline)?Snapshot\(.*\)|^Snapshot name: `.*`$"
    r"|^Values are not (?:strictly )?equal[.:]?"
    r"|Failed asserting that two \w+ are (?:identical|equal)\."
    r"|Assert\.Equal\(\) Failure.*|Expected values to be (?:strictly|loosely) (?:deep-)?equal:",
    re.MULTILINE,
)


class Values(NamedTuple):
    """`rest` is the message without them. Where a runner printed only the parts that differ, so are they."""

    rest: str
    expected: str
    actual: str
    differences: list[Difference]
    are_whole: bool = True
    # If not, `actual` is the left side of the comparison and `expected` the right.
    knows_sides: bool = True


def whole(rest: str, expected: str, actual: str) -> Values:
    return Values(_tidy(rest), expected, actual, differences(expected, actual))


def parts(rest: str, found: list[Difference]) -> Values:
    return Values(_tidy(rest), *sides_of(found), found, are_whole=False)


def sides_of(found: list[Difference]) -> tuple[str, str]:
    """The expected and the actual side of some differences, each as one text."""

    def side(pairs: Iterable[tuple[str, str | None]]) -> str:
        return "; ".join(f"{path}: " * bool(path) + ("(absent)" if v is None else v) for path, v in pairs)

    return side((d.path, d.expected) for d in found), side((d.path, d.actual) for d in found)


def _tidy(rest: str) -> str:
    """Without the lines that only say "not equal"."""
    lines = [line.rstrip() for line in _NOT_EQUAL.sub("", rest).split("\n") if line.strip()]
    if lines and len(lines[0]) < LONGEST_SENTENCE and (chai := CHAI_EQUALITY.fullmatch(lines[0])):
        lines[0] = chai["rest"] or ""
    return "\n".join(lines).strip().rstrip(":,;")
