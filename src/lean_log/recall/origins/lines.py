"""Which entry wrote each line of a file.

The diffs that could have are read from the latest back. Each is laid over today's text, and the lines
that it wrote go to its entry unless a later one has them.
"""

from collections import defaultdict
from collections.abc import Collection

from lean_log.index.diffs import DiffIndex
from lean_log.index.entries import Index
from lean_log.model.entry import Entry, time_key
from lean_log.model.patch import split_patch
from lean_log.recall.origins.alignment import aligned, anchors_of
from lean_log.recall.origins.candidates import Candidates
from lean_log.recall.origins.passages import Passage, Run
from lean_log.recall.origins.written import Change
from lean_log.record.masking.secrets import redact


def writers_of(
    index: Index, diffs: DiffIndex, path: str, text: str, lines: Collection[int]
) -> dict[int, str]:
    """The id of the entry that wrote each of these lines of `text`, counting from 1, where one did."""
    writers = traced(index, diffs, path, text, lines).writers
    return {line: writer.id for line, writer in writers.items() if line in lines}


def traced(index: Index, diffs: DiffIndex, path: str, text: str, lines: Collection[int]) -> "Tracer":
    # An empty line 0 makes a line's place its number.
    file = Passage(["", *split_lines(redact(text)[0])])
    tracer = Tracer(index, diffs, file)
    tracer.trace(path, lines)
    # A diff may have been laid over a twin of a line, only because the twin's own diff was not opened.
    untraced = {file.bare[line] for line in lines if line < len(file) and line not in tracer.writers} - {""}
    if twins := {line for line in tracer.writers if file.bare[line] in untraced}.difference(lines):
        tracer = Tracer(index, diffs, file)
        tracer.trace(path, twins.union(lines))
    return tracer


def split_lines(text: str) -> list[str]:
    """As git counts them."""
    return text.removesuffix("\n").split("\n") if text else []


class Tracer:
    """`writers` has the entry that wrote each line traced, and `movers` the first that moved it.

    Both go by the line's number, and also hold guesses for lines that were not asked about.
    """

    def __init__(self, index: Index, diffs: DiffIndex, file: Passage) -> None:
        self.writers: dict[int, Entry] = {}
        self.movers: dict[int, Entry] = {}
        self._index = index
        self._diffs = diffs
        self._file = file
        # Lines that were removed before their writer added them, which is therefore no repeat.
        self._settled: set[int] = set()
        self._traced: defaultdict[str, set[int]] = defaultdict(set)
        self._candidates = Candidates(index, diffs, file)

    def trace(self, path: str, places: Collection[int], until: Entry | None = None) -> None:
        """Find the writers of these lines among the diffs of `path` that came before `until`."""
        places = set(places) - self._traced[path]
        if not places:
            return
        self._traced[path] |= places
        for entry in self._candidates.of(path, places):
            if until is None or _order(entry) < _order(until):
                self._read(entry, path, places)
        for entry_id, old_path in self._diffs.renames_to(path):
            if renamer := self._index.with_id(entry_id):
                self.trace(old_path, places, renamer)

    def _read(self, entry: Entry, path: str, places: set[int]) -> None:
        change = Change(split_patch(self._diffs.folder.read(entry.id) or b""), path)
        removed = set(change.removed.bare)
        self._settled.update(place for place in self.writers if self._file.bare[place] in removed)
        moved_from = defaultdict(set)
        new_lines = self._new_lines(entry, change)
        moves = {} if places.isdisjoint(new_lines) else change.moves()
        for place, place_in_diff in new_lines.items():
            if old_path := moves.get(place_in_diff):
                self.movers[place] = entry
                moved_from[old_path].add(place)
            else:
                self.writers[place] = entry
        for old_path, moved in moved_from.items():
            self.trace(old_path, moved & places, entry)

    def _new_lines(self, entry: Entry, change: Change) -> dict[int, int]:
        """For each line of the file that is new in the diff and no later entry's, its place in the diff."""
        anchors = anchors_of(change.after, self._file)
        repeaters = self._repeaters(change, anchors) if entry.state not in ("dead-end", "dropped") else set()
        taken = {place for place, writer in self.writers.items() if writer.id not in repeaters}
        found: dict[int, int] = {}
        for match in aligned(change.after, self._file, anchors, taken):
            if new := change.new_places.intersection(match.ours):
                found |= dict.fromkeys(set(match.theirs) - taken, min(new))
        return found

    def _repeaters(self, change: Change, runs: list[Run]) -> set[str]:
        """Later entries that added these lines though nobody had removed them, as after a squash merge."""
        # One line alone may well have been written twice.
        least = min(2, len(change.after) - 1)
        matches = (match for run in runs if len(run.matches) >= least for match in run.matches)
        places = {match.theirs.start for match in matches if change.new_places.intersection(match.ours)}
        again = filter(self._file.is_unique, places.intersection(self.writers) - self._settled)
        return {self.writers[place].id for place in again}


def _order(entry: Entry) -> tuple[str, int]:
    return time_key(entry), entry.index or 0
