"""Telling git to merge a log line by line."""

import os
import re
from pathlib import Path

from lean_log.store.places import repository_root


def union_rule(log_path: Path) -> tuple[Path, str] | None:
    """The `.gitattributes` file and the line that it needs. None outside a repository."""
    log_path = Path(os.path.realpath(log_path))
    root = repository_root(log_path.parent)
    if root is None:
        return None
    pattern = re.sub(r"([*?\[\\]|^[#!])", r"\\\1", log_path.relative_to(root).as_posix())
    pattern = re.sub(r"\s", "[[:space:]]", pattern)
    return root / ".gitattributes", f"{pattern if '/' in pattern else '/' + pattern} merge=union"
