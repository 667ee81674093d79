"""What recall returns. `context`, the hooks, the MCP server and the viewer all render these."""

from typing import NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.state import State

MATCH = "match"
PINNED = "pinned"


class Recalled(NamedTuple):
    """`reason` says why the entry is there: `match`, `latest`, `cause of ID`, `replaces ID` and so on."""

    entry: Entry
    short_id: str
    reason: str


class Hit(Recalled):
    """Programs unpack a `Recalled` into three, so whatever else is known about it is an attribute."""

    @property
    def state(self) -> State:
        return self.entry.state


class Context(NamedTuple):
    """`total` counts the whole log."""

    entries: list[Hit]
    total: int
