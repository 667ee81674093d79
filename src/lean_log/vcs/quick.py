"""Reading from git where every millisecond shows: loading GitPython takes longer than these commands do."""

import os
import subprocess
from pathlib import Path

from lean_log.model.errors import GitError

# A partial clone would otherwise fetch what it lacks.
_SETTINGS = ("core.quotePath=false", "log.showSignature=false", "protocol.allow=never")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}


def read_git(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """The output of a command that changes nothing."""
    program = os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git")
    command = [program, *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    try:
        result = subprocess.run(
            command, cwd=root, env=os.environ | _ENVIRONMENT, input=stdin, capture_output=True
        )
    except OSError:
        raise GitError("git is not installed", "install it and put it on PATH") from None
    if result.returncode:
        complaint = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed: {complaint}", "check the repository")
    return result.stdout
