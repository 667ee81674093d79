"""Comparing lines of text, however a formatter has spaced, quoted or wrapped them."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from lean_log.recall.origins.added import FORMATTERS_CHOICE

# Stands where a passage leaves lines out, and matches nothing.
CUT = "\0"
_BARE = str.maketrans("", "", FORMATTERS_CHOICE.decode() + "\ufeff")
_NO_MEANING = re.compile(r"[\s\ufeff\\]+|[,;](?=\s*(?:[)\]}]|$))")
_NEEDLESS_PAIR = re.compile(r'"(\w+)"(?=:)|\((\w+)\)(?==>)')
_START_LENGTH = 12
_PLACES_TRIED = 16


def spelling(line: str) -> str:
    """A line without its format. Other brackets count: `(a + b) * c` is not `a + b * c`."""
    return _NEEDLESS_PAIR.sub(r"\1\2", _NO_MEANING.sub("", line).replace("'", '"'))


def weight(text: str) -> int:
    return sum(map(str.isalnum, text))


class Passage:
    """`bare` has each line without any character that a formatter may add, drop or swap.

    `numbers` says where the lines stood in their file, if the passage leaves some out.
    """

    def __init__(self, lines: Sequence[str], numbers: Sequence[int] = ()) -> None:
        self.lines = lines
        self.numbers = numbers or range(len(lines))
        self.bare = [line.translate(_BARE) for line in lines]

    def __len__(self) -> int:
        return len(self.lines)

    def is_blank(self, place: int) -> bool:
        return 0 <= place < len(self.lines) and not self.lines[place].strip()

    def is_unique(self, place: int) -> bool:
        return self._copies[self.bare[place]] == 1 and any(map(str.isalnum, self.bare[place]))

    def starts(self, place: int) -> set[str]:
        """What to look a line up by: itself, and the start of the text from there on."""
        if not self.bare[place]:
            return set()
        text, offsets = self._joined
        return {self.bare[place], text[offsets[place] : offsets[place] + _START_LENGTH]}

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
        while place < len(self.lines) and not self.bare[place] and not self.is_blank(place):
            place += 1
        return place

    @cached_property
    def _copies(self) -> Counter[str]:
        return Counter(self.bare)

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        return "".join(self.bare), [0, *accumulate(map(len, self.bare))]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place in range(len(self.lines)):
            for start in self.starts(place):
                places[start].append(place)
        return places


class Match(NamedTuple):
    """Lines that say the same in both passages: one on each side, unless they are wrapped differently."""

    ours: range
    theirs: range


class Run(NamedTuple):
    """Matches that follow each other on both sides."""

    matches: list[Match]
    weight: int

    def their_places(self) -> list[int]:
        return [place for match in self.matches for place in match.theirs]


def one_to_one(our_place: int, their_place: int) -> Match:
    return Match(range(our_place, our_place + 1), range(their_place, their_place + 1))


def run_from(
    ours: Passage, our_place: int, theirs: Passage, their_place: int, stop: int, used: Container[int] = ()
) -> Run:
    """It ends at our line `stop` or a `used` line of theirs. Formatters add and drop blank lines."""
    matches, total = [], 0
    while our_place < stop and their_place < len(theirs) and their_place not in used:
        if ours.is_blank(our_place):
            our_place += 1
        elif theirs.is_blank(their_place):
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
    if our_text == their_text and (our_line == their_line or spelling(our_line) == spelling(their_line)):
        return one_to_one(our_start, their_start)
    while our_text != their_text:
        if their_text.startswith(our_text) and our_stop < len(ours):
            our_text += ours.bare[our_stop]
            our_stop += 1
        elif our_text.startswith(their_text) and their_stop < len(theirs):
            their_text += theirs.bare[their_stop]
            their_stop += 1
        else:
            return None
    our_stop, their_stop = ours.after_closers(our_stop), theirs.after_closers(their_stop)
    is_wrapped_alike = ours.bare[our_start:our_stop] == theirs.bare[their_start:their_stop]
    return None if is_wrapped_alike else Match(range(our_start, our_stop), range(their_start, their_stop))
