"""What a diff wrote, as opposed to the lines that it only reformatted or moved."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from lean_log.model.patch import FilePatch, PatchLine
from lean_log.recall.passages import DISTINCTIVE, Passage, Run, shared_runs, weight, with_gaps_filled
from lean_log.record.secrets import redact

# As in git's blame, a move between files takes twice the proof.
_DISTINCTIVE_ELSEWHERE = 2 * DISTINCTIVE


class Hunk:
    """Places count the lines of `after`, the text that the hunk left."""

    def __init__(self, lines: Sequence[PatchLine]) -> None:
        self._old = [line for line in lines if line.mark != "+"]
        self._new = [line for line in lines if line.mark != "-"]
        self.after = Passage([line.text for line in self._new])
        self.first_line = (self._new[0].new_number or 1) if self._new else 1

    @cached_property
    def new_places(self) -> set[int]:
        """The added lines that the hunk did not already hold in another format."""
        added = {place for place, line in enumerate(self._new) if line.mark == "+"}
        removed = {place for place, line in enumerate(self._old) if line.mark == "-"}
        if added and removed:
            before = Passage([line.text for line in self._old])
            for match in with_gaps_filled(self.after, before, runs_of(self.after, before)):
                if not removed.isdisjoint(match.theirs):
                    added.difference_update(match.ours)
        return added

    def places_among(self, removed: Passage, least: int) -> set[int]:
        """The new lines that were moved here, going by the lines that the diff `removed` elsewhere."""
        places = sorted(self.new_places)
        new = Passage([self.after.lines[place] for place in places])
        runs = shared_runs(new, removed, least)
        spans = (range(run.matches[0].ours.start, run.matches[-1].ours.stop) for run in runs)
        return {places[position] for span in spans for position in span}


class Change:
    """What one diff did to one file."""

    def __init__(self, files: Sequence[FilePatch], path: str) -> None:
        self._files = files
        self._path = path
        own = [_masked(file) for file in files if file.path == path]
        self.hunks = [Hunk(lines) for file in own for lines in file.hunks()]
        self.removed = _removed(own)

    @cached_property
    def _removed_elsewhere(self) -> dict[str, Passage]:
        return {file.old_path: _removed([_masked(file)]) for file in self._files if file.path != self._path}

    def moves(self, hunk: Hunk) -> dict[int, str]:
        """For each new line that was moved, the file that it came from."""
        moves = dict.fromkeys(hunk.places_among(self.removed, DISTINCTIVE), self._path)
        for path, removed in self._removed_elsewhere.items():
            if removed.lines:
                moves = dict.fromkeys(hunk.places_among(removed, _DISTINCTIVE_ELSEWHERE), path) | moves
        return moves


def runs_of(part: Passage, whole: Passage, shift: int = 0) -> list[Run]:
    """A short text cannot give a distinctive run, so less is asked of it."""
    return shared_runs(part, whole, min(DISTINCTIVE, weight("".join(part.bare)) // 4), shift)


def _removed(files: Iterable[FilePatch]) -> Passage:
    return Passage([line.decode() for file in files for line in file.marked("-")])


def _masked(file: FilePatch) -> FilePatch:
    """A diff may or may not hold a secret masked, so everything is compared masked."""
    return file._replace(data=redact(file.data.decode(errors="replace"))[0].encode())
