"""The viewer's questions. Each reads a page of the log, and not the rest."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.browsing import (
    LEADS,
    Archive,
    Card,
    CardPage,
    EntryPage,
    FilePage,
    FileText,
    GraphPage,
    Leads,
    Matches,
    Neighbours,
    Order,
    Overview,
    Selection,
    Shortlist,
)
from lean_log.model.commit import Commit
from lean_log.model.entry import Entry, time_key
from lean_log.model.errors import EntryNotFoundError, InputError, storage_errors
from lean_log.model.filters import Filter
from lean_log.model.references import id_start
from lean_log.model.times import Moment
from lean_log.recall.browsing import overview
from lean_log.recall.browsing.archive import archive
from lean_log.recall.browsing.cards import Cards, edges_at, ends_of
from lean_log.recall.browsing.rated import rated_cards, rated_commits
from lean_log.recall.browsing.selection import page, pinned_rules
from lean_log.recall.browsing.shown_files import shown_lines
from lean_log.recall.commits import commit_named, commit_patch
from lean_log.recall.graph import related
from lean_log.recall.origins.targets import Target, target_named
from lean_log.recall.origins.why import blame, explain
from lean_log.store.diffs import DiffFolder
from lean_log.store.places import LOG_VARIABLE, find_log
from lean_log.store.stamps import log_stamps

Answer = TypeVar("Answer")
_MOST_NEIGHBOURS = 500
_MOST_BEHIND_A_FILE = 200
_QUICK_TO_INDEX_BYTES = 2**20


class Browser:
    """`diffs` is None for a dropped file. `total` is the size of the log at the last question."""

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

    def _ask(self, question: Callable[[Index, Cards], Answer]) -> Answer:
        def ask(index: Index) -> Answer:
            self.total = index.size
            with index.stopped_by(self._is_withdrawn):
                return question(index, Cards(self._source, index, self._diffs))

        return self._source.ask(ask)

    def count(self) -> int:
        return self._ask(lambda index, _: index.size)

    def version(self) -> str:
        """Changes when the log or its diffs do."""
        if self._diffs is None:
            return "dropped"
        return str(list(log_stamps(self._source.path).values()))

    def named_log(self) -> Path | None:
        """The log's path, unless a command would find it unaided. Another terminal may lack the variable."""
        source = self._source
        is_default = not os.environ.get(LOG_VARIABLE) and find_log(None, source.cwd) == source.path
        return None if is_default else source.path

    def preview(self, count: int) -> list[Card] | None:
        """The file's last rows, newest first; or None if the log is quick to index."""
        with self._source.read() as log:
            tail = log.tail(count) if log.size > _QUICK_TO_INDEX_BYTES else None
        if tail is None:
            return None
        rows = [] if tail.is_damaged else tail.rows[-count:]
        latest = sorted({row.entry.id: row.entry for row in rows}.values(), key=time_key)
        diffs = DiffFolder(self._source.path)
        return [Card(entry, id_start(entry.id), diffs.has(entry.id)) for entry in reversed(latest)]

    def cards(self, selection: Selection, order: Order, offset: int, limit: int) -> CardPage:
        def answer(index: Index, cards: Cards) -> CardPage:
            numbers, matches = page(self._source, index, selection, order, offset, limit)
            if selection.query and numbers:
                return CardPage(rated_cards(cards, selection.query, numbers, matches), matches)
            return CardPage(cards.of(numbers), matches)

        return self._ask(answer)

    def commits(self, query: str) -> CardPage:
        return rated_commits(self._source, query)

    def position(self, entry_id: str, selection: Selection, order: Order) -> int | None:
        """How many entries come before this one in `cards`."""

        def answer(index: Index, _: Cards) -> int | None:
            numbers, number = (
                page(self._source, index, selection, order, 0, index.size)[0],
                index.number(entry_id),
            )
            return numbers.index(number) if number is not None and number in numbers else None

        return self._ask(answer)

    def leads(self) -> Leads:
        def answer(index: Index, cards: Cards) -> Leads:
            return Leads(
                cards.shortlist(pinned_rules(index), LEADS), cards.shortlist(index.in_state("open"), LEADS)
            )

        return self._ask(answer)

    def entry(self, reference: str) -> EntryPage:
        def answer(index: Index, cards: Cards) -> EntryPage:
            named = self._entry_or_commit(index, reference)
            if isinstance(named, Commit):
                return EntryPage(cards.of_entries([named])[0], Neighbours([], [], []), None, None)
            number = _named(index, named.id)
            edges = edges_at(index, [number])
            known = index.numbers_of(ends_of(edges))
            nearest = [known[end] for end in ends_of(edges) if end in known][:_MOST_NEIGHBOURS]
            newer, older = index.beside(number, newer=True), index.beside(number, newer=False)
            return EntryPage(cards.of([number])[0], cards.linked_by(edges, nearest), newer, older)

        return self._ask(answer)

    def diff(self, reference: str) -> bytes:
        entry = self._ask(lambda index, _: self._entry_or_commit(index, reference))
        if isinstance(entry, Commit) and self._source.repository:
            return commit_patch(self._source.repository, entry) or b""
        return (self._diffs and self._diffs.read(entry.id)) or b""

    def _entry_or_commit(self, index: Index, reference: str) -> Entry:
        try:
            return index.entry(_named(index, reference))
        except EntryNotFoundError:
            if commit := commit_named(self._source.repository, reference):
                return commit
            raise

    def file(self, path: str) -> FilePage:
        """What `l-log why PATH` lists."""
        target = self._target(path)
        with storage_errors("read", target.file):
            _, origins, total = explain(self._source, str(target.file), _MOST_BEHIND_A_FILE, commits=True)
        entries = [origin.entry for origin in origins]
        return FilePage(target.name, Shortlist(total, self._ask(lambda _, cards: cards.of_entries(entries))))

    def lines(self, path: str) -> FileText:
        target = self._target(path)
        lines = shown_lines(self._source, target)
        runs = blame(self._source, target.file, 1, None, commits=True)
        writers = list(dict.fromkeys(run.writer for run in runs if run.writer))
        return FileText(target.name, lines, runs, self._ask(lambda _, cards: cards.of_entries(writers)))

    def _target(self, path: str) -> Target:
        """The page's paths count from the project's root, in whichever folder the viewer was started."""
        if self._diffs is None:
            raise InputError("a dropped log comes without its project", "open it with: l-log web FILE")
        return target_named(self._source, (self._source.repository or self._source.cwd) / path)

    def graph(self, selection: Selection, offset: int, limit: int, *, inferred: bool) -> GraphPage:
        def answer(index: Index, cards: Cards) -> GraphPage:
            numbers, matches = page(self._source, index, selection, "newest", offset, limit)
            shown = cards.linked_by(edges_at(index, numbers, inferred=inferred), numbers)
            return GraphPage(None, offset, shown, matches)

        return self._ask(answer)

    def graph_around(
        self, reference: str, depth: int | None, offset: int | None, limit: int, *, inferred: bool
    ) -> GraphPage:
        """The entries of `l-log graph ENTRY`. Without `offset`, the page that has the entry."""

        def answer(index: Index, cards: Cards) -> GraphPage:
            focus = _named(index, reference)
            focus_id = index.entry(focus).id
            steps = related(index, focus_id, depth=depth, inferred=inferred, replacements=True)
            reached = index.by_time({focus, *index.numbers_of([step.node.id for step in steps]).values()})
            start = reached.index(focus) // max(limit, 1) * limit if offset is None else offset
            numbers = reached[start : start + limit]
            shown = cards.linked_by(edges_at(index, numbers, inferred=inferred), numbers)
            return GraphPage(focus_id, start, shown, Matches(len(reached)))

        return self._ask(answer)

    def overview(self, selection: Selection) -> Overview:
        return self._ask(lambda _, cards: overview.overview(cards, selection))

    def activity(self, selection: Selection, starts: Sequence[Moment]) -> list[int]:
        return self._ask(lambda index, _: overview.activity(self._source, index, selection, starts))

    def archive(self, where: Filter) -> Archive:
        diffs = DiffFolder(self._source.path)
        return self._ask(lambda _, cards: archive(cards, diffs, where, self.named_log()))


def _named(index: Index, reference: str) -> int:
    """An id comes first: the page links by id, and ids can look like indexes."""
    number = index.number(reference)
    return index.find(reference) if number is None else number
