"""Replacements that leave it unclear which entry holds."""

from collections.abc import Iterator, Mapping, Sequence

from lean_log.model.cycles import circles
from lean_log.model.problems import Problem
from lean_log.model.references import id_start
from lean_log.model.state import Link, Standing

_HOW = "l-log update ID --replaces=IDS"


def replacement_problems(
    links: Sequence[Link], standings: Mapping[str, Standing], lines: Mapping[str, int]
) -> Iterator[Problem]:
    for circle in circles(links):
        names = ", ".join(map(id_start, circle))
        detail = f"{names} replace each other, so the latest stands; mend it with: {_HOW}"
        yield Problem(min(lines[member] for member in circle), "replacement-circle", detail)
    # Named once, at the entry where the two ways part.
    forks = {old for old, _ in links if old in standings and len(standings[old].successors) > 1}
    inherited = {old for old, new in links if {old, new} <= forks and standings[old] == standings[new]}
    for old in forks - inherited:
        names = " and ".join(map(id_start, standings[old].successors))
        detail = f"{id_start(old)} is replaced by {names}; let one replace the other with: {_HOW}"
        yield Problem(lines[old], "two-successors", detail)
