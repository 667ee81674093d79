"""Choosing entries by tag, file, agent, state, time or text."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime
from fnmatch import fnmatchcase

from lean_log.model.entry import Entry
from lean_log.model.schema import POSITION, split_list
from lean_log.model.state import state_named
from lean_log.model.times import parse_time

EXACT_COLUMNS = ("name", "problem", "solution", "files", "tech-stack", "cause")
_EXACT_POSITIONS = [POSITION[column] for column in EXACT_COLUMNS]

Items = str | Iterable[str]


def fold(text: str) -> str:
    """`text` without differences of letter case or of Unicode composition."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).casefold()


def clean_path(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").rstrip("/")


def path_matches(wanted: str, path: str) -> bool:
    """Whether `wanted` is `path`, a folder of it, its ending or a glob for it. Both are clean."""
    return f"/{wanted}/" in f"/{path}/" or ("*" in wanted and fnmatchcase(path, wanted))


def _items(values: Items) -> frozenset[str]:
    return frozenset(split_list(fold(values if isinstance(values, str) else ",".join(values))))


class Filter:
    """An entry must meet every condition given, and any one item of a list."""

    def __init__(
        self,
        *,
        tags: Items = (),
        files: Items = (),
        agents: Items = (),
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        text: str = "",
        states: Items = (),
    ) -> None:
        self.tags = _items(tags)
        self.files = frozenset(map(clean_path, _items(files)))
        self.agents = _items(agents)
        self.since = parse_time(since) if since else None
        self.until = parse_time(until, end_of_day=True) if until else None
        self.text = fold(text)
        self.states = frozenset(map(state_named, _items(states)))

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def matches(self, entry: Entry) -> bool:
        if self.tags and self.tags.isdisjoint(split_list(fold(entry["tags"]))):
            return False
        if self.agents and fold(entry.created_by_agent) not in self.agents:
            return False
        if self.files and not any(map(self.wants_file, entry.files)):
            return False
        if (self.since or self.until) and not self._is_in_period(entry.created_at):
            return False
        if self.text and self.text not in exact_text(entry):
            return False
        return not self.states or entry.state in self.states

    def wants_file(self, path: str) -> bool:
        path = clean_path(fold(path))
        return any(path_matches(wanted, path) for wanted in self.files)

    def _is_in_period(self, moment: datetime | None) -> bool:
        if moment is None or (self.since and moment < self.since):
            return False
        return not (self.until and moment > self.until)


def exact_text(entry: Entry) -> str:
    """What an exact search looks in. No cell holds a line break, so no match spans two."""
    return fold("\n".join([entry.cells[position] for position in _EXACT_POSITIONS]))
