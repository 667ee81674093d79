"""The commits that `why` shows where no entry has the answer."""

from collections.abc import Callable, Collection
from pathlib import Path

from lean_log.index.commits.messages import may_revert, reverted_by
from lean_log.index.commits.secrets import masked
from lean_log.model.commit import Commit
from lean_log.model.errors import GitError
from lean_log.store.leaks import Leaks
from lean_log.vcs.blame import cut_commits, last_commits
from lean_log.vcs.commits import read_commits

Note = Callable[[str], None]
_COMMITS_OF_A_FILE = 5


def commits_by_sha(root: Path, shas: Collection[str], note: Note) -> dict[str, Commit]:
    """Masked, and in the order given. One that another of them reverts says so."""
    if not shas:
        return {}
    leaks = Leaks(root)
    found = read_commits(root, list(shas))
    reverts = list(filter(may_revert, found))
    commits = {
        facts.sha: Commit(masked(facts, leaks), reverted_by(facts, lambda _: reverts)) for facts in found
    }
    for sha in sorted(cut_commits(root) & commits.keys()):
        note(f"this shallow clone starts at {commits[sha].id}, so its lines may be older")
    return commits


def commits_touching(root: Path, path: str, note: Note) -> list[Commit]:
    """The latest few."""
    try:
        return list(commits_by_sha(root, last_commits(root, path, _COMMITS_OF_A_FILE), note).values())
    except GitError:
        return []
