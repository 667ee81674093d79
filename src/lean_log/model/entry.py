"""One entry of a log."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Generic, TypeVar

from lean_log.model.marks import Marks, marks_in
from lean_log.model.masks import MASK
from lean_log.model.schema import COLUMNS, POSITION, split_list
from lean_log.model.state import Facts, Link, Standing, State, decide, is_solution
from lean_log.model.times import stored_time

NO_EXTRA: Mapping[str, str] = MappingProxyType({})
Value = TypeVar("Value")


class _Cell(Generic[Value]):
    """A read-only attribute that reads one column."""

    def __init__(self, column: str, read: Callable[[str], Value]) -> None:
        self._position = POSITION[column]
        self._read = read

    def __get__(self, entry: "Entry", owner: type) -> Value:
        return self if entry is None else self._read(entry.cells[self._position])


class Entry:
    """An entry: typed attributes, and `entry["tech-stack"]` for a cell's text."""

    __slots__ = ("cells", "extra", "index", "log", "look_up_standing")

    id = _Cell("id", str)
    name = _Cell("name", str)
    tags = _Cell("tags", split_list)
    problem = _Cell("problem", str)
    solution = _Cell("solution", str)
    action = _Cell("action", str)
    files = _Cell("files", split_list)
    tech_stack = _Cell("tech-stack", split_list)
    cause = _Cell("cause", str)
    cause_ids = _Cell("causeIds", split_list)
    effect_ids = _Cell("effectIds", split_list)
    last_commit_short_sha = _Cell("last-commit-short-sha", str)
    created_at = _Cell("created-at", stored_time)
    updated_at = _Cell("updated-at", stored_time)
    model = _Cell("model", str)
    created_by_agent = _Cell("created-by-agent", str)

    def __init__(
        self, cells: Sequence[str], extra: Mapping[str, str] = NO_EXTRA, index: int | None = None
    ) -> None:
        self.cells = cells
        self.extra = extra
        # None when the entry was read from the end of the log without counting the rest.
        self.index = index
        # Set only where several logs were asked.
        self.log: Path | None = None
        # A state depends on other rows, so the log works it out, and only if someone asks.
        self.look_up_standing: Callable[[Entry], Standing] = Entry.standing_alone

    @property
    def standing(self) -> Standing:
        return self.look_up_standing(self)

    def with_standing(self, standing: Standing) -> "Entry":
        self.look_up_standing = partial(_known, standing)
        return self

    def from_log(self, path: Path) -> "Entry":
        self.log = path
        return self

    def standing_alone(self) -> Standing:
        """As if the log held no other row."""
        return decide({self.id: facts_of(self)}, (), ())[self.id]

    @property
    def state(self) -> State:
        return self.standing.state

    @property
    def marks(self) -> Marks:
        return marks_in(self["tags"])

    def __getitem__(self, column: str) -> str:
        position = POSITION.get(column)
        return self.extra.get(column, "") if position is None else self.cells[position]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entry) or tuple(self.cells) != tuple(other.cells):
            return False
        return self.extra is other.extra or all_cells(self) == all_cells(other)

    def __hash__(self) -> int:
        return hash(tuple(self.cells))

    def __repr__(self) -> str:
        return f"Entry(id={self.id!r}, name={self.name!r})"

    def to_dict(self) -> dict[str, str]:
        """The filled cells of the standard columns, keyed by column name."""
        return {column: cell for column, cell in zip(COLUMNS, self.cells, strict=True) if cell}


def _known(standing: Standing, _: Entry) -> Standing:
    return standing


def all_cells(entry: Entry) -> dict[str, str]:
    """Every filled cell, those of the user's own columns included."""
    return {**entry.extra, **entry.to_dict()}


def entry_from(cells: Mapping[str, str]) -> Entry:
    """The inverse of `all_cells`."""
    extra = {column: cell for column, cell in cells.items() if cell and column not in POSITION}
    return Entry([cells.get(column, "") for column in COLUMNS], extra)


def time_key(entry: Entry) -> str:
    """Sorts entries by creation; those without a readable time come first."""
    return entry["created-at"] if entry.created_at else ""


def facts_of(entry: Entry) -> Facts:
    edited = entry["updated-at"] if entry.updated_at else ""
    return Facts(time_key(entry), is_solution(entry.solution), entry.marks.state, edited)


def cause_links(entry: Entry) -> list[Link]:
    """The links that this row states, from either end."""
    causes = [(cause, entry.id) for cause in entry.cause_ids]
    return causes + [(entry.id, effect) for effect in entry.effect_ids]


def replacement_links(entry: Entry) -> list[Link]:
    return [(old, entry.id) for old in entry.marks.replaces]


def newer(first: Entry, second: Entry) -> Entry:
    """Which of two copies of an id counts. The order of the arguments never matters."""

    def rank(entry: Entry) -> tuple[str, int, int, list[tuple[str, str]]]:
        cells = all_cells(entry)
        edited = entry["updated-at"] if entry.updated_at else ""
        # `redact` leaves the time alone, since it is no edit.
        masks = sum(cell.count(MASK) for cell in cells.values())
        return edited, masks, sum(map(len, cells.values())), sorted(cells.items())

    return max(first, second, key=rank)


def is_rival(copy: Entry, winner: Entry) -> bool:
    """Whether `copy` may hold work that `winner` lacks, rather than being the row before an edit."""
    return copy != winner and bool(copy["updated-at"] or not winner.updated_at)
