"""What the viewer and the exported page ask for, and what they get."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.filters import Filter
from lean_log.model.graph import Edge
from lean_log.model.stats import Ranking
from lean_log.model.times import Moment

Order = Literal["best", "newest", "oldest"]


class Selection(NamedTuple):
    """An entry must pass every one of `filters`, so that each added filter narrows."""

    query: str = ""
    filters: Sequence[Filter] = ()
    since: Moment | None = None
    until: Moment | None = None


class Matches(NamedTuple):
    """With `is_cut`, more than `total` entries match. With `are_closest`, none holds the whole query."""

    total: int
    is_cut: bool = False
    are_closest: bool = False


class Card(NamedTuple):
    """An entry and what other rows say about it. The counts are None until the log is indexed."""

    entry: Entry
    has_diff: bool
    solver: Entry | None = None
    causes: int | None = None
    effects: int | None = None


class CardPage(NamedTuple):
    cards: list[Card]
    matches: Matches


class Neighbours(NamedTuple):
    """`missing` has the ids that `edges` name and the log lacks."""

    entries: list[Entry]
    edges: list[Edge]
    missing: list[str]


class EntryPage(NamedTuple):
    """`newer` and `older` are ids."""

    card: Card
    neighbours: Neighbours
    newer: str | None
    older: str | None


class GraphPage(NamedTuple):
    focus: str | None
    shown: Neighbours
    matches: Matches


class Commonest(NamedTuple):
    distinct: int
    top: Ranking


class Overview(NamedTuple):
    matches: Matches
    times: list[str]
    open_count: int
    open_entries: list[Entry]
    commonest: dict[str, Commonest]


class Archive(NamedTuple):
    """Everything that an exported page holds, newest first."""

    name: str
    cards: list[Card]
    diffs: dict[str, bytes]
    edges: list[Edge]
    missing: list[str]
