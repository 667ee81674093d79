"""The errors the library raises. Each names its cause and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LeanLogError(Exception):
    """The base of every error that l-log raises on purpose."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}"


class InputError(LeanLogError):
    """A value that cannot be accepted."""


class EntryNotFoundError(LeanLogError):
    """A reference that names no entry, or several."""


class LogFormatError(LeanLogError):
    """A file that cannot be read as a log."""


class StorageError(LeanLogError):
    """A file that the system would not read or write."""


class NotIndexedError(LeanLogError):
    """An answer that would take a while, asked of a log that was opened with `wait=False`."""

    def __init__(self, cause: str = "the index is not ready", remedy: str = "run: l-log context") -> None:
        super().__init__(cause, remedy)


class GitError(LeanLogError):
    """A git command that failed."""


@contextmanager
def storage_errors(verb: str, path: Path) -> Iterator[None]:
    """Report an OSError as a StorageError."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or str(error)
        raise StorageError(
            f"cannot {verb} {path}: {reason}", "check the path, its permissions and the free disk space"
        ) from error
