"""One failure as pytest prints it, in any `--tb` style, on the console or inside JUnit XML."""

import re
from collections.abc import Sequence
from textwrap import dedent

from lean_log.runs.formats.traces import brief, caused_by, read_trace, split_type
from lean_log.runs.model import Failure, Frame
from lean_log.runs.patterns import regex

PLACE = regex(r"((?:[A-Za-z]:)?[^\s:>][^:]{0,400}\.\w{1,8}|<[^>]{1,80}>):(\d{1,9})(?::(?: (.*))?)?")
_DEFINITION = regex(r"\s*(?:async )?def (\w+)")
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_NAMED_TYPE = regex(r"([A-Za-z_][\w.]{0,200})(?:: |$)")
_DOCSTRING_LINE = regex(r"(?:\d{3,}|\?\?\?)(?: |$)")
_EXAMPLE = regex(r"(?:\d{3,}|\?\?\?) +>>> ")
_FIXTURE_USER = regex(r"file (.{1,400}), line (\d{1,9})")


def is_error_line(line: str) -> bool:
    return line.startswith("E ") or line == "E"


def read_pytest_trace(name: str, lines: Sequence[str], suite: str = "") -> Failure:
    places = filter(None, (PLACE.fullmatch(line.rstrip()) for line in lines[-3:]))
    if any(place[3] in ("DocTestFailure", "UnexpectedException") for place in places):
        return _read_doctest(name, lines, suite)
    if not any(map(is_error_line, lines)) and any(line.lstrip(" |").startswith('File "') for line in lines):
        if any("Exception Group Traceback" in line for line in lines):
            return _read_group(name, lines, suite)
        return read_trace(name, lines, suite)
    trace = _Trace()
    for line in lines:
        trace.read(line)
    frames, text = trace.frames[::-1], dedent("\n".join(trace.errors)).strip("\n")
    if text.lstrip().startswith('File "'):
        # A syntax error names its place inside the message.
        inner = read_trace(name, text.split("\n"))
        frames[:0], text = inner.frames, f"{inner.type}: {inner.message}"
    if trace.errors:
        kind, message = pytest_type(text)
    else:
        kind, message = split_type("\n".join(x for x in lines if x.strip() and not PLACE.fullmatch(x)))
    return Failure(name, message, type=kind, suite=suite, frames=tuple(frames), notes=tuple(trace.notes))


def _read_doctest(name: str, lines: Sequence[str], suite: str) -> Failure:
    """The docstring is quoted up to the failed example. What went wrong follows."""
    examples = [at for at, line in enumerate(lines) if _EXAMPLE.match(line)]
    example = lines[examples[-1]].partition(">>> ")[2].strip() if examples else ""
    told = [line for line in lines[examples[-1] + 1 if examples else 0 :] if not _DOCSTRING_LINE.match(line)]
    places = [found for line in told if (found := PLACE.fullmatch(line.rstrip()))]
    told = [line for line in told if not PLACE.fullmatch(line.rstrip()) and not line.startswith("UNEXPECTED")]
    failure = read_trace(name, told, suite)
    if failure.message.startswith("Expected"):
        failure.message = f">>> {example}\n{failure.message}"
    failure.file, failure.line = places[-1][1], int(places[-1][2])
    failure.frames += (Frame(failure.file, failure.line, source=example),)
    return failure


class _Trace:
    """In pytest's own styles, a frame's place comes after its source (long) or before it (short)."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.errors: list[str] = []
        self.notes: list[str] = []
        self._function = self._source = ""
        self._wants_source = False

    def read(self, line: str) -> None:
        if is_error_line(line):
            self.errors.append(line[1:])
        elif line.startswith(_CHAINED):
            cause = dedent("\n".join(self.errors)).strip().partition("\n")[0]
            self.notes.append(caused_by(cause, reversed(self.frames)))
            self.frames, self.errors = [], []
        elif line.startswith(">"):
            # "Fixture not found" marks its advice like source.
            self._source = "" if "pytest --fixtures" in line else line[1:].strip()
        elif found := PLACE.fullmatch(line.strip() if self.errors else line.rstrip()):
            self._add_frame(found[1], found[2], found[3] or "")
        elif found := _FIXTURE_USER.fullmatch(line.rstrip()):
            self._add_frame(found[1], found[2], "")
        elif self._wants_source and self.frames:
            self.frames[-1], self._wants_source = self.frames[-1]._replace(source=line.strip()), False
        elif not self._source and (found := _DEFINITION.match(line)):
            self._function = found[1]

    def _add_frame(self, file: str, line: str, said: str) -> None:
        self._wants_source = said.startswith("in ")
        function = said.removeprefix("in ") if self._wants_source else self._function
        self.frames.append(Frame(file, int(line), function, source=self._source))
        self._function = self._source = ""


def _read_group(name: str, lines: Sequence[str], suite: str) -> Failure:
    """An ExceptionGroup is drawn as boxes, one for itself and one for each member."""
    boxes = re.split(r"(?m)^ *\+[-+]+(?: \S+ -+)?$", "\n".join(lines))
    bare = (re.sub(r"(?m)^ *(?:\| ?|\+ .*)", "", box).split("\n") for box in boxes if box.strip())
    failure, *members = (read_trace(name, box, suite) for box in bare)
    failure.notes += tuple(caused_by(brief(member), member.frames) for member in members)
    return failure


def pytest_type(text: str) -> tuple[str, str]:
    if text.startswith("assert "):
        return "AssertionError", text
    if (found := _NAMED_TYPE.match(text)) and found[1].rpartition(".")[2][:1].isupper():
        return found[1], text[found.end() :]
    return split_type(text)
