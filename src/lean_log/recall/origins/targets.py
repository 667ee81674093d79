"""The file or folder that a typed path means."""

import os
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from lean_log.index.source import Source
from lean_log.model.errors import GitError, InputError, StorageError
from lean_log.vcs.checkout import file_names

_SUGGESTIONS = 3


class Target(NamedTuple):
    """`name` counts from the project's root, as in a diff. The root's own is ""."""

    file: Path
    name: str
    typed: str


def target_named(source: Source, path: str | os.PathLike[str]) -> Target:
    """`path` counts from the current folder or, if nothing is there, from the project's root."""
    root = source.repository or source.cwd
    typed = os.fspath(path).replace("\\", "/")
    if "\0" in typed:
        raise InputError("the path holds a NUL character", "remove it")
    file = Path(os.path.realpath((source.cwd if os.path.lexists(source.cwd / typed) else root) / typed))
    if not file.is_relative_to(root):
        raise InputError(f"{path} is outside the project", f"name a file or folder in {root}")
    return Target(file, file.relative_to(root).as_posix() if file != root else "", typed)


def no_such_file(source: Source, target: Target) -> StorageError:
    similar = _similar(target.name, _project_paths(source))
    remedy = f"did you mean {' or '.join(similar)}?" if similar else "check the path"
    return StorageError(f"no such file: {target.typed}", remedy)


def _project_paths(source: Source) -> set[str]:
    """Files and folders."""
    if source.repository:
        with suppress(GitError):
            files = file_names(source.repository)
            return {*files, *filter(None, map(os.path.dirname, files))}
    # Outside a repository the current folder may be a whole disk.
    found = [*source.cwd.glob("[!.]*"), *source.cwd.glob("[!.]*/[!.]*")]
    return {path.relative_to(source.cwd).as_posix() for path in found}


def _similar(name: str, paths: set[str]) -> list[str]:
    """The paths with the most similar last part, those in the most similar folder first."""

    def last_part(path: str) -> str:
        return path.rpartition("/")[2].lower()

    best = get_close_matches(last_part(name), set(map(last_part, paths)), n=1, cutoff=0.7)
    return get_close_matches(name, [p for p in paths if last_part(p) in best], n=_SUGGESTIONS, cutoff=0)
