"""From bytes to a run: finding each runner's part of the output, and never taking silence for a pass."""

import io
import json
import os
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from lean_log.model.errors import InputError, storage_errors
from lean_log.runs.adapters import Adapter, added_adapters
from lean_log.runs.formats.table import BUILT_IN
from lean_log.runs.lines import last_lines, uncoloured
from lean_log.runs.model import UNRECOGNISED, Failure, Run, merged, run_error

LARGEST_OUTPUT = 2**30
_RECOGNISED_BY = 4096
_LINES_BEFORE = 2000
_CI_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z ")
# What a wrapper, a plug-in or the system prints about a run after its summary.
_BAD_ENDING = re.compile(
    r"npm (?:ERR!|error) |g?make(?:\[\d+\])?: \*\*\* |\W{0,3}ELIFECYCLE|error Command failed|error: "
    r"|ERROR: |Jest: .*(?:threshold|not found)|Traceback \(most recent call last\)|Fatal Python error"
    r"|FATAL ERROR|Node\.js v\d|.{0,80}(?:Segmentation fault|\(core dumped\))|Killed$|Aborted$"
    r"|(?:##\[error\]|Error: )Process completed with exit code|\W*Cannot log after tests are done"
    r"|FAILED \((?:failures|errors)=|\s*\d+ failing$|not ok \d|.{0,10}BUILD FAIL"
)
_REPORT_FILES = ("junit", "json")


def too_large() -> InputError:
    return InputError("the test output is over 1 GB", "run fewer tests at once, or make them print less")


def read_files(names: Sequence[str]) -> Run:
    """`-` is standard input."""
    runs = []
    for name in names:
        try:
            run = read_stream(sys.stdin.buffer) if name == "-" else read_path(Path(name))
        except InputError as error:
            raise InputError(error.cause if name == "-" else f"{name}: {error.cause}", error.remedy) from None
        if not run.runner and len(names) > 1:
            run.failures[0].name = name
        runs.append(run)
    return merged(runs)


def read_path(path: Path, only: str = "") -> Run:
    with storage_errors("read", path), path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > LARGEST_OUTPUT:
            raise too_large()
        return read_stream(file, only)


def read_stream(stream: IO[bytes], only: str = "") -> Run:
    buffered = io.BufferedReader(stream, 2**16)  # type: ignore[type-var]
    # PowerShell redirects to UTF-16.
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    return _read(io.TextIOWrapper(buffered, encoding, errors="replace"), only)


def read_text(text: str) -> Run:
    if len(text) > LARGEST_OUTPUT:
        raise too_large()
    return _read(io.StringIO(text.removeprefix("\ufeff"), newline=None), "")


def _clean_lines(text: IO[str]) -> Iterator[str]:
    room = LARGEST_OUTPUT
    has_times = None
    while line := text.readline(room + 1):
        room -= len(line)
        if room < 0:
            raise too_large()
        if has_times is not False:
            time = _CI_TIME.match(line)
            has_times = has_times or bool(time)
            line = line[time.end() :] if time else line
        yield uncoloured(line).removesuffix("\n")


def _read(text: IO[str], only: str) -> Run:
    kinds = [kind for kind in (*added_adapters(), *BUILT_IN) if kind.name == only or not only]
    return _Reader(_clean_lines(text), kinds).read()


