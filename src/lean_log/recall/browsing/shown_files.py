"""Which of the project's files the viewer may show, and with what masked."""

import os
from pathlib import Path

from lean_log.index.source import Source
from lean_log.model.errors import InputError, storage_errors
from lean_log.recall.origins.lines import split_lines
from lean_log.recall.origins.targets import Target
from lean_log.record.masking.secrets import is_secret_file, redact
from lean_log.store.leaks import Leaks
from lean_log.vcs.tracked import is_tracked

_MOST_BYTES = 2**20
_MOST_LINES = 10_000


def shown_lines(source: Source, target: Target) -> list[str]:
    """With secrets masked as in a diff. `target` has its symlinks resolved, and lies inside the project."""
    _refuse_unless_shown(source.repository, target)
    with storage_errors("read", target.file), target.file.open("rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if b"\0" in data:
        raise InputError("it is a binary file", "open it in another program")
    if len(data) > _MOST_BYTES or data.count(b"\n") > _MOST_LINES:
        raise InputError("it is over the limit of 1 MB or 10,000 lines", "ask l-log why about some of them")
    text = Leaks(source.path).mask_text(redact(data.decode("utf-8-sig", errors="replace"))[0])
    return [line.removesuffix("\r") for line in split_lines(text)]


def _refuse_unless_shown(root: Path | None, target: Target) -> None:
    if os.path.isdir(target.file):
        raise InputError("it is a folder", "open one of its files")
    if not (root and is_tracked(root, target.name) and os.path.isfile(target.file)):
        raise InputError("it is not a file that git tracks in this checkout", "only those are shown")
    if is_secret_file(target.name) or is_secret_file(target.typed):
        raise InputError("files of this name hold secrets", "they are left out here, as in diffs")
