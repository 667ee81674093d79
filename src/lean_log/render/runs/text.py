"""The lean text: a summary line, then each cause once, with its tests."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lean_log.model.errors import InputError
from lean_log.model.tokens import estimate_tokens
from lean_log.render.budget import most_that_fit
from lean_log.render.runs.details import cause_details, finding_details
from lean_log.render.text import plain
from lean_log.runs.causes import VALUES_DIFFER, Cause, Logged, statement
from lean_log.runs.findings import Finding
from lean_log.runs.lines import clipped, plural
from lean_log.runs.model import WHOLE_RUN
from lean_log.runs.report import Report

# Past so many tests of one file and cause, the file is named once.
_MOST_REPEATS = 10
_TESTS_WITH_OUTPUT = 3
_PRINTED_LINES = 5


class Trim(NamedTuple):
    """How much of a cause to show."""

    lines: int = 14
    width: int = 700
    has_extras: bool = True
    tests: int | None = None


def check_budget(budget: int | None) -> None:
    if budget is not None and budget < 1:
        raise InputError(f"the budget is {budget}", "give a number of tokens above 0")


def lean_text(report: Report, budget: int | None = None) -> str:
    check_budget(budget)
    whole = _text(report, report.causes, Trim())
    return whole if budget is None or _fits(whole, budget) else _trimmed(report, budget)


def _fits(text: str, budget: int) -> bool:
    return len(text) < budget * 20 and estimate_tokens(text) <= budget


def _trimmed(report: Report, budget: int) -> str:
    """Extras go first, then the ends of messages, then the names of a cause's later tests, then causes."""
    causes, short = report.causes[:budget], Trim(3, 160, has_extras=False)

    def attempt(count: int, trim: Trim) -> str:
        hidden = report.run.failed - sum(len(cause.findings[: trim.tests]) for cause in causes[:count])
        more = len(report.causes) - count
        lost = [plural(hidden, "test")] * bool(hidden) + [plural(more, "cause")] * bool(more)
        notice = f"# left out: {', '.join(lost) or 'details and printed output'}; raise --budget\n"
        return _text(report, causes[:count], trim, has_footnote=False) + notice

    for trim in (Trim(has_extras=False), short):
        if len(report.findings) < budget and _fits(text := attempt(len(causes), trim), budget):
            return text
    count = most_that_fit(len(causes), lambda n: _fits(attempt(n, short._replace(tests=1)), budget))
    tests = most_that_fit(budget, lambda n: _fits(attempt(count, short._replace(tests=n)), budget))
    if _fits(text := attempt(count, short._replace(tests=tests or 1)), budget):
        return text
    text = f"{report.verdict} {''.join(report.counts[:1])}; rest left out\n"
    return text if _fits(text, budget) else f"{report.verdict}\n"


def _text(report: Report, causes: list[Cause], trim: Trim, *, has_footnote: bool = True) -> str:
    lines = [f"{report.verdict} {', '.join(report.counts)}".strip()]
    told: set[str] = set()
    for cause in causes:
        lines += _cause_lines(cause, trim)
        if cause.logged:
            lines.append(" " + logged_line(cause.logged, is_repeat=cause.logged.id in told))
            told.add(cause.logged.id)
    if has_footnote and footnote(report):
        lines.append(f"# {footnote(report)}")
    # JSON input can hold half a surrogate pair, which no client could decode.
    return plain("\n".join(lines)).encode(errors="replace").decode() + "\n"


def footnote(report: Report) -> str:
    if report.run.unnamed:
        return f"{plural(report.run.unnamed, 'failure')} counted but not named"
    return report.run.caveat if report.run.ok else ""


def logged_line(logged: Logged, *, is_repeat: bool = False) -> str:
    line = f"logged {logged.id}"
    if logged.state == "dead-end":
        line += " (dead end)"
    elif logged.state == "open" and logged.solution:
        line += " (still open)"
    if is_repeat:
        return line
    return f"{line}: {clipped(logged.solution, 300) or 'no solution yet'}"


