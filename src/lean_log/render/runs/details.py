"""The details of `--with` as lines of text. Those about a place are given once for each cause."""

from collections.abc import Collection, Iterator
from textwrap import dedent
from typing import Any

from lean_log.runs.causes import Cause, stated
from lean_log.runs.findings import Finding
from lean_log.runs.formats.values.differences import Difference
from lean_log.runs.lines import plural

_MOST_ITEMS = 30


def finding_details(finding: Finding) -> list[str]:
    lines = []
    found = finding.details.get("diff", [])
    for item in found[:_MOST_ITEMS]:
        difference = Difference(item["path"], item["expected"], item["actual"])
        said = (
            difference.path
            if difference in finding.differences
            else stated(difference, knows_sides=finding.knows_sides)
        )
        lines.append(f"diff: {said} ({item['hint']})" if said else f"diff: {item['hint']}")
    if found[_MOST_ITEMS:]:
        lines.append(f"diff: … {len(found) - _MOST_ITEMS} more in --format full")
    if past := finding.details.get("history"):
        last = f"last passed {past['lastPassed']}" if past["lastPassed"] else "no pass on record"
        lines.append(
            f"history: failed {past['failures']} of {plural(past['runs'], 'run')}, {last}"
            + ", flaky" * past["flaky"]
        )
    return lines


def cause_details(cause: Cause, without: Collection[str] = ()) -> Iterator[str]:
    details = {name: value for name, value in cause.first.details.items() if name not in without}
    for excerpt in details.get("code", ()):
        yield from _code_lines(excerpt)
    if "stack" in details:
        yield "stack:"
        yield from (f" {_frame_line(frame)}" for frame in details["stack"])
    if similar := details.get("history", {}).get("similar"):
        yield f"similar earlier: {' | '.join(similar)}"
    if found := cause.details.get("causes"):
        tests = plural(len(found["tests"]), "test")
        yield f"pattern: {found['pattern']} ({tests}, {found['confidence']} confidence)"
        if "suggestion" in found:
            yield f"suggestion: {found['suggestion']}"
    for file, names in details.get("coverage", {}).items():
        more = f" and {len(names) - _MOST_ITEMS} more" * (len(names) > _MOST_ITEMS)
        yield f"ran in {file}: {', '.join(names[:_MOST_ITEMS])}{more}"
    for link in details.get("links", ()):
        yield f"links: {link['vscode']} {link['idea']}"
        if commit := link["commit"]:
            yield f"last commit at {link['at']}: {' '.join(commit.values())}"


def _code_lines(excerpt: dict[str, Any]) -> Iterator[str]:
    yield f"code: {excerpt['file']}"
    for number, line in enumerate(dedent("\n".join(excerpt["lines"])).split("\n"), excerpt["start"]):
        if line:
            yield f" {'>' if number == excerpt['line'] else ' '}{number} {line}"


def _frame_line(frame: dict[str, Any]) -> str:
    place = " ".join(filter(None, (frame["at"], frame["function"], "[test]" * frame["test"])))
    return f"{place}: {frame['source']}" if frame["source"] else place
