"""PHPUnit."""

from typing import ClassVar

from lean_log.runs.formats.described import Described

_SUMMARY = r"OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+"


class PhpUnit(Described):
    name = "phpunit"
    start = r"PHPUnit \d+\.\d+\S* .*by Sebastian"
    signs = _SUMMARY
    title = r"\d+\) (?:(?P<suite>[\w\\]+)::)?(?P<name>\w.*)"
    stop = r"--$|(?:ERRORS|FAILURES|WARNINGS)!$|OK, but "
    mute = r"There (?:was|were) \d+ |\d+ tests? triggered "
    unmute = r"There (?:was|were) \d+ (?:PHPUnit )?(?:error|failure)s?:$"
    noise = r"Generating code coverage report"
    summary = rf"{_SUMMARY}|No tests executed!"
    counts: ClassVar = {
        "total": r"(?:OK \(|Tests: )(\d+)",
        "failed": r"(?:Errors|Failures): (\d+)",
        "skipped": r"(?:Skipped|Incomplete): (\d+)",
    }
