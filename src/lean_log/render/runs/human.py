"""A test report for people, through Rich. The runner's text enters only as `Text`."""

from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.syntax import Syntax
from rich.text import Text

from lean_log.render.human import text
from lean_log.render.runs.details import cause_details
from lean_log.render.runs.text import (
    Trim,
    as_printed,
    footnotes,
    logged_line,
    name_of,
    place_of,
    remarks,
    shortened,
    shown_causes,
)
from lean_log.render.text import plain
from lean_log.runs.causes import Cause
from lean_log.runs.lines import plural
from lean_log.runs.report import Report

_ROOMY = Trim(lines=40, width=2000)
_COUNT_STYLES = {"failed": "bold red", "error": "bold red", "errors": "bold red", "passed": "green"}


def report_view(report: Report) -> RenderableType:
    """The summary comes last, where a long report leaves the eye."""
    summary = Text.assemble(
        (f" {report.verdict} ", f"bold reverse {'green' if report.run.ok else 'red'}"), " "
    )
    counts = [text(count, _COUNT_STYLES.get(count.partition(" ")[2], "yellow")) for count in report.counts]
    summary.append(Text(", ").join(counts))
    if report.run.duration:
        summary.append(f" in {report.run.duration:.2f} s", "dim")
    missing = [text(note, "yellow") for note in footnotes(report, _ROOMY)]
    return Group(*map(_panel, shown_causes(report)), *map(text, as_printed(report)), *missing, summary)


def _panel(cause: Cause) -> Panel:
    failure = cause.first.failure
    noun, colour = (
        ("warning", "yellow") if failure.is_warning else ("error" if failure.is_error else "test", "red")
    )
    title = Text(plural(len(cause.findings), noun), colour)
    parts = _finding_parts(cause) if failure.is_finding else _parts(cause)
    return Panel(
        Group(*parts, *_last_parts(cause)), box.ROUNDED, title=title, title_align="left", border_style=colour
    )


def _finding_parts(cause: Cause) -> Iterator[RenderableType]:
    yield text(cause.headline, "bold")
    for finding in cause.findings:
        yield Text.assemble(text(finding.failure.location, "blue"), " ", text(finding.message))


def _coloured(said: str, style: str = "") -> Text:
    result = text(said, style)
    result.highlight_regex(r"(?<=\bexpected ).+?(?=, got )", "green")
    result.highlight_regex(r"(?<=, got ).+", "red")
    return result


def _parts(cause: Cause) -> Iterator[RenderableType]:
    yield _coloured("\n".join(shortened(cause.headline, _ROOMY)), "bold")
    excerpts = cause.first.details.get("code", [])
    if not excerpts and (origin := cause.origin):
        excerpts = [
            {"file": origin.file, "line": origin.line, "start": origin.line, "lines": [origin.source]}
        ]
    for excerpt in excerpts:
        yield text(f"at {excerpt['file']}:{excerpt['line']}", "dim")
        if any(excerpt["lines"]):
            yield _source(excerpt)
    for number, (finding, (said, under)) in enumerate(
        zip(cause.findings, remarks(cause, _ROOMY), strict=True)
    ):
        if name_of(finding) or place_of(finding):
            name = text(name_of(finding) + "  " * bool(name_of(finding)))
            yield Text.assemble("\n" * (number == 0), ("✗ ", "red"), name, text(place_of(finding), "blue"))
        if said or under:
            yield Padding(_coloured("\n".join(filter(None, (said, *under)))), (0, 0, 0, 2))


def _last_parts(cause: Cause) -> Iterator[RenderableType]:
    if details := "\n".join(cause_details(cause, without=("code",))):
        labelled = text(f"\n{details}")
        labelled.highlight_regex(r"(?m)^\w.*?:(?= |$)", "cyan")
        yield labelled
    if cause.logged:
        yield text(f"\n{logged_line(cause.logged)}", "green")


def _source(excerpt: dict[str, Any]) -> Syntax:
    return Syntax(
        plain("\n".join(excerpt["lines"])),
        excerpt["file"].rpartition(".")[2],
        theme="ansi_dark",
        dedent=True,
        line_numbers=True,
        start_line=excerpt["start"],
        highlight_lines={excerpt["line"]},
        word_wrap=True,
    )
