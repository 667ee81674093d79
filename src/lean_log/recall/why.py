"""Which entries touched a file, and which one wrote a line."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from lean_log.index.entries import Index
from lean_log.model.errors import InputError, storage_errors
from lean_log.model.filters import Filter
from lean_log.model.patch import FilePatch, PatchLine, split_patch
from lean_log.record.secrets import redact
from lean_log.store.diffs import DiffFolder
from lean_log.vcs.history import renames

_CONTEXT_LINES = 4
# A line with this many letters and digits is unlikely to be written twice by chance.
_DISTINCTIVE = 12


class _Change(NamedTuple):
    """An entry's patches to the file in question, and the rest of its diff."""

    n: int
    own: list[FilePatch]
    others: list[FilePatch]


def _is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def why(
    index: Index, repository: Path | None, cwd: Path, path: str | os.PathLike[str], line: int | None
) -> list[int]:
    """`path` counts from `cwd` or, if nothing is there, from the project's root."""
    root = repository or cwd
    typed = Path(os.fspath(path).replace("\\", "/"))
    file = Path(os.path.realpath((cwd if os.path.lexists(cwd / typed) else root) / typed))
    if not file.is_relative_to(root):
        raise InputError(f"{path} is outside the project", f"name a file or folder in {root}")
    name = file.relative_to(root).as_posix() if file != root else ""
    # Where an old name has gone to a new file, only entries up to the rename mean ours by it.
    renamed = [
        (old, new, index.last_before(time) if time and (root / old).exists() else sys.maxsize)
        for old, new, time in (renames(repository, name) if repository and name else [])
    ]
    history = _FileHistory(index, name, renamed)
    if line is None:
        return history.entries() or (
            [] if file.exists() else sorted(index.matching(Filter(files=[name])))[::-1]
        )
    writer = history.writer(file, line)
    return [] if writer is None else [writer]


class _FileHistory:
    """`path` is relative to the project's root; "" is the root itself."""

    def __init__(self, index: Index, path: str, renamed: list[tuple[str, str, int]]) -> None:
        self._index = index
        self._path = path
        # Each name, with the last entry that could mean this file by it.
        self._names = {path: sys.maxsize}
        for old, new, until in renamed:
            if self._is_ours(new, 0):
                self._names.setdefault(old, until)

    def _is_ours(self, path: str, n: int) -> bool:
        return any(n <= until and _is_within(path, name) for name, until in self._names.items())

    def _changes(self) -> Iterator[_Change]:
        """Newest first, learning older names from the diffs on the way."""
        diffs = DiffFolder(self._index.log.path)
        numbered = ((self._index.number(entry_id), entry_id) for entry_id in diffs.ids())
        for n, entry_id in sorted(((n, name) for n, name in numbered if n is not None), reverse=True):
            patch = diffs.read(entry_id) or b""
            if not any(not name.isascii() or name.encode() in patch for name in self._names):
                continue
            files = split_patch(patch)
            own = [file for file in files if self._is_ours(file.path, n)]
            for file in own:
                if file.status == "renamed" and not _is_within(file.old_path, self._path):
                    self._names[file.old_path] = n
            if own := own or [file for file in files if self._is_ours(file.old_path, n)]:
                yield _Change(n, own, [file for file in files if file not in own])

    def entries(self) -> list[int]:
        """Those whose diff or `files` has the path, last first."""
        found = {change.n for change in self._changes()}
        paths = self._index.paths()
        for name, until in list(self._names.items()):
            # Agents also write absolute paths.
            named = [p for p in paths if _is_within(p, name) or (p[:1] == "/" and p.endswith(f"/{name}"))]
            found.update(n for n in self._index.touching(named) if n <= until)
        return sorted(found, reverse=True)

    def writer(self, file: Path, line: int) -> int | None:
        """The entry whose diff wrote this line of `file`, if one did."""
        with storage_errors("read", file):
            content = file.read_bytes().decode(errors="replace")
        # Diffs may hold the masked form of a line; comparing masked text serves both.
        lines = [text.strip() for text in redact(content)[0].removesuffix("\n").split("\n")]
        if not 1 <= line <= len(lines):
            raise InputError(f"{self._path} has {len(lines)} lines", f"give a line from 1 to {len(lines)}")
        text = lines[line - 1]
        twins = [place for place, other in enumerate(lines) if other == text]
        is_distinctive = sum(map(str.isalnum, text)) >= _DISTINCTIVE
        has_moved = False
        for n, own, others in self._changes():
            patch = [piece for file_patch in own for piece in _masked_lines(file_patch)]
            marks = Counter(piece.mark for piece in patch if piece.text == text)
            is_alone = len(twins) == 1 and any(map(str.isalnum, text))
            if marks["-"] and is_alone:
                if not marks["+"] and not marks[" "]:
                    return None  # Deleted here, so the line of today came back some other way.
                if marks["+"] <= marks["-"]:
                    has_moved = True
                    continue
            after = [piece for piece in patch if piece.mark != "-"]
            for place, piece in enumerate(after):
                if piece.mark != "+" or piece.text != text:
                    continue
                fits = {twin: _fit(after, place, lines, twin) for twin in twins}
                best = max(twins, key=lambda twin: (fits[twin], -abs(twin + 1 - (piece.new_number or 0))))
                is_whole_file = len(after) <= 2
                if best == line - 1 and (
                    fits[best] or (is_alone and (is_distinctive or has_moved or is_whole_file))
                ):
                    source = _moved_from(others, text) if is_distinctive else None
                    if source is None:
                        return n
                    self._names[source] = n
                    has_moved = True
        return None


def _masked_lines(file: FilePatch) -> Iterator[PatchLine]:
    masked = file._replace(data=redact(file.data.decode(errors="replace"))[0].encode())
    return (line._replace(text=line.text.strip()) for line in masked.lines())


def _moved_from(files: list[FilePatch], text: str) -> str | None:
    deleted = (
        f.old_path for f in files for line in f.lines() if line.mark == "-" and line.text.strip() == text
    )
    return next(deleted, None)


def _fit(hunks: list[PatchLine], place: int, lines: list[str], twin: int) -> float:
    """How well the lines around a patch's line agree with those around a line of the file."""
    score = 0.0
    for step in (-1, 1):
        in_patch = []
        for at in range(place + step, place + step * (_CONTEXT_LINES + 1), step):
            if not 0 <= at < len(hunks) or hunks[at].mark == "@":
                break
            in_patch.append(hunks[at].text)
        near = range(twin + step, twin + step * (_CONTEXT_LINES + 1), step)
        in_file = [lines[at] for at in near if 0 <= at < len(lines)]
        for block in SequenceMatcher(None, in_patch, in_file, autojunk=False).get_matching_blocks():
            for offset in range(block.size):
                # Blank lines and braces agree everywhere; the nearer a line, the more it says.
                if any(map(str.isalnum, in_patch[block.a + offset])):
                    score += 1 / (1 + max(block.a, block.b) + offset)
    return score
