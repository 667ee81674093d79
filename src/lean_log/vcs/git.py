"""Running git, unaffected by the user's configuration and without the network."""

import io
import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from lean_log.model.errors import GitError

OLDEST_GIT = (2, 29)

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
# A partial clone fetches any object that it lacks. A git too old for the first variable obeys the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NETWORK_COMMANDS = ("fetch", "push", "ls-remote")

Outcome = tuple[int, bytes, str]


class Git:
    """Plumbing commands only: GitPython's object API fails on index v4 and SHA-256 repositories."""

    def __init__(self, root: Path, environment: Mapping[str, str] | None = None) -> None:
        self.root = root
        self._environment = {**_ENVIRONMENT, **(environment or {})}

    def with_environment(self, **variables: str) -> Self:
        return type(self)(self.root, {**self._environment, **variables})

    def attempt(self, *arguments: str, stdin: bytes | None = None) -> Outcome:
        """The exit code, stdout and stderr."""
        program = os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git")
        command = [program, *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
        offline = {} if arguments[0] in _NETWORK_COMMANDS else _OFFLINE
        return self._execute(command, {**offline, **self._environment}, stdin)

    def _execute(self, command: list[str], environment: dict[str, str], stdin: bytes | None) -> Outcome:
        # Without this the import raises where git is not installed.
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        import tempfile

        import git

        with ExitStack() as stack:
            source = None
            if stdin is not None:
                source = stack.enter_context(tempfile.TemporaryFile())
                source.write(stdin)
                source.seek(0)
            try:
                outcome: Outcome = git.Git(self.root).execute(
                    command,
                    istream=source,
                    env=environment,
                    with_extended_output=True,
                    with_exceptions=False,
                    stdout_as_string=False,
                    strip_newline_in_stdout=False,
                )
            except git.GitCommandNotFound:
                raise _not_installed() from None
        return outcome

    def run(self, *arguments: str, stdin: bytes | None = None) -> bytes:
        code, output, errors = self.attempt(*arguments, stdin=stdin)
        if code:
            self.require_version()
            reason = _signal_name(-code) if code < 0 else first_complaint(errors)
            raise GitError(f"git {arguments[0]} failed: {reason}", "check the repository")
        return output

    def require_version(self) -> None:
        found = re.search(rb"(\d+)\.(\d+)", self.attempt("version")[1])
        if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
            oldest = ".".join(map(str, OLDEST_GIT))
            raise GitError(f"git {found[0].decode()} is too old", f"install git {oldest} or newer")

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
            for blob in batch:
                size = output.readline().split()[-1]
                if not size.isdigit():
                    raise GitError(f"this clone lacks the object {blob:.12}", "fetch it, or clone in full")
                yield output.read(int(size) + 1)[:-1]

    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin", stdin=b"")


class QuickGit(Git):
    """For `add`, `context` and hooks, where loading GitPython would take longer than git does."""

    def _execute(self, command: list[str], environment: dict[str, str], stdin: bytes | None) -> Outcome:
        try:
            result = subprocess.run(
                command, cwd=self.root, env=os.environ | environment, input=stdin or b"", capture_output=True
            )
        except FileNotFoundError:
            raise _not_installed() from None
        return result.returncode, result.stdout, result.stderr.decode(errors="replace")


def first_complaint(errors: str) -> str:
    lines = [line.strip() for line in errors.splitlines() if line.strip()]
    serious = [line for line in lines if line.startswith(("fatal:", "error:"))]
    return (serious or lines or ["no reason given"])[0].removeprefix("fatal: ").removeprefix("error: ")


def _signal_name(number: int) -> str:
    with suppress(ValueError):
        return f"stopped by {signal.Signals(number).name} ({signal.strsignal(number)})"
    return f"stopped by signal {number}"


def _not_installed() -> GitError:
    return GitError("git is not installed", "install it and put it on PATH")
