"""The matches for a question that are worth showing, and their order."""

import heapq
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from lean_log.index.entries import Index
from lean_log.index.source import MemorySource, Source
from lean_log.index.words import typed_words
from lean_log.model.commit import Commit
from lean_log.model.entry import Entry, time_key
from lean_log.model.hits import SURE
from lean_log.recall.matching.clues import Memory
from lean_log.recall.matching.confidence import CERTAIN
from lean_log.recall.matching.english import STOP_WORDS, is_plain
from lean_log.recall.matching.ranking import Match
from lean_log.store.places import model_setting

# A match that scores under this share of the best one is noise.
_WEAKEST = 0.25
# What is left of the score of work that was reverted or is gone.
_UNDONE = 0.5
# A commit must be this much surer than an entry to come before it.
_ENTRY_LEAD = 0.12
_RIVALS = 8
_RIVAL_SCORE = 0.6
# The share of their words that two titles and problems have in common.
_SAME_SUBJECT = 0.4
_OWN_SCORE_OF_THE_LATER = 0.1


class Found(NamedTuple):
    """`log` counts the logs that were asked. It is 0 for a commit."""

    entry: Entry
    score: float
    confidence: float
    log: int = 0


def may_use_meaning(source: Source, index: Index) -> bool:
    return (
        bool(source.wait and index.size and not isinstance(source, MemorySource)) and model_setting().exists()
    )


def helped_by_meaning(
    source: Source, index: Index, question: str, matches: list[Match], allowed: set[int] | None = None
) -> list[Match]:
    """Asks the model, if it is turned on and words give no sure answer."""
    is_sure = bool(matches) and matches[0].confidence >= SURE
    if is_sure or not may_use_meaning(source, index):
        return matches
    from lean_log.recall.matching.meaning import with_meaning

    return [Match(*rated) for rated in with_meaning(source, index, question, matches, allowed)]


def strong_matches(memory: Memory, matches: Sequence[Match], limit: int, log: int = 0) -> list[Found]:
    read = (Found(memory.entry(match.number), match.score, match.confidence, log) for match in matches)
    found: list[Found] = []
    for match in islice((match for match in read if match.entry.state != "dropped"), limit):
        if found and match.score < _WEAKEST * found[0].score:
            break
        found.append(match)
    return found


def in_order(found: Sequence[Found], gone_ids: Container[str] = ()) -> list[Found]:
    """Undone work ranks lower, and of close matches on one subject the later leads."""
    standing = [match for match in found[:_RIVALS] if not _is_undone(match.entry, gone_ids)]
    rescored = {match.entry.id: _ahead_of_earlier(match, standing) for match in standing}
    for match in found:
        if _is_undone(match.entry, gone_ids):
            rescored[match.entry.id] = match._replace(score=match.score * _UNDONE)
    matches = [rescored.get(match.entry.id, match) for match in found]
    return sorted(matches, key=lambda match: match.score, reverse=True)


def interleaved(rankings: Iterable[list[Found]]) -> list[Found]:
    """Each ranking keeps its order, and the one with the surest match still to come goes next."""
    merged = heapq.merge(*map(_with_promise, rankings), key=lambda pair: pair[0], reverse=True)
    return [match for _, match in merged]


def _with_promise(ranking: list[Found]) -> Iterator[tuple[float, Found]]:
    handicap = _ENTRY_LEAD if ranking and isinstance(ranking[0].entry, Commit) else 0
    surest = list(accumulate((match.confidence - handicap for match in reversed(ranking)), max))
    # A commit that the question names by its SHA has no handicap.
    promises = (CERTAIN if m.confidence == CERTAIN else p for p, m in zip(surest[::-1], ranking, strict=True))
    return zip(promises, ranking, strict=True)


def _is_undone(entry: Entry, gone_ids: Container[str]) -> bool:
    if isinstance(entry, Commit):
        return bool(entry.reverted_by)
    # A dead end's code is meant to be gone.
    return entry.id in gone_ids and entry.state != "dead-end"


def _ahead_of_earlier(later: Found, rivals: Sequence[Found]) -> Found:
    overtaken = [rival for rival in rivals if rival.score >= later.score and _may_overrule(later, rival)]
    if not overtaken:
        return later
    best = max(overtaken, key=lambda rival: rival.score)
    score = best.score + _OWN_SCORE_OF_THE_LATER * later.score
    return later._replace(score=score, confidence=max(later.confidence, best.confidence))


def _may_overrule(later: Found, earlier: Found) -> bool:
    """Whether `later` may have changed what `earlier` says, with nobody saying so."""
    if time_key(later.entry) <= time_key(earlier.entry) or later.score < _RIVAL_SCORE * earlier.score:
        return False
    if earlier.entry.marks.is_pinned or earlier.confidence == CERTAIN or later.entry.state != "solved":
        return False
    if later.entry.files and earlier.entry.files and set(later.entry.files).isdisjoint(earlier.entry.files):
        return False
    ours, theirs = _subject(later.entry), _subject(earlier.entry)
    return len(ours & theirs) >= max(2, _SAME_SUBJECT * len(ours | theirs))


def _subject(entry: Entry) -> set[str]:
    words = typed_words(f"{entry.name} {entry.problem[:200]}".lower())
    return {word.removesuffix("s") for word in words if word not in STOP_WORDS and not is_plain(word)}
