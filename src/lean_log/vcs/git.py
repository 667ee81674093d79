"""Running git through GitPython, unaffected by the user's configuration."""

import io
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from lean_log.model.errors import GitError

_SETTINGS = (
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    f"core.hooksPath={os.devnull}",
    "diff.suppressBlankEmpty=false",
    "log.showSignature=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "GIT_DIFF_OPTS": "--unified=3"}


class Git:
    """Plumbing commands only: GitPython's object API fails on index v4 and SHA-256 repositories."""

    def __init__(self, root: Path, environment: Mapping[str, str] | None = None) -> None:
        # Without this the import raises where git is not installed.
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        import git

        self.root = root
        self._git: Any = git.Git(root)
        self._environment = {**_ENVIRONMENT, **(environment or {})}
        self._not_found = git.GitCommandNotFound

    def with_environment(self, **variables: str) -> "Git":
        return Git(self.root, {**self._environment, **variables})

    def attempt(self, *arguments: str, stdin: bytes | None = None) -> tuple[int, bytes, str]:
        """The exit code, stdout and stderr."""
        program = self._git.GIT_PYTHON_GIT_EXECUTABLE or "git"
        command = [program, *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
        with ExitStack() as stack:
            source = None
            if stdin is not None:
                source = stack.enter_context(tempfile.TemporaryFile())
                source.write(stdin)
                source.seek(0)
            try:
                code, output, errors = self._git.execute(
                    command,
                    istream=source,
                    env=self._environment,
                    with_extended_output=True,
                    with_exceptions=False,
                    stdout_as_string=False,
                    strip_newline_in_stdout=False,
                )
            except self._not_found:
                raise GitError("git is not installed", "install it and put it on PATH") from None
        return code, output, errors

    def run(self, *arguments: str, stdin: bytes | None = None) -> bytes:
        code, output, errors = self.attempt(*arguments, stdin=stdin)
        if code:
            raise GitError(f"git {arguments[0]} failed: {first_complaint(errors)}", "check the repository")
        return output

    def text(self, *arguments: str, stdin: bytes | None = None) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin)).strip()

    def items(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return [os.fsdecode(item) for item in self.run(*arguments).split(b"\0") if item]

    def resolve(self, revision: str) -> str | None:
        """The object id that `revision` names, if any."""
        if revision.startswith("-") or "\0" in revision:
            return None
        code, output, _ = self.attempt("rev-parse", "--quiet", "--verify", revision)
        return None if code else output.decode().strip()

    def blobs(self, ids: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(ids), 100):
            batch = ids[start : start + 100]
            output = io.BytesIO(self.run("cat-file", "--batch", stdin="\n".join(batch).encode() + b"\n"))
            for _ in batch:
                yield output.read(int(output.readline().split()[2]) + 1)[:-1]

    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin", stdin=b"")


def first_complaint(errors: str) -> str:
    lines = [line.strip() for line in errors.splitlines() if line.strip()]
    serious = [line for line in lines if line.startswith(("fatal:", "error:"))]
    return (serious or lines or ["no reason given"])[0].removeprefix("fatal: ").removeprefix("error: ")
