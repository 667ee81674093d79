"""Commands that list, measure or explain. Their output is the result, so it is shown as printed."""

from collections.abc import Sequence

from lean_log.runs.patterns import regex

_OPTIONS = regex(
    r"(?<!\S)(?:--(?:help|version|collect-?only|co|fixtures(?:-per-test)?|markers|setup-(?:plan|only)|cache-show"
    r"|list(?:Tests|-tests|-suites|-groups)?|show-?[Cc]onfig|gtest_list_tests|show-only|no-run)"
    r"|-(?:h|help|list|bench))(?![\w-])"
    r"|\b(?:vitest|cargo|nextest|deno) (?:run )?(?:bench|list)\b|\bctest\b.* -N\b"
)
_HELP = regex(r"(?i) *usage(?::| of \S+:$)")
_LISTED = regex(
    r"=* ?[\d/]+ tests? collected\b|(?:Test|Benchmark|Example|Fuzz)[A-Z_]\w*$|\d+ tests?, \d+ benchmarks?$"
    r"|Listing tests:$|Available test\(?s\)?:$|Total Tests: \d+$"
)
_BENCHMARK = regex(
    r"-+ benchmark\b.*: \d+ tests? -+$|Benchmark\S* *\t *\d+\t *[\d.]+ \S+/op|test \S+ +\.\.\. bench:"
    r"| +name +hz +min | ?BENCH +Summary"
)
_MEASURED = regex(
    r"-+\|-+\||=+ (?:tests coverage|Coverage summary|slowest .*) =+$|-+ coverage: |TOTAL +\d|.*\bcoverage: \d"
)
_LINES_BEFORE_HELP = 12


def asks_for_listing(words: Sequence[str]) -> bool:
    """A shell's script is looked into as well."""
    line = " ".join(words)
    # To other programs, -h with a value names a host.
    return any(found[0] != "-h" or found.end() == len(line) for found in _OPTIONS.finditer(line))


def looks_like_listing(lines: Sequence[str], *, tests_ran: bool) -> bool:
    """For a command that a wrapper hides. Where tests ran, help or a list is what one of them printed."""
    if any(map(_BENCHMARK.match, lines)):
        return True
    return not tests_ran and (
        any(map(_HELP.match, lines[:_LINES_BEFORE_HELP])) or any(map(_LISTED.match, lines))
    )


def holds_measurements(lines: Sequence[str]) -> bool:
    """Coverage or durations that were asked for beside the tests, and that a report leaves out."""
    return any(_MEASURED.match(line[:300]) for line in lines)
