"""A parsed failure made ready to show: short paths, the test's own line, source, values and no secrets."""

import posixpath
import re
from dataclasses import dataclass, field, replace
from typing import Any

from lean_log.record.secrets import redact
from lean_log.runs.lines import clipped, uncoloured
from lean_log.runs.model import Failure, Frame
from lean_log.runs.project import Project, is_library
from lean_log.runs.values.differences import SHORT_VALUE, Difference, one_line
from lean_log.runs.values.model import Values
from lean_log.runs.values.wordings import read_values

_TEST_FILE = re.compile(
    r"(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+|[^/]*(?:[._](?:test|spec)|Tests?)\.\w+)$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|spec)/")
_FILE_NAME = re.compile(r".*\.(?:py|[cm]?[jt]sx?|rb|php)")
_MOST_FRAMES = 30
_LONGEST_SOURCE = 200


@dataclass(slots=True)
class Finding:
    failure: Failure
    values: Values | None
    # JSON values, by the name of the detail.
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def short_name(self) -> str:
        """Without the file, where its location names that already."""
        file, _, rest = self.failure.name.partition("::")
        return rest if rest and file == self.failure.file else self.failure.name

    @property
    def message(self) -> str:
        """Without the values."""
        text = self.values.rest if self.values else self.failure.message
        return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())

    @property
    def differences(self) -> list[Difference]:
        """Short values whole, and of others the parts that differ."""
        if self.values is None:
            return []
        if self.values.are_whole and len(self.values.expected) + len(self.values.actual) <= SHORT_VALUE:
            return [Difference("", one_line(self.values.expected), one_line(self.values.actual))]
        return self.values.differences

    @property
    def files(self) -> list[str]:
        named = [*(frame.file for frame in self.failure.frames), self.failure.file]
        return list(dict.fromkeys(filter(None, named)))


def is_test_file(file: str) -> bool:
    return bool(_TEST_FILE.search(file) or _TEST_FOLDER.search(file))


def finding_of(failure: Failure, project: Project) -> Finding:
    def clean(text: str) -> str:
        return project.without_roots(redact(uncoloured(text))[0]) if text else text

    suite = project.shown(failure.suite) if _FILE_NAME.fullmatch(failure.suite[-300:]) else ""
    frames = _own_frames(failure, project)
    file, line = project.shown(failure.file, _package(failure, ())), failure.line
    if not (file and line) and (frame := _test_frame(failure, file or suite, frames)):
        file, line = frame.file, frame.line
    if not frames and file and line:
        frames = (Frame(file, line, source=clipped(project.line(file, line), _LONGEST_SOURCE)),)
    name = failure.name
    if suite and (name == failure.suite or name.startswith(f"{failure.suite}::")):
        name = suite + name.removeprefix(failure.suite)
    ready = replace(
        failure,
        name=clean(name),
        message=clean(failure.message),
        type=clean(failure.type),
        suite=suite or failure.suite,
        file=file or suite,
        line=line,
        expected=failure.expected and clean(failure.expected),
        actual=failure.actual and clean(failure.actual),
        output=clean(failure.output),
        notes=tuple(map(clean, failure.notes)),
        frames=frames,
    )
    return Finding(ready, read_values(ready, frames[0].source if frames else ""))


def _package(failure: Failure, frames: tuple[Frame, ...]) -> str:
    if frames and frames[0].file.endswith((".java", ".kt")):
        return frames[0].function
    return f"{failure.suite}._" if failure.file.endswith((".java", ".kt")) else failure.suite


def _own_frames(failure: Failure, project: Project) -> tuple[Frame, ...]:
    # A recursion repeats its frames.
    own = [
        frame
        for frame in dict.fromkeys(_with_full_paths(failure, project))
        if not is_library(frame.file) or _is_in(frame, project)
    ]
    frames = []
    for frame in own if len(own) <= _MOST_FRAMES else own[: _MOST_FRAMES - 10] + own[-10:]:
        file = project.shown(frame.file, _package(failure, (frame,)))
        # What the runner quoted is what ran; the file may have changed since.
        source = redact(frame.source)[0] or project.line(file, frame.line)
        frames.append(frame._replace(file=file, source=clipped(source, _LONGEST_SOURCE)))
    return tuple(frames)


def _with_full_paths(failure: Failure, project: Project) -> list[Frame]:
    """Vitest's frames count from the test's own package, and a space in a path reads as after a function."""
    if not failure.suite.endswith(("js", "ts", "jsx", "tsx")):
        return list(failure.frames)
    frames = [
        frame._replace(file=spaced, function="")
        if (spaced := f"{frame.function} {frame.file}") == failure.suite or project.file(spaced)
        else frame
        for frame in failure.frames
    ]
    if any(frame.file == failure.suite for frame in frames):
        return frames
    test_file = next((frame.file for frame in frames if failure.suite.endswith(f"/{frame.file}")), None)
    package = failure.suite.removesuffix(test_file) if test_file else ""
    return [
        frame if is_library(frame.file) else frame._replace(file=posixpath.join(package, frame.file))
        for frame in frames
    ]


def _is_in(frame: Frame, project: Project) -> bool:
    """For a project that itself lies in a folder such as `vendor`."""
    inside = frame.file.replace("\\", "/").removeprefix(f"{project.root.as_posix()}/")
    return not is_library(inside)


def _test_frame(failure: Failure, test_file: str, frames: tuple[Frame, ...]) -> Frame | None:
    """The line of the test itself, or else of its set-up."""
    in_tests = [frame for frame in frames if frame.file == test_file]
    in_tests = in_tests or [frame for frame in frames if is_test_file(frame.file)]
    if not in_tests:
        return frames[0] if frames and not test_file else None
    if not in_tests[0].file.endswith((".py", ".go")) and re.search(
        r"(?i)timed? ?out|^thrown: ", failure.message[:200]
    ):
        # JavaScript gives these the stack of the test's declaration.
        return in_tests[0]
    function = re.split(r"[\[/ ]", failure.name.rpartition("::")[2])[0]
    return next((frame for frame in in_tests if function in frame.function.split(".")), in_tests[-1])
