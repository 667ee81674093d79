"""The private folders of one log: what this clone alone knows about it, where no checkout reaches."""

import os
from pathlib import Path

from lean_log.store.checkout import common_folder, git_folder, repository_root
from lean_log.store.places import path_key
from lean_log.store.private import first_writable, spare_homes


def name_in_work_tree(log: Path) -> tuple[Path, str] | None:
    """The work tree that holds `log`, and the log's path from its top."""
    real = Path(os.path.realpath(log.parent), log.name)
    root = repository_root(real.parent)
    return (root, real.relative_to(root).as_posix()) if root else None


class LogHomes:
    """Read from all of `folders` and write to `writable()`: a sandbox may close the git folder."""

    def __init__(self, log: Path, *, per_work_tree: bool = False) -> None:
        names = dict.fromkeys(spare_homes(), path_key(log))
        if found := name_in_work_tree(log):
            root, name = found
            git = git_folder(root) if per_work_tree else common_folder(root)
            # By its name in the project, so that moving the project changes nothing.
            names = {git / "l-log": name.replace("/", "%"), **names}
        self._by_home = {home: home / "logs" / name for home, name in names.items()}
        self.folders = list(self._by_home.values())

    def writable(self) -> Path:
        folder = self._by_home[first_writable(list(self._by_home))]
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def lines(self, name: str) -> list[str]:
        return [line for folder in self.folders for line in read_lines(folder / name)]

    def append(self, name: str, lines: list[str]) -> None:
        if lines:
            with (self.writable() / name).open("ab") as file:
                file.write(joined(lines))


def read_lines(path: Path) -> list[str]:
    try:
        return [line.decode(errors="replace") for line in path.read_bytes().splitlines() if line]
    except OSError:
        return []


def joined(lines: list[str]) -> bytes:
    """The break comes first, so that a line that a crash cut short does not spoil the next."""
    return "".join(f"\n{line}" for line in lines).encode()
