"""The logs that one question is asked of, each with its index open."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.model.hits import Hit
from lean_log.model.origins import Gone
from lean_log.store.diffs import DiffFolder

Answer = TypeVar("Answer")
Item = TypeVar("Item")


class OpenLog:
    def __init__(self, source: Source, index: Index, *, is_one_of_several: bool) -> None:
        self.source = source
        self.index = index
        self.name = source.path if is_one_of_several else None
        self.gone: dict[str, Gone] = {}
        self._checked: set[str] = set()

    def own(self, hits: list[Hit], confidence: float | None = None) -> list[Hit]:
        """The same hits, saying which log they are from and how sure they are."""
        for hit in hits:
            hit.log, hit.confidence = self.name, confidence
        return hits

    def check_gone(self, entries: Iterable[Entry]) -> None:
        """Fills `gone`. A replaced entry says more than that already."""
        new = [entry for entry in entries if entry.id not in self._checked and entry.state != "replaced"]
        self._checked.update(entry.id for entry in new)
        diffs = DiffFolder(self.source.path)
        if self.source.repository and any(diffs.has(entry.id) for entry in new):
            from lean_log.recall.origins.gone import find_gone

            self.gone |= find_gone(self.source, self.index, new)

    def undone_ids(self) -> set[str]:
        """Work on a branch that is not merged yet is missing here, but was not undone."""
        return {entry_id for entry_id, gone in self.gone.items() if not gone.is_unmerged}

    def mark_gone(self, hits: Sequence[Hit]) -> None:
        own = [hit for hit in hits if hit.log == self.name and hit.source == "entry"]
        self.check_gone(hit.entry for hit in own)
        for hit in own:
            hit.gone = self.gone.get(hit.entry.id)


def distinct(sources: Sequence[Source]) -> list[Source]:
    """A log that is named twice counts once."""
    by_file: dict[str, Source] = {}
    for source in sources:
        by_file.setdefault(os.path.realpath(source.path), source)
    return list(by_file.values())


def ask_all(sources: Sequence[Source], question: Callable[[list[OpenLog]], Answer]) -> Answer:
    wanted = distinct(sources)

    def ask(opened: list[OpenLog]) -> Answer:
        if len(opened) == len(wanted):
            return question(opened)
        source = wanted[len(opened)]
        return source.ask(
            lambda index: ask([*opened, OpenLog(source, index, is_one_of_several=len(wanted) > 1)])
        )

    return ask([])


def take_turns(groups: Iterable[Sequence[Item]]) -> Iterator[Item]:
    """So that a short answer shows some of each."""
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)
