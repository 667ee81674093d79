"""Commands that list, measure or explain. Their output is the result, so it is shown as printed."""

import re
from collections.abc import Sequence

_OPTIONS = re.compile(
    r"(?<!\S)(?:--(?:help|version|collect-?only|co|fixtures(?:-per-test)?|markers|setup-(?:plan|only)|cache-show"
    r"|list(?:Tests|-tests|-suites|-groups)?|show-?[Cc]onfig|gtest_list_tests|show-only|no-run)"
    r"|-(?:h|help|list|bench))(?![\w-])"
    r"|\b(?:vitest|cargo|nextest|deno) (?:run )?(?:bench|list)\b|\bctest\b.* -N\b"
)
_HELP = re.compile(r"(?i) *usage(?::| of \S+:$)")
_LISTED = re.compile(
    r"=* ?[\d/]+ tests? collected\b|-+ benchmark\b.*: \d+ tests? -+$"
    r"|(?:Test|Benchmark|Example|Fuzz)(?:[A-Z_]\w*)$|Benchmark\S* *\t *\d+\t *[\d.]+ \S+/op"
    r"|\d+ tests?, \d+ benchmarks?$|test \S+ +\.\.\. bench:"
    r"| +name +hz +min | ?BENCH +Summary|Listing tests:$|Available test\(?s\)?:$|Total Tests: \d+$"
)
_MEASURED = re.compile(
    r"-+\|-+\||=+ (?:tests coverage|Coverage summary|slowest .*) =+$|-+ coverage: |TOTAL +\d|.*\bcoverage: \d"
)
_LINES_BEFORE_HELP = 12


def asks_for_listing(words: Sequence[str]) -> bool:
    """A shell's script is looked into as well."""
    line = " ".join(words)
    # To other programs, -h with a value names a host.
    return any(found[0] != "-h" or found.end() == len(line) for found in _OPTIONS.finditer(line))


def looks_like_listing(lines: Sequence[str]) -> bool:
    """For a command that a wrapper hides."""
    return any(map(_HELP.match, lines[:_LINES_BEFORE_HELP])) or any(map(_LISTED.match, lines))


def holds_measurements(lines: Sequence[str]) -> bool:
    """Coverage or durations that were asked for beside the tests, and that a report leaves out."""
    return any(_MEASURED.match(line[:300]) for line in lines)
