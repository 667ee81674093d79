"""One commit, by its SHA: for `view`, `diff` and `why`."""

from pathlib import Path

from lean_log.index.commit_messages import masked, reverted_shas
from lean_log.model.commit import Commit
from lean_log.model.patch import split_patch
from lean_log.record.secrets import is_secret_file, redact
from lean_log.vcs.commits import full_sha, list_commits, read_commits, read_patch


def commit_named(repository: Path | None, reference: str) -> Commit | None:
    """The commit whose SHA starts with these seven or more characters. Needs no index."""
    sha = full_sha(repository, reference.strip()) if repository else None
    if not (repository and sha):
        return None
    return Commit(masked(read_commits(repository, [sha])[0]), _reverted_by(repository, sha))


def commit_patch(repository: Path, commit: Commit) -> bytes | None:
    """Masked as an entry's diff is."""
    files = split_patch(read_patch(repository, commit.facts.sha))
    patch = b"".join(file.data for file in files if not any(map(is_secret_file, (file.path, file.old_path))))
    return redact(patch.decode(errors="surrogateescape"))[0].encode(errors="surrogateescape") or None


def _reverted_by(repository: Path, sha: str) -> str:
    """A revert that was itself reverted does not count."""
    citing = list_commits(repository, f"--grep={sha[:7]}", f"{sha}..HEAD")
    for later in read_commits(repository, citing):
        if any(map(sha.startswith, reverted_shas(later))) and not _reverted_by(repository, later.sha):
            return later.short_sha
    return ""
