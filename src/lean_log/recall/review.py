"""Sorting the entries of a branch or a period for `report`."""

from collections.abc import Collection, Sequence

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.model.errors import GitError
from lean_log.model.filters import Filter, clean_path
from lean_log.model.patch import split_patch
from lean_log.model.review import Item, Review
from lean_log.recall.range_entries import entries_of
from lean_log.recall.standing import current, linked
from lean_log.record.capture.choosing import Scope
from lean_log.store.diffs import DiffFolder
from lean_log.vcs.ranges import range_named, usual_range


def review(source: Source, revisions: str | None, where: Filter | None) -> Review:
    scope = ""
    if not revisions and not where:
        revisions = usual_range(source.repository) if source.repository else None
        if not revisions:
            scope, where = "the last 7 days", Filter(since="7d")
    if not revisions:
        return source.ask(lambda index: _sorted(index, scope, None, where))
    if source.repository is None:
        raise GitError("a range needs a git repository", "run this inside one, or use --since")
    commits = range_named(source.repository, revisions)
    work = Scope(source.repository, source.path)
    changed = [path for path in commits.changed_files() if path in work]
    at_end, ids = entries_of(source, commits, changed)

    def answer(index: Index) -> Review:
        numbers = set(index.numbers_of(ids).values())
        uncovered = _uncovered(source, changed, list(index.entries(numbers)))
        return _sorted(index, revisions, numbers, where)._replace(uncovered_files=uncovered)

    return at_end.ask(answer)


def _sorted(index: Index, scope: str, among: set[int] | None, where: Filter | None) -> Review:
    if where:
        among = index.matching(where) if among is None else among & index.matching(where)
    entries = list(index.entries(index.by_time(among, newest_first=False)))
    ids = {entry.id for entry in entries}
    found = Review(scope, [], _replacements(index, entries), [], [], [], [])
    for entry in entries:
        if entry.state == "open":
            found.still_open.append(Item(entry, []))
        elif entry.state == "dead-end":
            found.dead_ends.append(Item(entry, linked(index, entry, "cause")))
        elif entry.state == "dropped" and where and "dropped" in where.states:
            found.dropped.append(Item(entry, []))
        elif entry.state == "solved" and entry.standing.solved_by not in ids:
            # A problem that was solved here is told with its fix.
            found.changes.append(Item(entry, list(index.entries(index.solved_by(entry.id)))))
    return found


def _replacements(index: Index, entries: Sequence[Entry]) -> list[Item]:
    """Each under the entry that holds now, whichever end of it is among `entries`."""
    items: dict[str, Item] = {}
    for entry in entries:
        named = [*map(index.with_id, entry.marks.replaces), entry]
        for old in [old for old in named if old and old.state == "replaced"]:
            for successor in current(index, old):
                replaced = items.setdefault(successor.id, Item(successor, [])).related
                if old not in replaced:
                    replaced.append(old)
    return list(items.values())


def _uncovered(source: Source, changed: Sequence[str], entries: Collection[Entry]) -> list[str]:
    diffs = DiffFolder(source.path)
    covered: set[str] = set()
    for entry in entries:
        patch = diffs.read(entry.id)
        # A to-do or a failed attempt names files, but explains no change that stayed.
        if entry.state != "dead-end" and (patch or entry.solution):
            covered.update(map(clean_path, entry.files), (file.path for file in split_patch(patch or b"")))
    return [path for path in changed if covered.isdisjoint(_with_folders(path))]


def _with_folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
