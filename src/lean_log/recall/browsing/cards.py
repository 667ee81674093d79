"""Entries with what the rest of the log says about them, as the viewer shows them."""

from collections.abc import Collection, Iterable, Sequence

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.browsing import Card, Neighbours, Shortlist
from lean_log.model.commit import Commit
from lean_log.model.entry import Entry
from lean_log.model.graph import Edge
from lean_log.model.origins import Gone
from lean_log.recall.origins.gone import find_gone
from lean_log.recall.standing import current, solver
from lean_log.store.diffs import DiffFolder

# One check searches the checkout for the words of all its entries, and an export may have thousands.
_CHECKED_AT_ONCE = 200


class Cards:
    def __init__(self, source: Source, index: Index, diffs: DiffFolder | None) -> None:
        self.index = index
        self.source = source
        self._diffs = diffs

    def of(self, numbers: Iterable[int]) -> list[Card]:
        return self.of_entries(list(self.index.entries(numbers)))

    def of_entries(self, entries: Sequence[Entry]) -> list[Card]:
        """Commits may be among them."""
        logged = [entry for entry in entries if not isinstance(entry, Commit)]
        gone: dict[str, Gone] = {}
        for start in range(0, len(logged), _CHECKED_AT_ONCE):
            gone |= find_gone(self.source, self.index, logged[start : start + _CHECKED_AT_ONCE])
        return [self._card(entry, gone.get(entry.id)) for entry in entries]

    def shortlist(self, numbers: Sequence[int], length: int) -> Shortlist:
        return Shortlist(len(numbers), self.of(numbers[:length]))

    def linked_by(self, edges: list[Edge], numbers: Iterable[int]) -> Neighbours:
        return Neighbours(self.of(numbers), edges, missing_ends(self.index, edges))

    def _card(self, entry: Entry, gone: Gone | None) -> Card:
        if isinstance(entry, Commit):
            return commit_card(entry)
        degree = self.index.links.degree(entry.id)
        return Card(
            entry,
            self.index.short_id(entry.id),
            has_diff=self._diffs is not None and self._diffs.has(entry.id),
            solver=solver(self.index, entry),
            successors=current(self.index, entry) if entry.state == "replaced" else (),
            causes=degree["cause"],
            effects=degree["effect"],
            gone=gone,
            remover=self.index.with_id(gone.removed_by) if gone and gone.removed_by else None,
        )


def commit_card(commit: Commit) -> Card:
    return Card(commit, commit.id, has_diff=True, causes=0, effects=0)


def edges_at(index: Index, numbers: Collection[int], *, inferred: bool = True) -> list[Edge]:
    """Those with at least one end among these entries."""
    edges = index.links.stated_at(numbers) + index.links.replacing_at(numbers)
    return edges + index.links.inferred_at(numbers) if inferred else edges


def ends_of(edges: Iterable[Edge]) -> list[str]:
    return list(dict.fromkeys(end for edge in edges for end in (edge.cause, edge.effect)))


def missing_ends(index: Index, edges: Iterable[Edge]) -> list[str]:
    ends = ends_of(edges)
    return sorted(set(ends) - index.numbers_of(ends).keys())