class _Reader:
    """One output may hold several runs, of several runners: `make test`, or a workspace's packages."""

    def __init__(self, lines: Iterator[str], kinds: Iterable[type[Adapter]]) -> None:
        self._lines = lines
        self._scouts = [kind() for kind in kinds]
        self._unclaimed: deque[str] = deque(maxlen=_LINES_BEFORE)
        self._handed_back: str | None = None

    def read(self) -> Run:
        runs: list[Run] = []
        bad_ending: list[str] = []
        while (line := self._next()) is not None:
            if kind := self._recognise(line):
                self._unclaimed.append(line)
                _append(runs, self._parse(kind()))
                continue
            self._unclaimed.append(line[:_RECOGNISED_BY])
            if runs and not bad_ending and _BAD_ENDING.match(line[:_RECOGNISED_BY]):
                bad_ending = [*self._unclaimed][-6:]
            elif 0 < len(bad_ending) < 12:
                bad_ending.append(self._unclaimed[-1])
        if not runs:
            tail = last_lines(self._unclaimed)
            message = f"no known test output; its last lines:\n{tail}" if tail else "the output is empty"
            return Run(failures=[run_error(UNRECOGNISED, message)])
        run = merged(runs)
        if run.ok and bad_ending:
            run.failures.append(run_error("AfterTests", last_lines(bad_ending, 12)))
        return run

    def _next(self) -> str | None:
        line, self._handed_back = self._handed_back, None
        return next(self._lines, None) if line is None else line

    def _recognise(self, line: str) -> type[Adapter] | None:
        start = line[:_RECOGNISED_BY].rstrip()
        return next((type(scout) for scout in self._scouts if scout.recognises(start)), None)

    def _parse(self, adapter: Adapter) -> Run:
        before = list(self._unclaimed)
        self._unclaimed.clear()
        run = adapter.parse(self._feed(adapter, before))
        run.runner = run.runner or adapter.name or type(adapter).__name__
        return run

    def _feed(self, adapter: Adapter, before: list[str]) -> Iterator[str]:
        yield from before
        for line in self._lines:
            if adapter._between_runs and self._recognise(line) not in (None, type(adapter)):
                self._handed_back = line
                return
            yield line


def _append(runs: list[Run], new: Run) -> None:
    """`jest --json 2>&1` tells of one run twice."""
    if runs and (runs[-1].runner in _REPORT_FILES) != (new.runner in _REPORT_FILES):
        report, console = (new, runs[-1]) if new.runner in _REPORT_FILES else (runs[-1], new)
        if console.runner in ("jest", "vitest", "pytest") and report.passed == console.passed:
            runs[-1] = combined(report, console)
            return
    runs.append(new)


def _twin_key(failure: Failure) -> tuple[str, str, bool]:
    return failure.suite.replace("\\", "/").rpartition("/")[2], failure.name, failure.is_error


def combined(report: Run, console: Run) -> Run:
    """One run from its report file and its console text. Each can hold a failure that the other lacks."""
    if console.passed is None:
        # Without its summary, the console text proves nothing that the finished report does not.
        return report
    told, written = ((len(run.failures), run.failed) for run in (console, report))
    # JUnit blurs names and kinds of failure, so it counts only where it knows more. Jest's JSON is exact.
    best, other = (
        (report, console)
        if written > told or (written == told and report.runner == "json")
        else (console, report)
    )
    twins: defaultdict[tuple[str, str, bool], deque[Failure]] = defaultdict(deque)
    for failure in other.failures:
        twins[_twin_key(failure)].append(failure)
    for failure in best.failures:
        if waiting := twins[_twin_key(failure)]:
            twin = next((f for f in islice(waiting, 50) if f.message == failure.message), waiting[0])
            waiting.remove(twin)
            failure.output = failure.output or twin.output
            # In a workspace, Vitest's console names a file from its own package.
            if report.runner == "junit" and twin.suite.endswith(f"/{failure.suite}"):
                failure.suite = twin.suite
            # With --tb=no, pytest's console has only the beginning of each message.
            if not failure.frames and twin.message.startswith(failure.message.removesuffix("...")):
                failure.type, failure.message, failure.frames = twin.type, twin.message, twin.frames
    console.failures, console.unnamed = best.failures, best.unnamed
    if report.passed is not None and console.passed > report.passed + report.failed:
        # A test printed something that looks like a summary.
        console.passed, console.skipped = report.passed, report.skipped
    console.passes = report.passes
    console.roots += report.roots
    return console
