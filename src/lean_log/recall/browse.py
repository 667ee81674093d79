"""Paging through a log, and the links of a page, without reading the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.browsing import (
    Archive,
    Card,
    CardPage,
    EntryPage,
    GraphPage,
    Matches,
    Neighbours,
    Order,
    Overview,
    Selection,
)
from lean_log.model.entry import Entry, time_key
from lean_log.model.errors import InputError
from lean_log.model.filters import Filter
from lean_log.model.graph import Edge
from lean_log.model.times import Moment
from lean_log.recall import overview
from lean_log.recall.graph import related
from lean_log.recall.search import search
from lean_log.recall.selection import allowed, selected
from lean_log.store.diffs import DiffFolder

Answer = TypeVar("Answer")
# Counting every match of a word as it is being typed would read most of a large log.
MATCHES_COUNTED = 500
# A browser cannot parse much over 500 MB of JSON, and text grows on its way into the page.
MAX_EXPORTED_BYTES = 100 * 2**20
_MOST_NEIGHBOURS = 500
_QUICK_TO_INDEX_BYTES = 2**20


class Browser:
    """The viewer's questions. `total` is the size of the log at the last one."""

    def __init__(
        self, source: Source, diffs: DiffFolder | None, is_withdrawn: Callable[[], bool] | None = None
    ) -> None:
        self.total: int | None = None
        self._source = source
        self._diffs = diffs
        self._is_withdrawn = is_withdrawn

    def until(self, is_withdrawn: Callable[[], bool] | None) -> Browser:
        """One that gives up on a question, with an error, once `is_withdrawn`."""
        return Browser(self._source, self._diffs, is_withdrawn)

    def _ask(self, question: Callable[[Index], Answer]) -> Answer:
        def ask(index: Index) -> Answer:
            self.total = index.size
            with index.stopped_by(self._is_withdrawn):
                return question(index)

        return self._source.ask(ask)

    def count(self) -> int:
        return self._ask(lambda index: index.size)

    def version(self) -> str:
        """Changes when the log or its diffs do."""
        if self._diffs is None:
            return "dropped"
        return " ".join(map(file_stamp, (self._source.path, self._diffs.folder)))

    def preview(self, count: int) -> list[Card] | None:
        """The file's last rows, newest first; or None if the log is quick to index."""
        with self._source.read() as log:
            tail = log.tail(count) if log.size > _QUICK_TO_INDEX_BYTES else None
        if tail is None:
            return None
        rows = [] if tail.is_damaged else tail.rows[-count:]
        latest = sorted({row.entry.id: row.entry for row in rows}.values(), key=time_key)
        return [Card(entry, self._has_diff(entry)) for entry in reversed(latest)]

    def cards(self, selection: Selection, order: Order, offset: int, limit: int) -> CardPage:
        def answer(index: Index) -> CardPage:
            numbers, matches = _page(index, selection, order, offset, limit)
            return CardPage([self._card(index, entry) for entry in index.entries(numbers)], matches)

        return self._ask(answer)

    def entry(self, reference: str) -> EntryPage:
        def answer(index: Index) -> EntryPage:
            number = _named(index, reference)
            edges = _edges_at(index, [number], inferred=True)
            known = index.numbers_of(_ends(edges))
            nearest = [known[end] for end in _ends(edges) if end in known][:_MOST_NEIGHBOURS]
            neighbours = Neighbours(list(index.entries(nearest)), edges, _missing(index, edges))
            newer, older = index.beside(number, newer=True), index.beside(number, newer=False)
            return EntryPage(self._card(index, index.entry(number)), neighbours, newer, older)

        return self._ask(answer)

    def diff(self, reference: str) -> bytes:
        entry = self._ask(lambda index: index.entry(_named(index, reference)))
        return self._read_diff(entry) or b""

    def graph(self, selection: Selection, offset: int, limit: int, *, inferred: bool) -> GraphPage:
        def answer(index: Index) -> GraphPage:
            numbers, matches = _page(index, selection, "newest", offset, limit)
            return GraphPage(None, _with_links(index, numbers, inferred), matches)

        return self._ask(answer)

    def graph_around(self, reference: str, depth: int | None, limit: int, *, inferred: bool) -> GraphPage:
        def answer(index: Index) -> GraphPage:
            entry_id = index.entry(_named(index, reference)).id
            numbers, matches = _neighbourhood(index, entry_id, depth, limit, inferred)
            return GraphPage(entry_id, _with_links(index, numbers, inferred), matches)

        return self._ask(answer)

    def overview(self, selection: Selection) -> Overview:
        return self._ask(lambda index: overview.overview(index, selection))

    def activity(self, selection: Selection, starts: Sequence[Moment]) -> list[int]:
        return self._ask(lambda index: overview.activity(index, selection, starts))

    def archive(self, where: Filter) -> Archive:
        """Of the entries that `where` leaves out, it holds only linked ids."""

        def answer(index: Index) -> Archive:
            numbers = index.by_time(index.matching(where) if where else None)
            self._refuse_too_much(index, numbers)
            cards = [self._card(index, entry) for entry in index.entries(numbers)]
            diffs = {card.entry.id: self._read_diff(card.entry) or b"" for card in cards if card.has_diff}
            inside = {card.entry.id for card in cards}
            edges = _edges_at(index, numbers, inferred=True)
            edges = [edge for edge in edges if not edge.is_inferred or inside.issuperset(edge[:2])]
            return Archive(self._source.path.name, cards, diffs, edges, _missing(index, edges))

        return self._ask(answer)

    def _refuse_too_much(self, index: Index, numbers: list[int]) -> None:
        size = index.counts.row_bytes(numbers)
        if self._diffs:
            wanted = set(numbers)
            for entry_id, number in index.numbers_of(self._diffs.ids()).items():
                if number in wanted and self._diffs.has(entry_id):
                    size += self._diffs.path(entry_id).stat().st_size
        if size > MAX_EXPORTED_BYTES:
            raise InputError(
                "these entries and their diffs are over the limit of 100 MB for one page",
                "export fewer with --since, --tag or --file, or use: l-log web",
            )

    def _card(self, index: Index, entry: Entry) -> Card:
        degree = index.links.degree(entry.id)
        solver = index.with_id(entry.standing.solved_by)
        return Card(entry, self._has_diff(entry), solver, degree["cause"], degree["effect"])

    def _has_diff(self, entry: Entry) -> bool:
        return self._diffs is not None and self._diffs.has(entry.id)

    def _read_diff(self, entry: Entry) -> bytes | None:
        return self._diffs.read(entry.id) if self._diffs else None


