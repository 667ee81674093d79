"""Choosing entries by tag, file, agent, time or text."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime
from fnmatch import fnmatchcase

from lean_log.model.entry import Entry
from lean_log.model.schema import POSITION, split_list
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
    ) -> None:
        self.tags = _items(tags)
        self.files = frozenset(map(clean_path, _items(files)))
        self.agents = _items(agents)
        self.since = parse_time(since) if since else None
        self.until = parse_time(until, end_of_day=True) if until else None
        self.text = fold(text)

    def __bool__(self) -> bool:
        return bool(self.tags or self.files or self.agents or self.since or self.until or self.text)

    def matches(self, entry: Entry) -> bool:
        if self.tags and self.tags.isdisjoint(split_list(fold(entry["tags"]))):
            return False
        if self.agents and fold(entry.created_by_agent) not in self.agents:
            return False
        if self.files and not any(
            path_matches(wanted, clean_path(path))
            for path in split_list(fold(entry["files"]))
            for wanted in self.files
        ):
            return False
        if self.since or self.until:
            created = entry.created_at
            if created is None or not (self.since or created) <= created <= (self.until or created):
                return False
        return not self.text or self.text in exact_text(entry)


def exact_text(entry: Entry) -> str:
    """What an exact search looks in. No cell holds a line break, so no match spans two."""
    return fold("\n".join([entry.cells[position] for position in _EXACT_POSITIONS]))
