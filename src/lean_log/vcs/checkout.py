"""What this checkout has: its files, the words in them, and its commits."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from lean_log.model.errors import GitError
from lean_log.vcs.git import QuickGit, first_complaint


def file_names(root: Path) -> list[str]:
    """Tracked files, and new ones that are not ignored."""
    return QuickGit(root).items("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def sparse_files(root: Path) -> set[str]:
    """Tracked files that a sparse checkout leaves off the disk."""
    return {item[2:] for item in QuickGit(root).items("ls-files", "-z", "-t") if item[0] == "S"}


def known_commits(root: Path, shas: Collection[str]) -> set[str]:
    """Those of these SHAs, which may be short, that name a commit here."""
    asked = [sha for sha in shas if re.fullmatch("[0-9a-fA-F]{4,64}", sha)]
    if not asked:
        return set()
    answers = QuickGit(root).text("cat-file", "--batch-check", stdin="\n".join(asked).encode()).split("\n")
    return {sha for sha, answer in zip(asked, answers, strict=True) if not answer.endswith(" missing")}


def files_holding(root: Path, words: Collection[bytes]) -> dict[bytes, set[str]]:
    """For each of these whole words, the text files that have it. Patches are passed over."""
    git = QuickGit(root).with_environment(GIT_LITERAL_PATHSPECS="0", LC_ALL="C")
    plain = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-z", "-I", "-o")
    scope = ("--untracked", "--", ":!*.diff", ":!*.patch")
    pattern = b"|".join(sorted(words))
    # Perl's expressions are many times quicker, but git may be built without them.
    for syntax in ("-P", "-E"):
        code, output, errors = git.attempt("grep", *plain, syntax, "-w", "-f", "-", *scope, stdin=pattern)
        if code in (0, 1):
            break
    else:
        raise GitError(f"git grep failed: {first_complaint(errors)}", "check the repository")
    files = defaultdict(set)
    for line in set(output.split(b"\n")):
        path, _, word = line.partition(b"\0")
        files[word].add(os.fsdecode(path))
    return files
