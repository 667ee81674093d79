"""The panic of a Rust test, with its backtrace."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lean_log.runs.model import Failure, Frame
from lean_log.runs.patterns import regex

PANIC = regex(r"thread '(.*?)'(?: \(\d+\))? panicked at (?:'.*', )?(.+?):(\d{1,9}):(\d{1,9}):? *$")
# Before Rust 1.73 the message came first, in quotes.
_OLD_PANIC = regex(r"panicked at '(.*?)', (\S+:\d+:\d+)$", re.DOTALL | re.MULTILINE)
_FUNCTION = regex(r" *\d+: +(?:0x\w+ - )?(.+?)(?:::h[0-9a-f]{16})?")
_AT = regex(r" +at (.+?):(\d{1,9})(?::(\d{1,9}))?")
_LONGEST_MARKER = 2000


def panic_failure(name: str, lines: list[str]) -> Failure | None:
    lines = _in_the_new_wording(lines)
    panics = {at: found for at, line in enumerate(lines) if (found := PANIC.match(line[:_LONGEST_MARKER]))}
    if not panics:
        return None
    # Of several panics of its own, the test caught all but the last.
    own = [at for at, found in panics.items() if found[1] == name]
    start = own[-1] if len(own) > 1 else min(panics)
    end = min((at for at in panics if at > start), default=len(lines))
    told = [line.rstrip() for line in lines[start + 1 : end] if "RUST_BACKTRACE=" not in line]
    backtrace_at = told.index("stack backtrace:") if "stack backtrace:" in told else len(told)
    message = "\n".join(told[:backtrace_at]).strip()
    _, file, line, column = panics[start].groups()
    frames = _frames(name, Frame(file, int(line), column=int(column)), told[backtrace_at:])
    failure = Failure(name, message, type="" if message.startswith("assertion") else "panic", frames=frames)
    failure.output = "\n".join(lines[: min(panics)]).strip()
    _place_in_test(failure)
    return failure


def _in_the_new_wording(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    if old := _OLD_PANIC.match(text, text.find("panicked at '")):
        return f"{text[: old.start()]}panicked at {old[2]}:\n{old[1]}{text[old.end() :]}".split("\n")
    return lines


def _frames(name: str, panic: Frame, backtrace: list[str]) -> tuple[Frame, ...]:
    """From the line that panicked outwards."""
    frames = list(_backtrace_frames(backtrace))
    # In a workspace a backtrace counts from the crate, and the panic's own place from the top.
    same = (f for f in frames if f.file.startswith("./") and f.line == panic.line)
    crate = next((panic.file.removesuffix(f.file[2:]) for f in same if panic.file.endswith(f.file[1:])), "")
    frames = [f._replace(file=crate + f.file[2:]) if f.file.startswith("./") else f for f in frames]
    start = next((at for at, frame in enumerate(frames) if frame.place == panic.place), None)
    first, *callers = [panic, *frames] if start is None else frames[start:]
    # The harness calls each test through a closure on the test's first line.
    callers = [frame for frame in callers if not frame.function.endswith(name + "::{{closure}}")]
    return tuple(dict.fromkeys([first, *callers]))


def _backtrace_frames(lines: list[str]) -> Iterator[Frame]:
    for call, line in pairwise(line[:_LONGEST_MARKER] for line in lines):
        if (function := _FUNCTION.fullmatch(call)) and (place := _AT.fullmatch(line)):
            yield Frame(place[1], int(place[2]), function[1], int(place[3] or 0))


def _place_in_test(failure: Failure) -> None:
    module = failure.name.rpartition("::")[0]
    for frame in failure.frames:
        if f"::{module}::" in frame.function if module else frame.function.endswith(f"::{failure.name}"):
            failure.file, failure.line = frame.file, frame.line
            return
    if doctest := re.fullmatch(r"(\S+) - .*\(line (\d{1,9})\)", failure.name):
        failure.file, failure.line, failure.frames, failure.output = doctest[1], int(doctest[2]), (), ""
