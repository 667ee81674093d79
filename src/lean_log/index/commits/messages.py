"""What a commit's message says about the commit: whether it is noise, and what it reverts."""

import re
from collections.abc import Callable, Iterable

from lean_log.model.commit import CommitFacts

_REVERTED_SHA = r"(?i)\bthis\s+reverts\s+(?:commit\s+)?([0-9a-f]{7,64})\b"
_BOT = r"(?i)\[bot\]|\bbot\b|dependabot|renovate|greenkeeper|github.actions|pre-commit.ci"
_BUMP = r"(?i)\b(?:bump|deps|dependenc(?:y|ies)|autoupdate|release|lock ?file|digest|to v\d+)\b|\d\.\d"


def is_version_bump(commit: CommitFacts) -> bool:
    """By a bot. A person's bump may give a reason, and a coding agent's bot account does real work."""
    return bool(re.search(_BOT, commit.author) and re.search(_BUMP, commit.subject))


def bare_title(commit: CommitFacts) -> str:
    """The subject without the number that a squash merge appends."""
    return re.sub(r" \(#\d+\)$", "", commit.subject)


def may_revert(commit: CommitFacts) -> bool:
    return commit.subject.lower().startswith("revert") or "reverts" in commit.body.lower()


def reverted_by(commit: CommitFacts, citing: Callable[[CommitFacts], Iterable[CommitFacts]]) -> str:
    """The short SHA of its revert, unless that was reverted too. `citing` gives the commits to consider."""
    for later in citing(commit):
        if _reverts(later, commit) and not reverted_by(later, citing):
            return later.short_sha
    return ""


def _reverts(later: CommitFacts, commit: CommitFacts) -> bool:
    shas = [sha.lower() for sha in re.findall(_REVERTED_SHA, later.body)]
    if any(map(commit.sha.startswith, shas)):
        return True
    # A rebase or a squash merge changes the SHA, and leaves only the title.
    titles = (f'Revert "{commit.subject}"', f'Revert "{bare_title(commit)}"')
    return later.time > commit.time and bare_title(later) in titles
