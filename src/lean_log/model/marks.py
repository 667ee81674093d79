"""Marks: the tags that say what became of an entry.

They are tags because a new column would rewrite the header, which breaks line-by-line merges, and the
original tool drops columns that it does not know.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

MarkedState = Literal["open", "dead-end", "dropped"]
# Where a merge or an editor left several, the first of these counts.
MARKED_STATES: tuple[MarkedState, ...] = ("dead-end", "dropped", "open")
PINNED_TAG = "is:pinned"
REPLACES_PREFIX = "replaces:"
BRANCH_PREFIX = "on-branch:"
_FIXED_TAGS = frozenset([PINNED_TAG, *(f"is:{state}" for state in MARKED_STATES)])


class Marks(NamedTuple):
    state: MarkedState | None = None
    is_pinned: bool = False
    replaces: tuple[str, ...] = ()
    # Where an entry of a shared log was written.
    branch: str = ""

    def tags(self) -> list[str]:
        tags = []
        if self.state:
            tags.append(f"is:{self.state}")
        if self.is_pinned:
            tags.append(PINNED_TAG)
        if self.branch:
            tags.append(branch_tag(self.branch))
        return tags + [REPLACES_PREFIX + entry_id for entry_id in self.replaces]


NO_MARKS = Marks()


def branch_tag(branch: str) -> str:
    # A comma would end the tag.
    return BRANCH_PREFIX + branch.replace(",", "%2C")


def is_mark(tag: str) -> bool:
    return tag.lower() in _FIXED_TAGS or bool(_after(REPLACES_PREFIX, tag) or _after(BRANCH_PREFIX, tag))


def without_marks(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(tag for tag in tags if not is_mark(tag))


def marks_in(tags_cell: str) -> Marks:
    if ":" not in tags_cell:
        return NO_MARKS
    tags = [tag.strip() for tag in tags_cell.split(",")]
    lowered = {tag.lower() for tag in tags}
    state = next((state for state in MARKED_STATES if f"is:{state}" in lowered), None)
    replaces = dict.fromkeys(filter(None, (_after(REPLACES_PREFIX, tag) for tag in tags)))
    branch = next(filter(None, (_after(BRANCH_PREFIX, tag) for tag in tags)), "")
    return Marks(state, PINNED_TAG in lowered, tuple(replaces), branch)


def _after(prefix: str, tag: str) -> str:
    if not tag.lower().startswith(prefix):
        return ""
    return tag[len(prefix) :].strip()
