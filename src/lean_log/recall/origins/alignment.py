"""Laying an old text over a newer one, to see which of its lines are where."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice, pairwise, takewhile

from lean_log.recall.origins.passages import CUT, Match, Passage, Run, one_to_one, run_from, spelling, weight

# A run with this many letters and digits is unlikely to be written twice by chance.
_DISTINCTIVE = 12
# How many lines a run may be from where it is expected, besides as many as it is from its anchor.
_SLACK = 2
_LONGEST_GAP = 200


def anchors_of(ours: Passage, theirs: Passage) -> list[Run]:
    """The runs with a line that occurs once, wherever they are. If there is none, any runs."""
    runs = _longest_runs(ours, theirs, _least_weight(ours))
    return [run for run in runs if any(theirs.is_unique(match.theirs.start) for match in run.matches)] or runs


def aligned(ours: Passage, theirs: Passage, anchors: list[Run], taken: Collection[int] = ()) -> list[Match]:
    """The anchors' matches, and those of the common, short and blank lines near them that are not `taken`."""
    anchors = list(filter(None, (_without(run, taken) for run in anchors)))
    runs = _in_our_order([*anchors, *_runs_near(ours, theirs, anchors, taken)])
    return _with_gaps_filled(ours, theirs, runs, taken)


def _least_weight(ours: Passage) -> int:
    """A short text cannot give a distinctive run, so less is asked of it."""
    return min(_DISTINCTIVE, weight("".join(ours.bare)) // 4)


def _runs_near(ours: Passage, theirs: Passage, anchors: list[Run], taken: Collection[int]) -> Iterator[Run]:
    least = _least_weight(ours)
    used = {*taken, *(place for run in anchors for place in run.their_places())}
    for above, below in pairwise([None, *anchors, None]):
        before = above.matches[-1] if above else None
        after = below.matches[0] if below else None
        place = before.ours.stop if before else 0
        stop = after.ours.start if after else len(ours)
        while place < stop:
            starts = _starts_near(ours, place, theirs, filter(None, (before, after)))
            if before and after and before.theirs.start < after.theirs.start:
                starts = [start for start in starts if before.theirs.start < start < after.theirs.start]
            if run := _heaviest((run_from(ours, place, theirs, at, stop, used) for at in starts), least):
                yield run
                used.update(run.their_places())
                before = run.matches[-1]
                place = before.ours.stop
            else:
                place += 1


def _starts_near(ours: Passage, place: int, theirs: Passage, anchors: Iterable[Match]) -> list[int]:
    """The lines of theirs that start like ours, and lie about as far from an anchor. Likeliest first."""
    found = []
    for anchor in anchors:
        distance = ours.numbers[place] - ours.numbers[anchor.ours.start]
        expected = anchor.theirs.start + distance
        for start in theirs.places_starting(ours.starts(place), expected):
            is_on_same_side = (start > anchor.theirs.start) == (distance > 0)
            if is_on_same_side and abs(start - expected) <= _SLACK + abs(distance):
                found.append((abs(start - expected), start))
    return [start for _, start in sorted(found)]


def _heaviest(runs: Iterable[Run], least: int) -> Run | None:
    enough = [run for run in runs if run.matches and run.weight >= least]
    return max(enough, key=lambda run: (run.weight, len(run.matches)), default=None)


def _in_our_order(runs: list[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: run.matches[0].ours.start)


def moved_lines(ours: Passage, theirs: Passage, least: int) -> Iterator[Match]:
    """Runs of at least this weight, with the blank lines that both sides have between and around them."""
    for run in _longest_runs(ours, theirs, least):
        yield from run.matches
        edges = [(run.matches[0].ours.start - 1, run.matches[0].theirs.start - 1, -1)]
        edges += [(match.ours.stop, match.theirs.stop, 1) for match in run.matches]
        for our_place, their_place, step in edges:
            while ours.is_blank(our_place) and theirs.is_blank(their_place):
                yield one_to_one(our_place, their_place)
                our_place, their_place = our_place + step, their_place + step


def _longest_runs(ours: Passage, theirs: Passage, least: int) -> list[Run]:
    """In our order. Of equal runs, the one nearest to where the last run suggests."""
    runs, place, shift = [], 0, 0
    while place < len(ours):
        starts = theirs.places_starting(ours.starts(place), ours.numbers[place] + shift)
        if run := _heaviest((run_from(ours, place, theirs, at, len(ours)) for at in starts), least):
            runs.append(run)
            last = run.matches[-1]
            place, shift = last.ours.stop, last.theirs[-1] - ours.numbers[last.ours[-1]]
        else:
            place += 1
    return _without_overlaps(runs)


def _without_overlaps(runs: list[Run]) -> list[Run]:
    """Of two runs that end up on the same line of theirs, the heavier has it."""
    used: set[int] = set()
    kept = []
    for run in sorted(runs, key=lambda run: -run.weight):
        if rest := _without(run, used):
            kept.append(rest)
            used.update(rest.their_places())
    return _in_our_order(kept)


def _without(run: Run, their_places: Collection[int]) -> Run | None:
    matches = [match for match in run.matches if any(place not in their_places for place in match.theirs)]
    return Run(matches, run.weight) if matches else None


def _with_gaps_filled(
    ours: Passage, theirs: Passage, runs: Sequence[Run], taken: Collection[int]
) -> list[Match]:
    """Each gap is compared with as many free lines on either side as it has itself."""
    matches = [match for run in runs for match in run.matches]
    used = {place for run in runs for place in run.their_places()}

    def free(places: range, count: int) -> list[int]:
        unused = takewhile(lambda place: place not in used, places[:_LONGEST_GAP])
        return list(islice((place for place in unused if place not in taken), count))

    for before, gap, after in _gaps(ours, matches[:]):
        below = free(range(before.theirs.stop, len(theirs)), len(gap)) if before else []
        above = free(range(after.theirs.start - 1, -1, -1), len(gap)) if after else []
        near = list(dict.fromkeys([*below, *reversed(above)]))
        for our_place, their_place in _equal_lines(ours, gap, theirs, near):
            matches.append(one_to_one(our_place, their_place))
            used.add(their_place)
    return matches


def _gaps(ours: Passage, matches: Sequence[Match]) -> Iterator[tuple[Match | None, range, Match | None]]:
    """Our unmatched lines, with the match on each side. A gap ends where the passage leaves lines out."""
    for before, after in pairwise([None, *matches, None]):
        gap = range(before.ours.stop if before else 0, after.ours.start if after else len(ours))
        if cuts := [place for place in gap if ours.lines[place] == CUT]:
            yield before, range(gap.start, cuts[0]), None
            yield None, range(cuts[-1] + 1, gap.stop), after
        elif gap:
            yield before, gap, after


def _equal_lines(
    ours: Passage, our_places: Sequence[int], theirs: Passage, their_places: Sequence[int]
) -> Iterator[tuple[int, int]]:
    if not their_places:
        return
    our_lines = [spelling(ours.lines[place]) for place in our_places]
    their_lines = [spelling(theirs.lines[place]) for place in their_places]
    for our_start, their_start, size in SequenceMatcher(None, our_lines, their_lines).get_matching_blocks():
        for step in range(size):
            yield our_places[our_start + step], their_places[their_start + step]
