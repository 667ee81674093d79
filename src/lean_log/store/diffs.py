"""The folder of diffs beside a log."""

import os
from pathlib import Path

from lean_log.model.errors import storage_errors
from lean_log.model.schema import is_safe_id
from lean_log.store.durable import replace_file


class DiffFolder:
    """`<log folder>/diff/<id>.diff`. No id and no symlink leads out of it."""

    def __init__(self, log_path: Path) -> None:
        self.folder = log_path.parent / "diff"

    def path(self, entry_id: str) -> Path:
        return self.folder / f"{entry_id}.diff"

    def has(self, entry_id: str) -> bool:
        path = self.path(entry_id)
        return is_safe_id(entry_id) and os.path.isfile(path) and not path.is_symlink()

    def ids(self) -> list[str]:
        names = os.listdir(self.folder) if self.folder.is_dir() else []
        return [name.removesuffix(".diff") for name in names if name.endswith(".diff")]

    def read(self, entry_id: str) -> bytes | None:
        with storage_errors("read", self.folder):
            return self.path(entry_id).read_bytes() if self.has(entry_id) else None

    def write(self, entry_id: str, patch: bytes) -> None:
        if is_safe_id(entry_id):
            self.folder.mkdir(exist_ok=True)
            if self.path(entry_id).is_symlink():
                self.path(entry_id).unlink()
            replace_file(self.path(entry_id), [patch])

    def remove(self, entry_id: str) -> None:
        if self.has(entry_id):
            self.path(entry_id).unlink(missing_ok=True)
