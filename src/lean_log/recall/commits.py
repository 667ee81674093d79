"""One commit, by its SHA: for `view`, `diff` and `why`."""

from functools import partial
from pathlib import Path

from lean_log.index.commits.messages import bare_title, reverted_by
from lean_log.index.commits.secrets import masked, masked_patch
from lean_log.model.commit import Commit, CommitFacts
from lean_log.store.leaks import Leaks
from lean_log.vcs.commits import full_sha, list_commits, read_commits, read_patches


def commit_named(repository: Path | None, reference: str) -> Commit | None:
    """The commit whose SHA starts with these seven or more characters. Needs no index."""
    sha = full_sha(repository, reference.strip()) if repository else None
    if not (repository and sha):
        return None
    facts = read_commits(repository, [sha])[0]
    return Commit(masked(facts, Leaks(repository)), reverted_by(facts, partial(_citing, repository)))


def commit_patch(repository: Path, commit: Commit) -> bytes | None:
    """Masked as an entry's diff is."""
    return masked_patch(read_patches(repository, [commit.facts.sha])[0], Leaks(repository)) or None


def _citing(repository: Path, commit: CommitFacts) -> list[CommitFacts]:
    patterns = (f"--grep={commit.sha[:7]}", f'--grep=Revert "{bare_title(commit)[:200]}')
    return read_commits(
        repository, list_commits(repository, "--fixed-strings", *patterns, f"{commit.sha}..HEAD")
    )
