"""What a commit's message says about the commit: whether it is noise, what it reverts, and what to hide."""

import re

from lean_log.model.commit import CommitFacts
from lean_log.record.secrets import redact

_REVERTS = re.compile(r"(?i)\bthis\s+reverts\s+(?:commit\s+)?([0-9a-f]{7,64})\b")
_BOT = re.compile(r"(?i)\[bot\]|\bbot\b|dependabot|renovate|greenkeeper|github.actions|pre-commit.ci")
_BUMP = re.compile(
    r"(?i)\b(?:bump|deps|dependenc(?:y|ies)|autoupdate|release|lock ?file|version|requirements?|digest)\b|\d\.\d"
    r"|\bto v\d"
)


def masked(commit: CommitFacts) -> CommitFacts:
    return commit._replace(subject=redact(commit.subject)[0], body=redact(commit.body)[0])


def is_version_bump(commit: CommitFacts) -> bool:
    """By a bot. A person's bump may give a reason, and a coding agent's bot account does real work."""
    return bool(_BOT.search(commit.author) and _BUMP.search(commit.subject))


def reverted_shas(commit: CommitFacts) -> list[str]:
    """As the message spells them, so they may be short."""
    return [sha.lower() for sha in _REVERTS.findall(commit.body)] if "everts" in commit.body else []
