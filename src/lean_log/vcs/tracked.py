"""Whether a file is part of the project, as git sees it."""

from pathlib import Path

from lean_log.vcs.git import QuickGit


def is_tracked(root: Path, path: str) -> bool:
    """A file that was added in spite of an ignore rule does not count."""
    git = QuickGit(root)
    if git.items("ls-files", "-z", "--", path or ".") != [path]:
        return False
    return not git.items("ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--", path)
