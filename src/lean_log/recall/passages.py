"""Finding the lines that two texts share, however a formatter has spaced, quoted or wrapped them."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, islice, pairwise, takewhile
from typing import NamedTuple

# A run with this many letters and digits is no accident. git's blame asks the same of a moved line.
DISTINCTIVE = 20
_FORMATTERS_CHOICE = str.maketrans("", "", " \t\r\n\f\v\ufeff\"'`\\(),;")
_NO_MEANING = re.compile(r"[\s\ufeff\\]+|[,;](?=\s*(?:[)\]}]|$))")
_START_LENGTH = 12
_PLACES_TRIED = 16
_LONGEST_GAP = 200


def bare(text: str) -> str:
    """`text` without the characters that a formatter may add, drop or swap."""
    return text.translate(_FORMATTERS_CHOICE)


def _spelling(line: str) -> str:
    """Like `bare`, but keeps what only a new wrapping excuses: `(a + b) * c` is not `a + b * c`."""
    line = _NO_MEANING.sub("", line).replace("'", '"')
    return re.sub(r'"(\w+)"(?=:)|\((\w+)\)(?==>)', r"\1\2", line)


def weight(text: str) -> int:
    return sum(map(str.isalnum, text))


class Passage:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.bare = [bare(line) for line in lines]

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        return "".join(self.bare), [0, *accumulate(map(len, self.bare))]

    def starts(self, place: int) -> set[str]:
        """What to look a line up by: itself, and the start of the text from there on."""
        text, offsets = self._joined
        return {self.bare[place], text[offsets[place] : offsets[place] + _START_LENGTH]}

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, line in enumerate(self.bare):
            for start in self.starts(place) if line else ():
                places[start].append(place)
        return places

    def places_starting(self, starts: Iterable[str], near: int) -> list[int]:
        """Nearest first."""
        found: set[int] = set()
        for start in starts:
            places = self._places.get(start, [])
            middle = bisect(places, near)
            found.update(places[max(0, middle - _PLACES_TRIED) : middle + _PLACES_TRIED])
        return sorted(found, key=lambda place: (abs(place - near), place))

    def after_closers(self, place: int) -> int:
        """Past any lines such as `)`, which wrapping puts after a statement."""
        while place < len(self.lines) and not self.bare[place] and self.lines[place].strip():
            place += 1
        return place


class Match(NamedTuple):
    """Lines that say the same in both passages: one on each side, unless they are wrapped differently."""

    ours: range
    theirs: range


class Run(NamedTuple):
    """Matches that follow each other on both sides."""

    matches: list[Match]
    weight: int


def shared_runs(ours: Passage, theirs: Passage, least: int = DISTINCTIVE, shift: int = 0) -> list[Run]:
    """The runs of at least this weight, in our order. Our first line is expected at their line `shift`."""
    runs, place = [], 0
    while place < len(ours.lines):
        starts = theirs.places_starting(ours.starts(place), place + shift) if ours.bare[place] else []
        tried = (_run_from(ours, place, theirs, start) for start in starts)
        best = max(tried, key=lambda run: (run.weight, len(run.matches)), default=None)
        if best and best.matches and best.weight >= least:
            runs.append(best)
            place = best.matches[-1].ours.stop
            shift = best.matches[-1].theirs.stop - place
        else:
            place += 1
    return _without_overlaps(runs)


def _without_overlaps(runs: list[Run]) -> list[Run]:
    """Of two runs that end up on the same line of theirs, the heavier has it."""
    used: set[int] = set()
    kept = []
    for run in sorted(runs, key=lambda run: -run.weight):
        if matches := [match for match in run.matches if used.isdisjoint(match.theirs)]:
            used.update(place for match in matches for place in match.theirs)
            kept.append(Run(matches, run.weight))
    return sorted(kept, key=lambda run: run.matches[0].ours.start)


def _run_from(ours: Passage, our_place: int, theirs: Passage, their_place: int) -> Run:
    """Blank lines are passed over, since formatters add and drop them."""
    matches, total = [], 0
    while our_place < len(ours.lines) and their_place < len(theirs.lines):
        if not ours.lines[our_place].strip():
            our_place += 1
        elif not theirs.lines[their_place].strip():
            their_place += 1
        elif match := _match_at(ours, our_place, theirs, their_place):
            matches.append(match)
            total += weight("".join(ours.bare[our_place : match.ours.stop]))
            our_place, their_place = match.ours.stop, match.theirs.stop
        else:
            break
    return Run(matches, total)


def _match_at(ours: Passage, our_start: int, theirs: Passage, their_start: int) -> Match | None:
    our_stop, their_stop = our_start + 1, their_start + 1
    our_text, their_text = ours.bare[our_start], theirs.bare[their_start]
    our_line, their_line = ours.lines[our_start], theirs.lines[their_start]
    if our_text == their_text and (our_line == their_line or _spelling(our_line) == _spelling(their_line)):
        return Match(range(our_start, our_stop), range(their_start, their_stop))
    while our_text != their_text:
        if their_text.startswith(our_text) and our_stop < len(ours.lines):
            our_text += ours.bare[our_stop]
            our_stop += 1
        elif our_text.startswith(their_text) and their_stop < len(theirs.lines):
            their_text += theirs.bare[their_stop]
            their_stop += 1
        else:
            return None
    our_stop, their_stop = ours.after_closers(our_stop), theirs.after_closers(their_stop)
    is_wrapped_alike = ours.bare[our_start:our_stop] == theirs.bare[their_start:their_stop]
    return None if is_wrapped_alike else Match(range(our_start, our_stop), range(their_start, their_stop))


def with_gaps_filled(
    ours: Passage, theirs: Passage, runs: Sequence[Run], taken: Container[int] = ()
) -> list[Match]:
    """The runs' matches, and those of the blank and short lines beside them that are not `taken`."""
    matches = [match for run in runs for match in run.matches]
    used = {place for match in matches for place in match.theirs}

    def free(places: range, count: int) -> list[int]:
        unused = takewhile(lambda place: place not in used, places[:_LONGEST_GAP])
        return list(islice((place for place in unused if place not in taken), count))

    for before, after in pairwise([None, *matches, None]):
        gap = range(before.ours.stop if before else 0, after.ours.start if after else len(ours.lines))
        if not gap:
            continue
        below = free(range(before.theirs.stop, len(theirs.lines)), len(gap)) if before else []
        above = free(range(after.theirs.start - 1, -1, -1), len(gap)) if after else []
        near = list(dict.fromkeys([*below, *reversed(above)]))
        for our_place, their_place in _equal_lines(ours, gap, theirs, near):
            matches.append(Match(range(our_place, our_place + 1), range(their_place, their_place + 1)))
            used.add(their_place)
    return matches


def _equal_lines(
    ours: Passage, our_places: Sequence[int], theirs: Passage, their_places: Sequence[int]
) -> Iterator[tuple[int, int]]:
    our_lines = [_spelling(ours.lines[place]) for place in our_places]
    their_lines = [_spelling(theirs.lines[place]) for place in their_places]
    for our_start, their_start, size in SequenceMatcher(None, our_lines, their_lines).get_matching_blocks():
        for step in range(size):
            yield our_places[our_start + step], their_places[their_start + step]
