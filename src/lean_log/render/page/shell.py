"""Arguments of the commands that the page suggests."""

import os
import shlex
import subprocess


def path_argument(path: str) -> str:
    """Quoted for this system's shell, and never an option."""
    if path.startswith("-") or not path:
        path = f"./{path}"
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
