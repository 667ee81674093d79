"""What an agent should know before a task, most important first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from lean_log.index.entries import Index
from lean_log.index.source import Source
from lean_log.model.entry import Entry
from lean_log.model.hits import MATCH, PINNED, Answer, Context
from lean_log.recall.graph import related
from lean_log.recall.hits import HitList
from lean_log.recall.ranking import ranked
from lean_log.recall.search import closest, search
from lean_log.recall.standing import current
from lean_log.vcs.status import read_status

_LEADERS = 3
_LINKS_EACH = 4
# A match that scores under this share of the best one is noise.
_WEAKEST = 0.2
# Scores this close are a tie, which a pinned entry wins.
_PINNED_LIFT = 1.1


def context(
    source: Source, question: str, limit: int, *, commits: bool = False, others: Sequence[Source] = ()
) -> Context:
    if question.strip():
        return source.ask(lambda index: _for_question(index, question, limit))
    modified = read_status(source.repository).modified if source.repository and source.path.exists() else ()
    return source.ask(lambda index: _for_now(index, modified, limit))


def _for_question(index: Index, question: str, limit: int) -> Context:
    matches = [entry for entry in index.entries(_matches(index, question, limit)) if entry.state != "dropped"]
    leaders = matches[:_LEADERS]
    hits = HitList(index, limit)
    for leader in leaders:
        hits.add(leader, MATCH)
    for leader in leaders:
        _add_links(index, hits, leader)
    for entry in matches[_LEADERS:]:
        hits.add(entry, MATCH)
    confidence = {index.entry(match.number).id: match.confidence for match in ranked(index, question)[:limit]}
    found = hits.context()
    return Answer([hit.rated(confidence.get(hit.entry.id, 0)) for hit in found.entries], found.total)


def _matches(index: Index, question: str, limit: int) -> list[int]:
    scores = dict(closest(index, question))
    for number in scores.keys() & index.pinned():
        scores[number] *= _PINNED_LIFT
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    strong = [number for number in best if scores[number] >= _WEAKEST * scores[best[0]]]
    return strong or search(index, question, limit=limit).numbers


def _add_links(index: Index, hits: HitList, leader: Entry) -> None:
    for step in related(index, leader.id, depth=1, inferred=False)[:_LINKS_EACH]:
        if neighbour := index.with_id(step.node.id):
            hits.add(neighbour, f"{step.relation} of {hits.short_id(leader)}")
    hits.add_solver_of(leader)


def _for_now(index: Index, modified_files: Iterable[str], limit: int) -> Context:
    pinned = [
        rule for entry in index.entries(index.pinned(max(1, limit // 3))) for rule in current(index, entry)
    ]
    hits = HitList(index, limit)
    for entry in pinned:
        hits.add(entry, PINNED)
    groups = {
        "latest": index.by_time(limit=limit),
        "open": index.in_state("open", limit),
        "file modified": index.touching(modified_files, limit),
    }
    for number, reason in _take_turns(groups):
        entry = index.entry(number)
        if entry.state == "open":
            reason = "open"
        elif number in groups["file modified"]:
            reason = "file modified"
        hits.add(entry, reason)
    return hits.context()


def _take_turns(groups: Mapping[str, list[int]]) -> Iterator[tuple[int, str]]:
    """So that a small budget shows some of each."""
    for turn in zip_longest(*groups.values()):
        for reason, number in zip(groups, turn, strict=True):
            if number is not None:
                yield number, reason
