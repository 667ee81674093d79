"""The commits that `why` shows where no entry has the answer."""

from collections.abc import Collection
from pathlib import Path

from lean_log.index.commit_messages import masked, reverted_shas
from lean_log.model.commit import Commit
from lean_log.model.errors import GitError
from lean_log.store.leaks import Leaks
from lean_log.vcs.blame import last_commits
from lean_log.vcs.commits import read_commits

_COMMITS_OF_A_FILE = 5


def commits_by_sha(root: Path, shas: Collection[str]) -> dict[str, Commit]:
    """Masked. Given latest first, one that another of them reverts says so."""
    leaks = Leaks(root)
    commits = {}
    reverts: dict[str, str] = {}
    for facts in map(masked, read_commits(root, list(shas))):
        reverted_by = next((by for sha, by in reverts.items() if facts.sha.startswith(sha)), "")
        if not reverted_by:
            reverts.update(dict.fromkeys(reverted_shas(facts), facts.short_sha))
        facts = facts._replace(subject=leaks.mask_text(facts.subject), body=leaks.mask_text(facts.body))
        commits[facts.sha] = Commit(facts, reverted_by)
    return commits


def commits_touching(root: Path, path: str) -> list[Commit]:
    """The latest few."""
    try:
        return list(commits_by_sha(root, last_commits(root, path, _COMMITS_OF_A_FILE)).values())
    except GitError:
        return []
