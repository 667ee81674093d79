"""What a diff wrote in one file, as opposed to the lines that it only reformatted or moved."""

from collections.abc import Sequence
from functools import cached_property

from lean_log.model.patch import FilePatch, PatchLine
from lean_log.recall.origins.alignment import aligned, anchors_of, moved_lines
from lean_log.recall.origins.passages import CUT, Match, Passage
from lean_log.record.masking.secrets import redact

# As in git's blame: the letters and digits that prove a move within a file, and one between files.
_MOVED_WITHIN, _MOVED_BETWEEN = 20, 40


class Change:
    """`after` is the text that the diff shows of the file as it left it. Places count its lines."""

    def __init__(self, files: Sequence[FilePatch], path: str) -> None:
        self._files = files
        self._path = path
        own = [_masked(file) for file in files if file.path == path]
        self._hunks = [hunk for file in own for hunk in file.hunks()]
        self.removed = Passage([line.decode() for file in own for line in file.marked("-")])
        lines, numbers = [], [0]
        for hunk in self._hunks:
            kept = [line for line in hunk if line.new_number is not None]
            lines += [*(line.text for line in kept), CUT]
            numbers += [line.new_number or 0 for line in kept]
            numbers.append(numbers[-1] + 1)
        self.after = Passage(lines, numbers[1:])

    @cached_property
    def new_places(self) -> set[int]:
        """The added lines that their hunk did not already hold in another format."""
        places: set[int] = set()
        start = 0
        for hunk in self._hunks:
            places.update(start + place for place in _new_in(hunk))
            start += sum(line.mark != "-" for line in hunk) + 1
        return places

    def moves(self) -> dict[int, str]:
        """For each new line that the diff removed somewhere else, the file that it came from."""
        lines = enumerate(self.after.lines)
        new = Passage([line if place in self.new_places else CUT for place, line in lines])
        # Sorting imports moves short lines, and leaves no doubt about it.
        only_sorts = set(new.bare) <= {*self.removed.bare, CUT, ""}
        within = moved_lines(new, self.removed, 0 if only_sorts else _MOVED_WITHIN)
        others = [file for file in self._files if file.path != self._path]
        removed = [(file.old_path, line) for file in others for line in file.marked_text("-").split("\n")]
        between = moved_lines(new, Passage([line for _, line in removed]), _MOVED_BETWEEN)
        sources = [(match, removed[match.theirs.start][0]) for match in between]
        sources += [(match, self._path) for match in within]
        return {place: path for match, path in sources if _is_kept(match, new) for place in match.ours}


def _new_in(hunk: Sequence[PatchLine]) -> set[int]:
    old = [line for line in hunk if line.mark != "+"]
    new = [line for line in hunk if line.mark != "-"]
    added = {place for place, line in enumerate(new) if line.mark == "+"}
    removed = {place for place, line in enumerate(old) if line.mark == "-"}
    if added and removed:
        before, after = Passage([line.text for line in old]), Passage([line.text for line in new])
        only_formats = "".join(before.bare) == "".join(after.bare)
        for match in aligned(after, before, anchors_of(after, before)):
            if not removed.isdisjoint(match.theirs) and (only_formats or _is_kept(match, after)):
                added.difference_update(match.ours)
    return added


def _is_kept(match: Match, passage: Passage) -> bool:
    """A formatter wraps statements. Prose that is wrapped anew among other edits counts as edited."""
    is_statement = passage.lines[match.ours[-1]].rstrip().rstrip(",:").endswith((")", "]", "}", ";"))
    return is_statement or len(match.ours) == len(match.theirs) == 1


def _masked(file: FilePatch) -> FilePatch:
    """A diff may or may not hold a secret masked, so everything is compared masked."""
    return file._replace(data=redact(file.data.decode(errors="replace"))[0].encode())
