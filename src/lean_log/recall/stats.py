"""Counting a log's entries."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.model.filters import Filter
from lean_log.model.state import State
from lean_log.model.stats import Stats, Tally
from lean_log.store.standings import Census


def summarise(source: Source, where: Filter | None) -> Stats:
    states: Counter[State] = Counter()
    with source.read() as log:
        if where:
            tally = Tally(_counting(filter(where.matches, source.with_states(log.entries())), states))
        else:
            # One pass gives the counts and the states.
            census = Census(log.entries)
            tally = Tally(census.entries())
            states.update(standing.state for standing in census.standings().values())
            states["solved"] += tally.total - states.total()
    return tally.stats(states)


def _counting(entries: Iterable[Entry], states: Counter[State]) -> Iterator[Entry]:
    for entry in entries:
        states[entry.state] += 1
        yield entry