def file_stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "none"
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_ino}"


def _named(index: Index, reference: str) -> int:
    """An id comes first: the page links by id, and ids can look like indexes."""
    number = index.number(reference)
    return index.find(reference) if number is None else number


def _page(
    index: Index, selection: Selection, order: Order, offset: int, limit: int
) -> tuple[list[int], Matches]:
    if selection.query and order == "best":
        most = max(MATCHES_COUNTED, offset + limit)
        found, are_closest = search(index, selection.query, allowed(index, selection), most + 1)
        return found[offset : offset + limit], Matches(min(len(found), most), len(found) > most, are_closest)
    chosen, matches = selected(index, selection)
    return index.by_time(chosen, limit, offset, newest_first=order != "oldest"), matches


def _neighbourhood(
    index: Index, entry_id: str, depth: int | None, limit: int, inferred: bool
) -> tuple[list[int], Matches]:
    """An entry and the nearest of those `related` to it, newest first."""
    steps = related(index, entry_id, depth=depth or 1, inferred=inferred)
    if depth is None:
        # A chain can be as long as the log, and only a page of it is shown.
        steps += related(index, entry_id, depth=limit, inferred=False)
    ids = dict.fromkeys([entry_id, *(step.node.id for step in sorted(steps, key=lambda step: step.depth))])
    known = index.numbers_of(ids)
    nearest = [known[other] for other in ids if other in known]
    return index.by_time(nearest[:limit]), Matches(min(len(nearest), limit), len(nearest) > limit)


def _with_links(index: Index, numbers: list[int], inferred: bool) -> Neighbours:
    edges = _edges_at(index, numbers, inferred)
    return Neighbours(list(index.entries(numbers)), edges, _missing(index, edges))


def _edges_at(index: Index, numbers: list[int], inferred: bool) -> list[Edge]:
    edges = index.links.stated_at(numbers)
    return edges + index.links.inferred_at(numbers) if inferred else edges


def _ends(edges: list[Edge]) -> dict[str, None]:
    return dict.fromkeys(end for edge in edges for end in edge[:2])


def _missing(index: Index, edges: list[Edge]) -> list[str]:
    ends = _ends(edges)
    return sorted(ends.keys() - index.numbers_of(ends).keys())
