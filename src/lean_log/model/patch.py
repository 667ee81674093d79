"""A git patch, file by file. Tolerates the cut and redacted patches that a log can hold."""

import codecs
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Status = Literal["added", "deleted", "renamed", "modified"]
_HUNK = re.compile(rb"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


class PatchLine(NamedTuple):
    """`mark` is "+", "-", " ", or "@" for a hunk's heading. A side without the line has None."""

    mark: str
    text: str
    old_number: int | None
    new_number: int | None


class FilePatch(NamedTuple):
    path: str
    old_path: str
    status: Status
    is_binary: bool
    data: bytes

    def lines(self) -> Iterator[PatchLine]:
        old = new = None
        for line in self.data.split(b"\n"):
            text = line[1:].decode(errors="replace").removesuffix("\r")
            if hunk := _HUNK.match(line):
                old, new = int(hunk[1]), int(hunk[2])
                yield PatchLine("@", "@" + text, None, None)
            elif old is not None and new is not None and line[:1] in (b"+", b"-", b" "):
                mark = chr(line[0])
                yield PatchLine(mark, text, None if mark == "+" else old, None if mark == "-" else new)
                old += mark != "+"
                new += mark != "-"

    def counts(self) -> tuple[int, int]:
        """Lines added and lines deleted."""
        body = self.data.partition(b"\n@@ ")[2]
        return body.count(b"\n+"), body.count(b"\n-")


def split_patch(patch: bytes) -> list[FilePatch]:
    """The files of a patch. Text before the first one, where left-out files are named, is skipped."""
    return [_file_patch(b"diff --git " + part) for part in re.split(rb"(?m)^diff --git ", patch)[1:]]


def _file_patch(data: bytes) -> FilePatch:
    header = re.split(rb"\n(?:@@ |GIT binary patch)", data, maxsplit=1)[0]

    def field(pattern: bytes) -> bytes | None:
        found = re.search(rb"(?m)^" + pattern + rb" (.*?)\t?\r?$", header)
        return found[1] if found else None

    is_binary = data.startswith(b"\nGIT binary patch", len(header)) or b"\nBinary files " in header
    source, target = field(rb"(?:rename|copy) from"), field(rb"(?:rename|copy) to")
    if source and target:
        status: Status = "renamed" if field(b"rename from") else "added"
        return FilePatch(_unquote(target), _unquote(source), status, is_binary, data)
    # Without a rename the two names are equal, which settles where a name with spaces ends.
    names = field(b"diff --git") or b""
    old, new = _unquote(names[: len(names) // 2]), _unquote(names[len(names) // 2 + 1 :])
    path = new if old == new else new.partition("/")[2]
    status = "added" if field(b"new file mode") else "deleted" if field(b"deleted file mode") else "modified"
    return FilePatch(path, path, status, is_binary, data)


def _unquote(name: bytes) -> str:
    if name.startswith(b'"') and name.endswith(b'"') and re.fullmatch(rb'(?:[^\\]|\\[0-7abtnvfr"\\])*', name):
        name = codecs.escape_decode(name[1:-1])[0]
    return name.decode(errors="replace")
