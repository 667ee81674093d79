"""The matches for a question that are worth showing: of one log, or of the commits."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from lean_log.index.words import typed_words
from lean_log.model.commit import Commit
from lean_log.model.entry import Entry, time_key
from lean_log.recall.clues import Memory
from lean_log.recall.english import STOP_WORDS, is_plain
from lean_log.recall.ranking import Match

# A match that scores under this share of the best one is noise.
_WEAKEST = 0.25
# What is left of the score of work that was reverted or is gone.
UNDONE = 0.5
_RIVALS = 8
_RIVAL_SCORE = 0.6
_SAME_SUBJECT = 0.4


class Found(NamedTuple):
    entry: Entry
    score: float
    confidence: float


def strong_matches(memory: Memory, matches: Sequence[Match], limit: int) -> list[Found]:
    read = (Found(memory.entry(match.number), match.score, match.confidence) for match in matches)
    found: list[Found] = []
    for match in islice((match for match in read if match.entry.state != "dropped"), limit):
        if found and match.score < _WEAKEST * found[0].score:
            break
        found.append(match)
    return found


def in_order(found: Sequence[Found], gone_ids: Sequence[str] = ()) -> list[Found]:
    """Undone work ranks lower, and of close matches on one subject the later leads."""
    found = [
        match._replace(score=match.score * UNDONE) if _is_undone(match.entry, gone_ids) else match
        for match in found
    ]
    found.sort(key=lambda match: match.score, reverse=True)
    later = [rival for rival in found[1:_RIVALS] if _has_last_word(rival, found[0])]
    if not later:
        return found
    latest = max(later, key=lambda rival: time_key(rival.entry))
    leader = latest._replace(confidence=max(latest.confidence, found[0].confidence))
    return [leader, *(match for match in found if match is not latest)]


def _is_undone(entry: Entry, gone_ids: Sequence[str]) -> bool:
    if isinstance(entry, Commit):
        return bool(entry.reverted_by)
    # A dead end's code is meant to be gone, and a replaced entry only stands for its successor.
    return entry.id in gone_ids and entry.state in ("open", "solved")


def _has_last_word(rival: Found, best: Found) -> bool:
    """Whether `rival` may have changed what `best` says, with nobody saying so."""
    if time_key(rival.entry) <= time_key(best.entry) or rival.score < _RIVAL_SCORE * best.score:
        return False
    if best.entry.marks.is_pinned or best.confidence == 1 or rival.entry.state != "solved":
        return False
    ours, theirs = _subject(best.entry), _subject(rival.entry)
    return len(ours & theirs) >= max(2, _SAME_SUBJECT * len(ours | theirs))


def _subject(entry: Entry) -> set[str]:
    words = typed_words(f"{entry.name} {entry.problem[:200]}".lower())
    return {word.removesuffix("s") for word in words if word not in STOP_WORDS and not is_plain(word)}
