"""An entry's own work as a patch: what changed here since the previous entry."""

import os
import re
import time
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.errors import GitError, InputError
from lean_log.model.patch import FilePatch, split_patch
from lean_log.record.checkpoints import Checkpoint, load_checkpoints, save_checkpoints
from lean_log.record.secrets import is_secret_file, redact
from lean_log.store.diffs import DiffFolder
from lean_log.store.durable import SCRATCH_SUFFIX
from lean_log.vcs import moves as reflogs
from lean_log.vcs.moves import Move, Step
from lean_log.vcs.worktree import WorkTree

MAX_PATCH_BYTES = 1_000_000
_LOCK_FILES = (
    "*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lock.hcl",
    "npm-shrinkwrap.json", "go.sum", "go.work.sum", "package.resolved", "pylock.toml", "pylock.*.toml",
)  # fmt: skip


class Work(NamedTuple):
    """`files` has the patch's files and those in `too_large`."""

    patch: bytes
    files: list[str]
    too_large: list[str]
    secret_files: list[str]
    redactions: int
    checkpoint: Checkpoint


class Recorder:
    """Call it under the log's write lock, which also guards the private index."""

    def __init__(self, root: Path, log_path: Path, *, keep_secrets: bool = False) -> None:
        self.tree = WorkTree(root, log_path)
        self._keep_secrets = keep_secrets
        self._diffs = DiffFolder(log_path)
        self._logs = {_inside(root, log_path.parent) + log_path.name, _inside(root, log_path).rstrip("/")}
        self._diff_folder = _inside(root, self._diffs.folder)
        self._checkpoints = load_checkpoints(self.tree.state)

    def work(self, previous: Entry | None, base: str | None = None) -> Work:
        """The work since `previous`, the log's last entry, or since the revision `base`."""
        tree = self.tree
        start = tree.git.resolve(f"{base}^{{tree}}") if base else None
        if base and not start:
            raise InputError(f"diff base '{base}' is not a revision here", "give a commit, branch or tag")
        reflog = reflogs.read_reflog(tree.git) if tree.head else []
        now, unread = tree.store(self._is_wanted)
        # The work of an entry that was removed, diff and all, is unrecorded again.
        earlier = [
            point for point in self._checkpoints if not point.has_diff or self._diffs.has(point.entry_id)
        ]
        since = earlier[-1] if earlier and previous and not base else None
        patch = None
        if start:
            patch = tree.patch(start, now)
        elif since:
            # git may have collected an object that the checkpoint shared with the repository.
            with suppress(GitError):
                patch = self._own_patch(since.tree, now, self._moves_since(since, reflog))
        if patch is None:
            start, moves = self._start_without_checkpoint(previous, reflog)
            patch = self._own_patch(start, now, moves)
        newly_unread = [
            path for path, stamp in unread.items() if not since or since.unread.get(path) != stamp
        ]
        checkpoint = Checkpoint("", False, now, tree.head, reflogs.bookmark(reflog), unread, time.time())
        return self._fit(split_patch(patch), list(filter(self._is_wanted, newly_unread)), checkpoint)

    def remember(self, work: Work, entry_id: str) -> None:
        """Mark `work` as recorded. Failing to costs only a repeat in the next diff."""
        checkpoint = work.checkpoint._replace(entry_id=entry_id, has_diff=bool(work.patch))
        earlier = self._checkpoints
        if earlier and not work.patch and earlier[-1].tree == checkpoint.tree:
            # Nothing new: the entry that did record this tree still answers for it.
            checkpoint = checkpoint._replace(entry_id=earlier[-1].entry_id, has_diff=earlier[-1].has_diff)
            earlier = earlier[:-1]
        with suppress(OSError):
            save_checkpoints(self.tree.state, [*earlier, checkpoint])

    def _head_or_empty(self, head: str | None) -> str:
        return head or self.tree.git.empty_tree()

    def _moves_since(self, since: Checkpoint, reflog: list[Step]) -> list[Move]:
        steps = reflogs.steps_since(reflog, since.reflog_mark)
        if steps is not None and (steps[0].commit if steps else since.head) == self.tree.head:
            stashed = reflogs.stashes(self.tree.git, since.head, since.time, steps)
            return stashed + reflogs.moves(self.tree.git, self._head_or_empty(since.head), steps)
        if since.head == self.tree.head:
            return []
        return [Move(self._head_or_empty(since.head), self._head_or_empty(self.tree.head), False)]

    def _start_without_checkpoint(self, previous: Entry | None, reflog: list[Step]) -> tuple[str, list[Move]]:
        """In a new clone, or after another tool's entry: where HEAD stood at that entry's time."""
        sha = previous.last_commit_short_sha if previous else ""
        if previous and previous.created_at and sha.isalnum() and self.tree.git.resolve(f"{sha}^{{commit}}"):
            moment = previous.created_at.timestamp()
            before = [place for place, step in enumerate(reflog) if step.time <= moment]
            exact = [place for place in before if reflog[place].commit.startswith(sha)]
            # Reflog times are whole seconds, so a step in the entry's own second may have come after it.
            surely_before = [place for place in before if reflog[place].time + 1 <= moment]
            if reflog:
                place = (exact or surely_before or [len(reflog) - 1])[0]
                return reflog[place].commit, reflogs.moves(
                    self.tree.git, reflog[place].commit, reflog[:place]
                )
        return self._head_or_empty(self.tree.head), []

    def _own_patch(self, start: str, now: str, moves: list[Move]) -> bytes:
        tree = self.tree
        if tree.head and (tree.git_folder / "MERGE_HEAD").exists():
            moves = [*moves, reflogs.merged_in(tree.git, "HEAD", "MERGE_HEAD")]
        if all(move.is_own for move in moves):
            return b"" if start == now else tree.patch(start, now)
        # Bring the starting point up to date with what arrived, for the files that were worked on here.
        deltas = [(move, tree.changes(move.old, move.new)) for move in moves]
        worked_on = set(tree.changes(self._head_or_empty(tree.head), now))
        worked_on.update(path for move, delta in deltas if move.is_own for path in delta)
        before = {path: old for path, (old, _) in tree.changes(start, now).items() if path in worked_on}
        for move, delta in deltas:
            touched = set() if move.is_own else before.keys() & delta.keys()
            if move.joins and any(delta[path][1].is_absent for path in touched):
                for old, new in tree.renames(move.old, move.new):
                    if old in touched:
                        before[new], delta[new] = before[old], (delta[old][0], delta[new][1])
                        touched.add(new)
            for path in touched:
                before[path] = tree.replay(before[path], *delta[path], keeps_blob=move.joins)
        return tree.patch(tree.tree_with(before), now) if before else b""

    def _is_wanted(self, path: str) -> bool:
        name = path.rpartition("/")[2].lower()
        return not (
            path in self._logs
            or (path.startswith(self._diff_folder) and name.endswith(".diff"))
            or name.endswith(SCRATCH_SUFFIX)
            or any(path.startswith(f"{log}.") and name.endswith(".bak") for log in self._logs)
            or any(fnmatchcase(name, glob) for glob in _LOCK_FILES)
        )

    def _fit(self, files: list[FilePatch], too_large: list[str], checkpoint: Checkpoint) -> Work:
        """Leave out what a diff never holds, then the largest files until the rest fits."""
        files = [file for file in files if self._is_wanted(file.path) and not self._became_ignored(file)]
        secret = [] if self._keep_secrets else [f.path for f in files if any(map(is_secret_file, f[:2]))]
        sizes: dict[str, int] = {}
        for file in files:
            if file.path not in secret:
                sizes[file.path] = sizes.get(file.path, 0) + len(file.data)
        names = sorted({*sizes, *too_large})
        total = sum(sizes.values())
        for path in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if total > MAX_PATCH_BYTES:
                total -= sizes.pop(path)
                too_large.append(path)
        files = [file for file in files if file.path in sizes]
        secret += [] if self._keep_secrets else self._binaries_with_secrets(files)
        patch = b"".join(file.data for file in files if file.path not in secret)
        redactions = 0
        if not self._keep_secrets:
            text, redactions = redact(patch.decode(errors="surrogateescape"))
            patch = text.encode(errors="surrogateescape")
        if patch:
            # `git apply` skips text above the first file.
            named = [f"# left out, too large: {path!r}\n" for path in sorted(too_large)[:200]]
            patch = "".join(named).encode() + patch
        return Work(patch, names, sorted(too_large), secret, redactions, checkpoint)

    def _binaries_with_secrets(self, files: list[FilePatch]) -> list[str]:
        """A binary patch is compressed, so it cannot be masked. UTF-16 and `-diff` files get one too."""
        sides = [
            (file.path, blob.decode())
            for file in files
            if file.is_binary
            for ids in re.findall(rb"(?m)^index (\w+)\.\.(\w+)", file.data)
            for blob in ids
            if blob.strip(b"0")
        ]
        contents = self.tree.git.blobs([blob for _, blob in sides])
        texts = (content.replace(b"\0", b"").decode("latin-1") for content in contents)
        return sorted({path for (path, _), text in zip(sides, texts, strict=True) if redact(text)[1]})

    def _became_ignored(self, file: FilePatch) -> bool:
        """Such a file is missing from the tree but still on disk."""
        path = self.tree.root / file.path
        if file.status != "deleted" or not path.is_file():
            return False
        git = self.tree.git.with_environment(GIT_LITERAL_PATHSPECS="0")
        return git.attempt("check-ignore", "--quiet", "--", file.path)[0] == 0


def _inside(root: Path, path: Path) -> str:
    """The prefix that git gives to what lies under `path`; one that matches nothing if it is outside."""
    real = Path(os.path.realpath(path))
    if real == root:
        return ""
    return f"{real.relative_to(root).as_posix()}/" if real.is_relative_to(root) else "/outside/"
