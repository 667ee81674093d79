"""The one rule for an entry's state. The index stores its answer, and every view shows that."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, get_args

from lean_log.model.cycles import circles
from lean_log.model.errors import InputError
from lean_log.model.marks import MarkedState

State = Literal["open", "solved", "dead-end", "dropped", "replaced"]
STATES: tuple[State, ...] = get_args(State)

# Rules files in use pass these options. They have no column, so their text follows the solution.
REMARK_LABELS = {"tradeoff": "Tradeoff", "spec-decisions": "Spec decisions", "should-know": "Should know"}
_REMARK_STARTS = tuple(f"{label}: " for label in REMARK_LABELS.values())

# A cause and its effect, or an old entry and the one that replaces it.
Link = tuple[str, str]


class Facts(NamedTuple):
    """What an entry's own row says about its state. A time is empty where it is unknown."""

    time: str
    has_solution: bool
    mark: MarkedState | None = None
    written: str = ""

    @property
    def solves(self) -> bool:
        return self.has_solution and self.mark is None


class Standing(NamedTuple):
    """`solved_by` is empty for an entry's own solution. `successors` are the ends of its replacements."""

    state: State
    solved_by: str = ""
    successors: tuple[str, ...] = ()


SOLVED = Standing("solved")


def is_solution(cell: str) -> bool:
    """Remarks alone solve nothing."""
    return bool(cell) and not cell.startswith(_REMARK_STARTS)


def state_words(state: State) -> str:
    return state.replace("-", " ")


def state_named(name: str, choices: Collection[State] = STATES) -> State:
    """In any letter case, and with a space, a dash or nothing inside `dead-end`."""
    letters = "".join(filter(str.isalpha, name.lower()))
    for state in choices:
        if letters == state.replace("-", ""):
            return state
    raise InputError(f"the state cannot be '{name[:40]}'", f"use {', '.join(choices)}")


def decide(
    facts: Mapping[str, Facts], causes: Iterable[Link], replacements: Iterable[Link]
) -> dict[str, Standing]:
    """The standing of each entry in `facts`, whatever their order. Links to other ids are ignored."""
    successors = _final_successors(facts, replacements)
    solvers = _solvers(facts, causes, successors)
    standings = {}
    for entry_id, own in facts.items():
        if entry_id in successors:
            standings[entry_id] = Standing("replaced", successors=successors[entry_id])
        elif entry_id in solvers:
            standings[entry_id] = Standing("solved", solvers[entry_id])
        elif own.solves:
            standings[entry_id] = SOLVED
        else:
            standings[entry_id] = Standing(own.mark or "open")
    return standings


def _latest_first(facts: Mapping[str, Facts], ids: Iterable[str]) -> list[str]:
    return sorted(ids, key=lambda entry_id: (facts[entry_id].time, entry_id), reverse=True)


def _final_successors(facts: Mapping[str, Facts], replacements: Iterable[Link]) -> dict[str, tuple[str, ...]]:
    """For each replaced entry, the entries that stand in its place, latest first."""
    links = {(old, new) for old, new in replacements if old != new and old in facts and new in facts}
    for circle in circles(links):
        # In a circle, the latest entry stands.
        latest = _latest_first(facts, circle)[0]
        links -= {(latest, member) for member in circle}
    predecessors = defaultdict(list)
    for old, new in links:
        predecessors[new].append(old)
    replaced = {old for old, _ in links}
    successors: defaultdict[str, list[str]] = defaultdict(list)
    for end in _latest_first(facts, predecessors.keys() - replaced):
        waiting = list(predecessors[end])
        while waiting:
            old = waiting.pop()
            if successors[old][-1:] != [end]:
                successors[old].append(end)
                waiting += predecessors[old]
    return {old: tuple(ends) for old, ends in successors.items()}


def _solvers(
    facts: Mapping[str, Facts], causes: Iterable[Link], successors: Mapping[str, tuple[str, ...]]
) -> dict[str, str]:
    """For each entry that a later one solves, the nearest solution that reaches it; of two, the later."""
    causes_of: defaultdict[str, list[str]] = defaultdict(list)
    for cause, effect in causes:
        if cause in facts and effect in facts:
            # A successor answers for what the entry that it replaces had set out to solve.
            for current in successors.get(effect, (effect,)):
                causes_of[current] += successors.get(cause, (cause,))
    solvers: dict[str, str] = {}
    fixes = _latest_first(facts, [entry_id for entry_id in causes_of if facts[entry_id].solves])
    waiting = deque((fix, fix) for fix in fixes)
    while waiting:
        fix, effect = waiting.popleft()
        for cause in causes_of[effect]:
            if cause not in solvers and _reaches(facts[fix], facts[effect], facts[cause]):
                solvers[cause] = fix
                if facts[cause].mark is None:
                    waiting.append((fix, cause))
    return solvers


def _reaches(solver: Facts, effect: Facts, cause: Facts) -> bool:
    if cause.mark == "open":
        # A to-do is closed by the work that cites it; a reopened problem not by the fix that failed.
        return _is_no_earlier(solver.time, cause.written or cause.time)
    return cause.mark is None and not cause.has_solution and _is_no_earlier(effect.time, cause.time)


def _is_no_earlier(time: str, other: str) -> bool:
    """A bare date, or no time at all, is compared as far as it goes."""
    return time >= other[: len(time)]
