"""Where things are: the log, its repository, and the cache."""

import os
import sys
from pathlib import Path

LOG_VARIABLE = "LLM_LOG_PATH"
CHAT_LOG = Path("logs/chat.csv")
ORIGINAL_DEFAULT = Path("logs/example.csv")


def repository_root(folder: Path) -> Path | None:
    """The top of the work tree that holds `folder`, found without starting git."""
    folder = Path(os.path.realpath(folder))
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)


def find_log(given: str | os.PathLike[str] | None, cwd: Path, new_default: Path = ORIGINAL_DEFAULT) -> Path:
    """The log that a command in `cwd` means. It need not exist."""
    cwd = Path(os.path.realpath(cwd))
    root = repository_root(cwd) or cwd
    if named := given or os.environ.get(LOG_VARIABLE):
        path = Path(named).expanduser()
        here, at_root = cwd / path, root / path
        # `./logs/chat.csv` typed in a subfolder means the project's log, even before its first entry.
        is_usual_name = path in (CHAT_LOG, ORIGINAL_DEFAULT)
        return at_root if not os.path.exists(here) and (os.path.exists(at_root) or is_usual_name) else here
    folders = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(root)]
    candidates = (folder / default for default in (CHAT_LOG, new_default) for folder in folders)
    return next(filter(os.path.exists, candidates), root / new_default)


def log_of_main_work_tree(log: Path, cwd: Path) -> Path | None:
    """The log that a linked worktree lacks, because git does not bring an ignored one along."""
    root = None if os.path.exists(log) else repository_root(cwd)
    if not (root and os.path.isfile(root / ".git") and log.is_relative_to(root)):
        return None
    pointer = Path(os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir:").strip())
    if pointer.parts[-3:-1] != (".git", "worktrees"):
        return None
    main = Path(os.path.realpath(root / pointer.parents[2]))
    twins = (log.relative_to(root), *([CHAT_LOG] if log == root / ORIGINAL_DEFAULT else []))
    return next((main / twin for twin in reversed(twins) if os.path.exists(main / twin)), None)


def shown_path(path: Path) -> str:
    """`path` in few characters: relative where it lies below the current folder."""
    cwd = Path.cwd()
    return str(path.relative_to(cwd) if path.is_relative_to(cwd) else path)


def cache_folder() -> Path:
    """Holds only what can be deleted at any time."""
    if own := os.environ.get("LLM_LOG_CACHE_DIR"):
        return Path(own)
    if base := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        return Path(base, "l-log")
    return Path(os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache"), "l-log")


def path_key(path: Path) -> str:
    """A file name that stands for `path`."""
    import hashlib

    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:20]
