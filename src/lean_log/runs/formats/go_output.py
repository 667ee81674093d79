"""What a Go test, a crash or the compiler printed, as a failure."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from textwrap import dedent

from lean_log.runs.formats.checker import finding
from lean_log.runs.formats.traces import last_lines
from lean_log.runs.lines import clipped
from lean_log.runs.model import Failure, Frame
from lean_log.runs.patterns import regex

CRASH_STARTS = ("panic: ", "fatal error: ", "SIGQUIT: ", "SIGSEGV: ", "SIGABRT: ")
# Go 1.14 put the test's name first.
LOG_LINE = regex(r"(\s*)(?:Test\S*: |vet: )?((?:[A-Za-z]:)?[^\s:]+\.go):(\d{1,9}):(?:(\d{1,9}):)? ?")
_SOUNDS_WRONG = regex(
    r"(?i)\b(?:got|want|expect|unexpect|err|fail|mismatch|should|must|not\b|invalid|wrong|missing|race\b)"
)
_FRAME = regex(r"\s+(\S.*?\.(?:go|s)):(\d{1,9})(?: \+0x\w+.*)?")
_GO_ROOT = regex(r"(.*/src/|^)(?:runtime|testing)/\w+\.go")
_TESTIFY_LABEL = regex(r"\s*(Error Trace|Error|Test|Messages):\s*")
RACE = "WARNING: DATA RACE"
# What -gcflags=-m prints in the shape of an error.
_OPTIMISATION = regex(
    r"can(?:not)? inline |inlining call|leaking param|moved to heap|.* escapes? (?:to heap|$)|.* escape$"
)
_MOST_NOTES = 20
_LONGEST_OUTPUT = 10_000


def logged_failure(name: str, package: str, lines: Sequence[str]) -> Failure:
    """t.Log and t.Error print alike, so the cause is the last message that sounds like one."""
    entries: list[tuple[Frame, list[str]]] = []
    printed: list[str] = []
    indent = None
    for line in lines:
        if found := LOG_LINE.match(line):
            entries.append((Frame(found[2], int(found[3])), [line[found.end() :]]))
            indent = found[1]
        elif indent is not None and (line.startswith((f"{indent} ", f"{indent}\t")) or not line.strip()):
            entries[-1][1].append(line)
        else:
            printed.append(line)
            indent = None
    failure = Failure(name, suite=package)
    if RACE in printed:
        return _race_failure(name, package, printed)
    if entries:
        messages = [(frame, _message(text)) for frame, text in entries]
        wrong = [entry for entry in messages if _SOUNDS_WRONG.search(entry[1])]
        compared = [entry for entry in wrong if re.search(r"(?i)\b(?:want|expected)\b", entry[1])]
        cause = (compared or wrong or messages)[-1]
        failure.frames, failure.message = (cause[0],), cause[1]
        others = [entry for entry in dict.fromkeys(wrong + messages) if entry != cause]
        failure.notes = capped([f"{frame.place}: {' '.join(text.split())}" for frame, text in others])
    elif name.startswith("Example") and printed[:1] == ["got:"]:
        failure.message, printed = "\n".join(printed), []
    else:
        failure.message = last_lines(printed, 5)
    if entries or len(printed) > 5:
        failure.output = clipped("\n".join(printed).strip(), _LONGEST_OUTPUT)
    return failure


def _race_failure(name: str, package: str, lines: list[str]) -> Failure:
    """Go itself blames testing.go. The two accesses are what matters."""
    paragraphs = "\n".join(lines[lines.index(RACE) + 1 :]).split("\n\n")[:2]
    stacks = [(text.partition(" at 0x")[0].lower(), stack_frames(text.split("\n"))) for text in paragraphs]
    accesses = [f"{kind} at {frames[0].place}" for kind, frames in stacks if frames]
    message = f"DATA RACE: {', '.join(accesses)}"
    return Failure(name, message, type="DataRace", suite=package, frames=stacks[0][1][:6])


def capped(notes: list[str]) -> tuple[str, ...]:
    more = [f"… {len(notes) - _MOST_NOTES} more messages"] if len(notes) > _MOST_NOTES else []
    return (*(clipped(note, 2000) for note in notes[:_MOST_NOTES]), *more)


def _message(lines: list[str]) -> str:
    text = (lines[0] + "\n" + dedent("\n".join(lines[1:]))).strip()
    if not re.search(r"(?m)^\s*Error Trace:", text):
        return text
    # testify prints a table. The test's own words lead, and the trace and the test's name are known.
    cells: dict[str, list[str]] = {}
    cell: list[str] = []
    for line in text.split("\n"):
        if found := _TESTIFY_LABEL.match(line):
            cell = cells[found[1]] = [line[found.end() :]]
        else:
            cell.append(re.sub(r"^\t? *\t", "", line))
    said = "\n".join(cells.get("Messages", []) + cells.get("Error", [])).strip()
    return said.replace("Received unexpected error:\n", "unexpected error: ")


def stack_frames(lines: Sequence[str]) -> tuple[Frame, ...]:
    """Without those of Go itself."""
    frames = []
    for call, line in pairwise(lines):
        if not call.startswith("created by") and (found := _FRAME.fullmatch(line[:1000].rstrip())):
            frames.append(Frame(found[1], int(found[2]), call.strip().rpartition("(")[0]))
    roots = {found[1] for frame in frames if (found := _GO_ROOT.fullmatch(frame.file))} - {""}
    hidden = (*roots, "_testmain.go", "runtime/", "testing/")
    return tuple(frame for frame in frames if not frame.file.startswith(hidden))


def crash_failure(name: str, package: str, lines: Sequence[str]) -> Failure:
    """From the goroutine that ran the test where it timed out, else from the first."""
    head, *goroutines = re.split(r"\n(?=goroutine \d+ )", "\n".join(map(str.rstrip, lines)))
    kind, _, message = head.partition("\n\n")[0].partition(": ")
    message = re.sub(r"(?s) \[recovered.*|\n\[signal .*|\n\s*running tests:.*", "", message).strip()
    is_timeout = message.startswith("test timed out")
    if is_timeout or "deadlock" in message or kind == "SIGQUIT":
        test = regex(rf"\.{re.escape(name.partition('/')[0])}[.(]")
        # A parent only waits for its subtest.
        goroutines = sorted(goroutines, key=lambda text: (not test.search(text), "testing.(*T).Run(" in text))
    frames = stack_frames(goroutines[0].split("\n")) if goroutines else ()
    kind = "Timeout" if is_timeout else kind
    return Failure(name, message, type=kind, suite=package, frames=frames[:50], is_error=is_timeout)


def build_failure(package: str, lines: Sequence[str]) -> Failure:
    failure = Failure(package, type="BuildError", suite=package, is_error=True)
    lines = [line.strip() for line in lines if line.strip() and not line.startswith("# ")]
    places = (LOG_LINE.match(line) for line in lines)
    if first := next(((at, found) for at, found in enumerate(places) if found), None):
        at, found = first
        # The compiler's paths start at the working folder; "./" keeps them from being read as the package's.
        file = found[2] if "/" in found[2] or "\\" in found[2] else f"./{found[2]}"
        failure.frames = (Frame(file, int(found[3]), column=int(found[4] or 0)),)
        lines = [found.string[found.end() :], *lines[:at], *lines[at + 1 :]]
    failure.message = lines[0] if lines else "the compiler's message is on stderr; add 2>&1"
    failure.notes = capped(lines[1:])
    return failure


def vet_findings(lines: Iterable[str]) -> list[Failure]:
    """They have no severity, and only golangci-lint names a rule."""
    findings = []
    for line in dict.fromkeys(lines):
        if (found := LOG_LINE.match(line)) and not _OPTIMISATION.match(
            message := line[found.end() :].rstrip()
        ):
            linter = re.search(r" \(([a-z]{4,20})\)$", message)
            each = finding(
                "go vet", linter[1] if linter else "", message.removesuffix(linter[0] if linter else "")
            )
            each.file, each.line = found[2], int(found[3])
            findings.append(each)
    return findings


def likely_module(packages: Collection[str]) -> str:
    """The module's path, for where no go.mod tells."""
    paths = [package.split("/") for package in sorted(packages) if package]
    if not paths:
        return ""
    first = paths[0]
    length = 2 if "." in first[0] else 1
    if first[0] in ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"):
        length = 3
    elif len({tuple(path[:length]) for path in paths}) > 1:
        length -= 1
    has_version = len(first) > length and re.fullmatch(r"v\d+", first[length])
    return "/".join(first[: length + bool(has_version)])
