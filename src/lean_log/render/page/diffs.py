"""A patch as the page shows it: file by file, with numbered and highlighted lines."""

import re
from itertools import groupby, islice

from pygments.lexer import Lexer

from lean_log.model.patch import FilePatch, PatchLine, split_patch
from lean_log.render.page.highlight import highlighted, lexer_for
from lean_log.render.page.shapes import Json
from lean_log.render.text import visible

LINES_A_FILE = 10_000
LINES_A_DIFF = 50_000
HIGHLIGHTED_BYTES = 200_000
_NOTE_BYTES = 100_000


def diff_json(patch: bytes, *, highlight: bool = True) -> Json:
    """`note` is the text above the first file; a file's `omitted` counts its lines past the limits."""
    files = []
    lines_left, bytes_left = LINES_A_DIFF, HIGHLIGHTED_BYTES if highlight else 0
    for file in split_patch(patch):
        remaining = file.lines()
        lines = list(islice(remaining, min(LINES_A_FILE, lines_left)))
        lines_left -= len(lines)
        lexer = lexer_for(file.path.rpartition("/")[2]) if lines and len(file.data) <= bytes_left else None
        bytes_left -= len(file.data) if lexer else 0
        added, deleted = file.counts()
        files.append(
            {
                "path": visible(file.path),
                "oldPath": visible(file.old_path),
                "status": file.status,
                "isBinary": file.is_binary,
                "added": added,
                "deleted": deleted,
                "lines": _rows(lines, lexer),
                "remarks": _remarks(file),
                "omitted": sum(1 for _ in remaining),
            }
        )
    note = re.split(rb"(?m)^diff --git ", patch, maxsplit=1)[0].strip()
    cut = "…" if len(note) > _NOTE_BYTES else ""
    return {"note": note[:_NOTE_BYTES].decode(errors="replace") + cut, "files": files}


def _remarks(file: FilePatch) -> list[str]:
    """Changes that no line shows."""
    remarks = []
    if modes := re.search(rb"\nold mode (\d+)\r?\nnew mode (\d+)", file.data):
        remarks.append(f"Mode changed from {modes[1].decode()} to {modes[2].decode()}.")
    if file.status in ("modified", "renamed"):
        body = file.data.partition(b"\n@@ ")[2]
        for ending, what in ((rb"\n\\ ", "a missing final newline"), (rb"\r$", "CRLF line endings")):
            had, has = (
                bool(re.search(rb"(?m)^%b.*%b" % (mark, ending), body)) for mark in (b"[- ]", b"[+ ]")
            )
            if had != has:
                remarks.append(f"Only the {'old' if had else 'new'} version has {what}.")
    return remarks


def _rows(lines: list[PatchLine], lexer: Lexer | None) -> list[tuple[object, ...]]:
    """Each side of a hunk is lexed alone, so that a string opened on one does not colour the other."""
    rows: list[tuple[object, ...]] = []
    for is_heading, run in groupby(lines, key=lambda line: line.mark == "@"):
        hunk = list(run)
        old, new = (
            iter(
                highlighted(
                    [visible(line.text) for line in hunk if line.mark != other], None if is_heading else lexer
                )
            )
            for other in "+-"
        )
        for mark, _, old_number, new_number in hunk:
            before = [] if mark == "+" else next(old)
            rows.append((mark, old_number, new_number, before if mark == "-" else next(new)))
    return rows
