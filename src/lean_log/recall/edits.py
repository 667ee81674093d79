"""What an agent should know about a file that it has just edited."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from lean_log.index.diffs import DiffIndex, with_diffs
from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.hits import Context
from lean_log.recall.hits import HitList

# A text that was in the file, and the text that took its place.
Replacement = tuple[str, str]

_MOST_HITS = 12
_EACH_KIND = 2
_MOST_REPLACEMENTS = 8
_LARGEST_FILE = 2**20


def about_edit(source: Source, file: Path, replacements: Sequence[Replacement]) -> Context:
    """Without `replacements`, the whole file was written anew."""
    root, file = source.repository or source.cwd, Path(os.path.realpath(file))
    if not file.is_relative_to(root):
        return Context([], 0)
    name = file.relative_to(root).as_posix()

    def hits(index: Index, diffs: DiffIndex) -> Context:
        found = HitList(index, _MOST_HITS)
        with_diff = set(index.numbers_of(diffs.touching(name)).values())
        touching = with_diff.union(index.touching([name]))
        if not replacements:
            for entry in index.entries(sorted(touching, reverse=True)[:_EACH_KIND]):
                found.add(entry, "changed this file")
        elif with_diff:
            writers = _writers(index, diffs, name, _content(file), replacements[:_MOST_REPLACEMENTS])
            for writer in filter(None, map(index.with_id, writers[:_EACH_KIND])):
                found.add(writer, "wrote these lines")
        # A rule or a problem can also be about a folder.
        folders = [f"{folder}{end}" for folder in PurePosixPath(name).parents[:-1] for end in ("", "/")]
        _add_warnings(index, found, touching.union(index.touching(folders)))
        return found.context()

    return source.ask(lambda index: with_diffs(source, lambda diffs: hits(index, diffs)))


def _add_warnings(index: Index, found: HitList, about_file: set[int]) -> None:
    if not about_file:
        return
    kinds = {
        "pinned here": index.pinned(),
        "dead end": index.in_state("dead-end"),
        "open": index.in_state("open"),
    }
    for reason, numbers in kinds.items():
        for entry in index.entries([number for number in numbers if number in about_file][:_EACH_KIND]):
            found.add(entry, reason)


def _content(file: Path) -> str:
    if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
        return file.read_text("utf-8", errors="replace")
    return ""


def _writers(
    index: Index, diffs: DiffIndex, name: str, content: str, replacements: Iterable[Replacement]
) -> list[str]:
    """The entries that wrote the changed lines, the one with the most first."""
    from lean_log.recall.lines import writers_of

    written: Counter[str] = Counter()
    for old, new in replacements:
        text, lines = _before_edit(content, old.replace("\r\n", "\n"), new.replace("\r\n", "\n"))
        written.update(writers_of(index, diffs, name, text, lines).values())
    return [entry_id for entry_id, _ in written.most_common()]


def _before_edit(content: str, old: str, new: str) -> tuple[str, list[int]]:
    """The file as it was, and its lines that changed. Failing that, `old` stands for the file."""
    before = after = ""
    for still_there in (new, old):
        if still_there and content.count(still_there) == 1:
            before, _, after = content.partition(still_there)
            break
    numbered = dict(enumerate(old.removesuffix("\n").split("\n"), before.count("\n") + 1))
    kept = set(new.split("\n"))
    # Where lines were only added, those around them count.
    return before + old + after, [line for line, text in numbered.items() if text not in kept] or list(
        numbered
    )
