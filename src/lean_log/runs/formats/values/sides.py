"""Which side of `assert a == b`, `assertEqual`, `assert_eq!` or `EXPECT_EQ` was expected."""

import re

from lean_log.runs.formats.values.differences import Difference, top_level_split
from lean_log.runs.formats.values.model import Values
from lean_log.runs.patterns import regex

_COMPARISON = regex(r"[\w.]*(?:assert\w*Equal|assert_eq!)\((?P<arguments>.+)|(?:assert )?(?P<test>.+ == .+)")
_STRING = regex(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
# A name that is no keyword, type, constant, macro, key or prefix of a string.
_VARIABLE = regex(r"(?<![\w.])(?<!::)(?!(?:true|false|null|nullptr)\b)[a-z_]\w*\b(?![!:=\"])")
_EXPECTED_NAME = regex(r"(?i)[&*]?(?:\w+\.)*(?:expect|want|exp\b)")
_ACTUAL_NAME = regex(r"(?i)[&*]?(?:self\.)?(?:actual|got\b|result|res\b|response|resp\b|output|out\b)")


def with_sides(values: Values, source: str, *, by_custom: bool) -> Values:
    """`values` take the right side for the expected one. `by_custom` trusts that where there is no source."""
    operands = _operands(source[:500])
    if operands is None:
        return values._replace(knows_sides=by_custom and (not source or source.startswith("assert ")))
    left, right = map(_expectedness, operands)
    if left > right:
        turned = [Difference(path, actual, expected) for path, expected, actual in values.differences]
        return values._replace(expected=values.actual, actual=values.expected, differences=turned)
    calls_on_the_left = "(" in operands[0] and "(" not in operands[1]
    return values._replace(knows_sides=right > left or right > 0 or calls_on_the_left)


def _operands(source: str) -> tuple[str, str] | None:
    found = _COMPARISON.search(source)
    if not found:
        return None
    if found["arguments"]:
        sides = top_level_split(re.sub(r"\);?(?: *}| +(?:#|//).*)?$", "", found["arguments"]), ",")
    else:
        sides = top_level_split(found["test"].rpartition(": assert ")[2], " == ")
    if len(sides) < 2 or not sides[1].strip():
        return None
    return sides[0].strip(), top_level_split(sides[1], ",")[0].strip()


def _expectedness(operand: str) -> int:
    """Above 0 for a value that is written out in the test, below 0 for one that is named as a result."""
    bare = _STRING.sub('""', operand)
    if _EXPECTED_NAME.match(operand) or not _VARIABLE.search(bare):
        # A type's method may be the very thing that is tested.
        return 1 if re.search(r"(?:\.|::)[a-z_]\w*\(|[A-Z]\w+\(", bare) else 2
    if operand.startswith(("{", "[", "vec![", "Some(", "Ok(", "Err(")):
        return 1
    return -1 if _ACTUAL_NAME.match(operand) else 0