def shortened(text: str, trim: Trim) -> list[str]:
    """A long message keeps its beginning and its end."""
    lines = text.split("\n")
    if len(lines) > trim.lines + 1:
        end = trim.lines // 3
        gap = f"… {len(lines) - trim.lines} more lines in --format full"
        lines = [*lines[: trim.lines - end], gap, *lines[len(lines) - end :]]
    return [clipped(line, trim.width) for line in lines]


def _hanging(indent: str, lines: list[str]) -> list[str]:
    return [indent + lines[0], *(f"{indent}  {line}" for line in lines[1:])]


def _cause_lines(cause: Cause, trim: Trim) -> Iterator[str]:
    headline, origin, raised = cause.headline, cause.origin, []
    if origin and origin.place != cause.first.failure.location:
        raised = [f"at {origin.place} {origin.source}".rstrip()]
    elif origin and origin.source:
        raised = [f"> {origin.source}"]
    # The assertion says more of several mismatches than that their values differ.
    yield from _hanging(
        "", [raised.pop()] if raised and headline == VALUES_DIFFER else shortened(headline, trim)
    )
    yield from (f" {line}" for line in raised)
    shown = list(zip(cause.findings[: trim.tests], remarks(cause, trim), strict=False))
    places = Counter(file for file, _ in {(each.failure.file, each.failure.line) for each, _ in shown})
    last_file = None
    for place, group in groupby(shown, lambda pair: place_of(pair[0])):
        tests = list(group)
        file = tests[0][0].failure.file
        yield from _test_lines(
            place.removeprefix(file) if file == last_file and places[file] > _MOST_REPEATS else place, tests
        )
        last_file = file
    if trim.has_extras:
        yield from (f" {line}" for line in cause_details(cause))


def place_of(finding: Finding) -> str:
    """Without a file, the package or class says where a test is."""
    failure = finding.failure
    return failure.location or (failure.suite if failure.suite not in failure.name else "")


def name_of(finding: Finding) -> str:
    """Empty where the place says it all."""
    name = finding.short_name
    return "" if name in (WHOLE_RUN, finding.failure.file) else " ".join(name.split("\n"))


def remarks(cause: Cause, trim: Trim) -> Iterator[tuple[str, list[str]]]:
    """For each test, what it says beyond the headline, and the lines to put under it."""
    is_uniform, has_own_message = cause.is_uniform, not (cause.first.values and cause.shared_message)
    start, end = ("", "") if is_uniform or cause.first.values else cause.shared_ends
    seen: set[str] = set()
    for number, finding in enumerate(cause.findings):
        own = "" if is_uniform else statement(finding, with_message=has_own_message)
        first, newline, more = own.partition("\n")
        said, *under = shortened(first.removeprefix(start).removesuffix(end) + newline + more, trim)
        own_file = finding.failure.file.rpartition("/")[2] + ":"
        extras = [
            clipped(f"line {note.removeprefix(own_file)}" if note.startswith(own_file) else note, trim.width)
            for note in finding.failure.notes[: None if trim.has_extras else 2]
        ]
        if trim.has_extras and finding.failure.output and number < _TESTS_WITH_OUTPUT:
            printed = [line for line in finding.failure.output.split("\n") if line.strip()]
            cut = f" (last {_PRINTED_LINES} of {len(printed)} lines)" * (len(printed) > _PRINTED_LINES)
            extras.append(
                f"printed{cut}: " + "\n".join(clipped(line, 200) for line in printed[-_PRINTED_LINES:])
            )
        under += [line for extra in extras if extra not in seen for line in _hanging("", extra.split("\n"))]
        seen.update(extras)
        yield said, under + (finding_details(finding) if trim.has_extras else [])


def _test_lines(place: str, tests: list[tuple[Finding, tuple[str, list[str]]]]) -> Iterator[str]:
    if not any(said or under for _, (said, under) in tests):
        names = " | ".join(filter(None, (name_of(finding) for finding, _ in tests)))
        if place or names:
            yield " " + f"{place} {names}".strip()
        return
    if len(tests) > 1 and place:
        yield f" {place}"
    for finding, (said, under) in tests:
        title = (
            f"{place} {name_of(finding)}".strip() if len(tests) == 1 else " " * bool(place) + name_of(finding)
        )
        if title or said:
            yield " " + ": ".join(filter(None, (title, said)))
        yield from (f"   {line}" for line in under)
