"""The entries whose diff added or removed a text."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lean_log.index.diffs import DiffIndex, with_diffs
from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.model.errors import InputError
from lean_log.model.filters import Filter, fold
from lean_log.model.patch import split_patch


def search_diffs(source: Source, text: str, where: Filter | None, limit: int | None) -> Sequence[Entry]:
    """Last first. Letter case and the amount of white space make no difference."""
    wanted = _plain(text)
    if not wanted:
        raise InputError("the text to find in the diffs is empty", "give some code or words")

    def found(index: Index, diffs: DiffIndex) -> Iterator[int]:
        numbers = index.numbers_of(diffs.may_change(wanted))
        allowed = index.matching(where) if where else None
        for entry_id in sorted(numbers, key=numbers.__getitem__, reverse=True):
            is_allowed = allowed is None or numbers[entry_id] in allowed
            if is_allowed and _changes(diffs.folder.read(entry_id) or b"", wanted):
                yield numbers[entry_id]

    return source.ask(
        lambda index: with_diffs(source, lambda diffs: index.detached(islice(found(index, diffs), limit)))
    )


def _changes(patch: bytes, wanted: str) -> bool:
    return any(wanted in _plain(file.marked_text(mark)) for file in split_patch(patch) for mark in "+-")


def _plain(text: str) -> str:
    return " ".join(fold(text).split())
