"""A git commit in the shape of an entry, so that every view of entries can show it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from lean_log.model.entry import Entry, entry_from
from lean_log.model.schema import SHORT_ID_LENGTH, one_line
from lean_log.model.state import SOLVED
from lean_log.model.times import format_time


class CommitFacts(NamedTuple):
    """What git says of a commit. `body` has no trailers, and `time` is the author's, in seconds."""

    sha: str
    parent: str
    time: int
    author: str
    subject: str
    body: str
    files: Sequence[str]

    @property
    def short_sha(self) -> str:
        return self.sha[:SHORT_ID_LENGTH]


class Commit(Entry):
    """`id` is the short SHA, `name` the subject and `solution` the body. It is never written to a log."""

    __slots__ = ("facts", "reverted_by")

    def __init__(self, facts: CommitFacts, reverted_by: str = "") -> None:
        cells = {
            "id": facts.short_sha,
            "name": one_line(facts.subject),
            "tags": "commit,reverted" if reverted_by else "commit",
            "solution": one_line(facts.body),
            "files": one_line(",".join(facts.files)),
            "created-at": format_time(datetime.fromtimestamp(facts.time, UTC)),
            "created-by-agent": facts.author,
        }
        super().__init__(entry_from(cells).cells)
        self.with_standing(SOLVED)
        self.facts = facts
        self.reverted_by = reverted_by

    @property
    def label(self) -> str:
        return f"commit, reverted by {self.reverted_by}" if self.reverted_by else "commit"
