import json
import pprint
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lean_log import Failure, Run
from lean_log.runs.formats.values.differences import Difference, differences
from lean_log.runs.model import Frame
from lean_log.runs.report import build_report


def headline(message, kind=""):
    run = Run(0, [Failure("t", message, type=kind)])
    return build_report(run, Path.cwd(), Path.cwd()).causes[0].headline


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("assert 'a == b' == 'c'", "expected 'c', got 'a == b'"),
        ("Sum(1, 2) = 4, want 3", "Sum(1, 2): expected 3, got 4"),
        ("count: got 4; want 3", "count: expected 3, got 4"),
        ("expected 3 but got 4", "expected 3, got 4"),
        ("size ==> expected: <3> but was: <4>", "size: expected 3, got 4"),
        ("expected [3] but found [4]", "expected 3, got 4"),
        ("Failed asserting that 4 matches expected 3.", "expected 3, got 4"),
        ("002 >>> 2 + 2\nExpected:\n    3\nGot:\n    4", "expected 3, got 4"),
        ("got:\n4\nwant:\n3", "expected 3, got 4"),
        ("Expected values to be strictly equal:\n\n4 !== 3", "expected 3, got 4"),
        ("4 != 3 : the sum", "the sum: expected 3, got 4"),
        ("expected true to be false // Object.is equality", "expected false, got true"),
        ("expected '3' to be 3\n\n- Expected:\n3\n\n+ Received:\n\"3\"", 'expected 3, got "3"'),
        ("assertion failed: `(left == right)`\n  left: `4`,\n right: `3`", "left 4, right 3"),
        ("Not equal: \nexpected: 3\nactual  : 4", "expected 3, got 4"),
        ("Get() (-got +want):\n  int(\n- \t4,\n+ \t3,\n  )", "Get(): expected int(3), got int(4)"),
    ],
)
def test_each_wording_gives_the_sides_the_right_way_round(message, said):
    assert headline(message) == said


@pytest.mark.parametrize(
    "message",
    [
        "expected 1 not to be 1",
        "expected 1 to be greater than 3",
        "assert not 1 == 1",
        "assert (1 == 1 and 2 == 3)",
        "assert 1 != 1",
        "assertion `left != right` failed\n  left: 1\n right: 1",
    ],
)
def test_what_is_no_equality_keeps_its_words(message):
    assert headline(message) == message


def test_junit_4_marks_are_no_part_of_a_value():
    said = headline("expected:<SKU[-]1> but was:<SKU[_]1>", "org.junit.ComparisonFailure")
    assert said == "expected SKU-1, got SKU_1"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("assert_eq!(Some(1), aisle());", "expected 1, got 2"),
        ('assert_eq!(vec!["a"], names);', "expected 1, got 2"),
        ("assert_eq!(expected, total);", "expected 1, got 2"),
        ("assert_eq!(total, result);", "expected 1, got 2"),
        ("assert_eq!(Money::parse(text), Ok(2));", "expected 2, got 1"),
        ('assert_eq!(add(a), sum, "of {}", a);', "expected 2, got 1"),
        ("assert_eq!(a, b);", "left 1, right 2"),
        ("assert_eq!(f(a), g(a));", "left 1, right 2"),
        ("", "left 1, right 2"),
    ],
)
def test_the_source_names_the_expected_side_or_none(source, said):
    failure = Failure("t", "left: 1\nright: 2", frames=(Frame("a.rs", 1, source=source),))
    assert build_report(Run(0, [failure]), Path.cwd(), Path.cwd()).causes[0].headline == said


def test_an_exception_is_no_comparison():
    assert headline("expected str, got int", "TypeError") == "TypeError: expected str, got int"


def test_long_text_is_narrowed_to_where_it_differs():
    said = headline(f"assert '{'x' * 900}b{'y' * 900}' == '{'x' * 900}a{'y' * 900}'")
    assert len(said) < 110 and said.index("xay") < said.index("xby")


def test_one_insertion_does_not_shift_the_rest():
    assert differences(str([*range(50)]), str([*range(9), -1, *range(9, 50)])) == [
        Difference("[9]", None, "-1")
    ]


@pytest.mark.parametrize(
    ("expected", "actual", "hint"),
    [
        ("{'a': 1}", "{}", "missing key"),
        ("[1]", "[1, 2]", "unexpected item"),
        ('{"a": 1}', '{"a": "1"}', "type mismatch: expected number, got string"),
        ("180", "190", "off by +10"),
        ("'Ann'", "'ann'", "only letter case differs"),
        ("'a'", "'a\\n'", "only white space differs"),
        ("[1, 2]", "[2, 1]", "same items in another order"),
    ],
)
def test_hints(expected, actual, hint):
    assert [difference.hint for difference in differences(expected, actual)] == [hint]


KEYS = st.text("abc", min_size=1, max_size=3)
VALUES = st.recursive(
    st.integers() | st.text(max_size=8) | st.none(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(
    st.dictionaries(KEYS, VALUES),
    st.lists(KEYS, min_size=1, max_size=3),
    st.sampled_from([repr, json.dumps, pprint.pformat]),
)
def test_a_planted_difference_is_found_at_its_path(others, path, show):
    expected, actual = 1, 2
    for key in reversed(path):
        expected, actual = {**others, key: expected}, {**others, key: actual}
    assert differences(show(expected), show(actual)) == [Difference(".".join(path), "1", "2")]
