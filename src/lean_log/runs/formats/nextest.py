"""cargo-nextest."""

from typing import ClassVar

from lean_log.runs.formats.described import Block, Described
from lean_log.runs.formats.rust_panic import panic_failure
from lean_log.runs.model import Failure
from lean_log.runs.patterns import regex

_TEST = r" \[ *[\d.]+s\] (?:\([^)]*\) )?(?P<suite>\S+) +(?P<name>\S+)$"
_SUMMARY = r" +Summary \[ *[\d.]+s\] [\d/]+ tests? run"
_STREAM = regex(r"(?: +(stdout|stderr|output) ─+|[-─]+ (?:TRY \d+ )?(STDOUT|STDERR):.*) *")
_HARNESS = regex(r"running 1 test$|test .* \.\.\. |failures:$|test result: ")


class Nextest(Described):
    name = "nextest"
    start = r" +Starting \d+ tests? across \d+ binar"
    signs = _SUMMARY
    passed = rf" +(?:TRY \d+ )?(?:PASS|LEAK){_TEST}"
    title = rf" +(?:TRY \d+ )?(?P<outcome>FAIL|TIMEOUT|TMT|ABORT|ABRT|SEGV|SIG[A-Z]+|LEAK-FAIL){_TEST}"
    stop = r"[-─]{12}$| +Cancell?ing due to| +[A-Z][A-Z\d/ ]+ \[.{0,12}\] "
    noise = r"error: test run failed"
    summary = rf"{_SUMMARY}|warning: [\d/]+ tests? w\w+ not run"
    counts: ClassVar = {
        "passed": r"(\d+) passed",
        "failed": r"(\d+) (?:failed|timed out|exec failed)",
        "skipped": r"(\d+) skipped",
        "not run": r"warning: (\d+)",
    }
    retries = True

    def failure(self, block: Block) -> Failure:
        name, outcome = block.title["name"], block.title["outcome"]
        lines = [line.removeprefix("    ") for line in block.lines if not _STREAM.fullmatch(line)]
        own = [line for line in lines if not _HARNESS.match(line) and line.strip() != name]
        failure = panic_failure(name, own) or Failure(name, "\n".join(own).strip())
        failure.suite = block.title["suite"]
        failure.type = failure.type if outcome == "FAIL" else outcome
        return failure
