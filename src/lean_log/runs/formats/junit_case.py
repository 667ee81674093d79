"""One `<testcase>`. Its text is in the style of whichever runner wrote it."""

import re
from collections.abc import Mapping, Sequence
from textwrap import dedent
from typing import TYPE_CHECKING

from lean_log.runs.formats.go_output import (
    CRASH_STARTS,
    LOG_LINE,
    build_failure,
    crash_failure,
    logged_failure,
)
from lean_log.runs.formats.jest import SUITE_FAILED
from lean_log.runs.formats.pytest_trace import is_error_line, pytest_type, read_pytest_trace
from lean_log.runs.formats.traces import brief, read_trace, split_type, trim_jvm_frames
from lean_log.runs.formats.vitest import unhandled
from lean_log.runs.lines import clipped, split_lines
from lean_log.runs.model import Failure
from lean_log.runs.patterns import regex

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_SCRIPT = regex(r"\.[cm]?[jt]sx?$")
_GO_FRAMING = regex(r"=== [A-Z]+ |\s*--- (?:FAIL|PASS|SKIP): |FAIL\t")
_SAYS_NOTHING = ("", "failed", "failure", "error", "collection failure", "runtime error", "build error")


def case_identity(case: "Element", suite: Mapping[str, str]) -> tuple[str, str]:
    """The test's suite and name, spelt as its runner's console would."""
    holder, name = case.get("classname", "").strip(), case.get("name", "").strip()
    suite_name = suite.get("name", "")
    if suite_name == "pytest":
        parts = (holder or name).split(".")
        classes = next((at for at, part in enumerate(parts) if part[:1].isupper()), len(parts))
        file = case.get("file") or "/".join(parts[:classes]) + ".py"
        return file, "::".join([file, *parts[classes:], name] if holder else [file])
    file = next((text for text in (case.get("file", ""), holder, suite_name) if _SCRIPT.search(text)), "")
    if holder == "test":
        # node:test gives every case this class.
        return file or holder, f"{suite_name} > {name}" if suite_name else name
    if file and holder not in (file, name, SUITE_FAILED, "") and not name.startswith(holder):
        return file, f"{holder} > {name}".replace(" › ", " > ")
    return file or (holder if holder not in ("", name) else suite_name), name or suite_name or "(unnamed)"


def case_failure(case: "Element", suite: Mapping[str, str], problems: Sequence["Element"]) -> Failure:
    home, name = case_identity(case, suite)
    found = [_read_problem(name, home, problem, suite.get("name", "")) for problem in problems]
    failure = found[0] if found else Failure(name, suite=home)
    failure.notes += tuple(map(brief, found[1:]))
    # Vitest and jest-junit report a file that cannot be imported as a test named after it.
    failure.is_error |= name == home or (bool(problems) and problems[0].tag == "error")
    printed = (child.text or "" for child in case if child.tag in ("system-out", "system-err"))
    failure.output = failure.output or clipped("\n".join(split_lines("\n".join(printed))).strip(), 10_000)
    file, line = case.get("file", ""), case.get("line", "")
    if file and not any(frame.file.endswith(file) for frame in failure.frames):
        failure.file, failure.line = file, int(line) if re.fullmatch(r"[0-9]{1,9}", line) else None
    return failure


def _read_problem(name: str, home: str, problem: "Element", suite_name: str) -> Failure:
    lines = split_lines(dedent("".join(problem.itertext()).strip("\n")).rstrip())
    stated = "\n".join(split_lines(problem.get("message", ""))).strip()
    if not any(lines) and "\n" in stated:
        lines, stated = stated.split("\n"), ""
    if problem.get("type") == "testCodeFailure":
        lines, stated = _node_cause(lines), ""
    if suite_name == "vitest unhandled errors":
        return unhandled(name.partition(":")[0], lines)
    if suite_name == "pytest" or (any(map(is_error_line, lines)) and any(".py:" in line for line in lines)):
        return _read_pytest(name, home, lines, stated)
    if name.endswith(" failed]"):
        return build_failure(home, lines)
    if stated == "Failed" or any(LOG_LINE.match(line) or line.startswith("goroutine ") for line in lines):
        failure = _read_go(name, home, [line for line in lines if not _GO_FRAMING.match(line)])
    else:
        failure = read_trace(name, [line for line in lines if SUITE_FAILED not in line], home)
        failure.message = failure.message.removeprefix(name).strip() or failure.message
        trim_jvm_frames(failure)
    kind, message = split_type("" if stated.lower() in _SAYS_NOTHING else stated)
    if not failure.message:
        failure.message = message
    elif "".join(message.partition("\n")[0].split())[:20] not in "".join(
        f"{failure.type}:{failure.message}".split()
    ):
        failure.message = f"{message}\n{failure.message}"
    declared = problem.get("type", "")
    failure.type = failure.type or kind or ("" if declared.lower() in _SAYS_NOTHING else declared)
    return failure


def _read_pytest(name: str, home: str, lines: list[str], stated: str) -> Failure:
    failure = read_pytest_trace(name, lines[:1] + dedent("\n".join(lines[1:])).split("\n"), home)
    if stated and not (failure.type or any(map(is_error_line, lines))):
        failure.type, failure.message = pytest_type(stated)
    # A class name has dots for slashes, so a dot in a folder's name is lost in it.
    spelt = (frame.file for frame in failure.frames if frame.file[:-3].replace(".", "/") == home[:-3])
    failure.suite = next(spelt, home)
    failure.name = name.replace(home, failure.suite, 1)
    return failure


def _node_cause(lines: list[str]) -> list[str]:
    """node:test wraps the error in one of its own, and lists the properties of both."""
    cause = dedent("  " + "\n".join(lines).partition("\n  cause: ")[2])
    return re.sub(r"(?s)(\n +at [^\n]*) \{\n.*|\n\}$", r"\1", cause).split("\n") if cause.strip() else lines


def _read_go(name: str, package: str, lines: list[str]) -> Failure:
    crash = next((at for at, line in enumerate(lines) if line.startswith(CRASH_STARTS)), None)
    return (
        logged_failure(name, package, lines) if crash is None else crash_failure(name, package, lines[crash:])
    )
