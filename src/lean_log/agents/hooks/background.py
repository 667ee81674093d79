"""Work that a hook starts and does not wait for."""

import subprocess
import sys
from pathlib import Path

# The process must outlive the hook, and an agent waits until the hook's pipes are closed.
if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _FLAGS = 0


def start_chore(chore: str, log_path: Path, folder: Path) -> None:
    """Runs `l-log hook CHORE LOG` by itself."""
    # -P keeps the project's own modules off the import path.
    command = [sys.executable, "-P", "-m", "lean_log", "hook", chore, str(log_path)]
    subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_FLAGS,
    )
