"""Exchanging a log and its diffs through a ref of its own on a git remote."""

import io
import os
import random
import re
import time
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from lean_log.model.entry import Entry, newer, time_key
from lean_log.model.errors import GitError, LogFormatError
from lean_log.model.outcomes import Synced
from lean_log.model.problems import UNREADABLE, Problem
from lean_log.record.sync_base import SyncMemory, is_behind
from lean_log.store.diffs import DiffFolder
from lean_log.store.durable import back_up
from lean_log.store.merge import Entries, apply, by_id, changes_between, three_way
from lean_log.store.places import CHAT_LOG, ORIGINAL_DEFAULT
from lean_log.store.snapshot import Snapshot
from lean_log.store.writer import editing, standard_lines
from lean_log.vcs.git import Git, first_complaint

_ATTEMPTS = 25
_RACE = r"fetch first|non-fast-forward|cannot lock|failed to (lock|update)|already exists|incorrect old value"
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "l-log"), ("EMAIL", "l-log@localhost"))
}


class _Version(NamedTuple):
    """A commit of the sync ref: `log.csv`, and the blob of each file in `diff/`."""

    commit: str | None
    entries: dict[str, Entry]
    diffs: dict[str, str]


class Sync:
    def __init__(self, root: Path, log_path: Path, remote: str | None, note: Callable[[str], None]) -> None:
        self._git = Git(root, _IDENTITY)
        self._path = log_path
        self._diffs = DiffFolder(log_path)
        self._note = note
        self._remote = remote or self._default_remote()
        if self._remote.startswith("-"):
            raise GitError(f"'{self._remote}' is not a remote", "give a remote's name or URL")
        inside = Path(os.path.realpath(log_path.parent), log_path.name)
        name = inside.relative_to(root).as_posix() if inside.is_relative_to(root) else inside.name
        # Whichever default name a machine's log has, it is the project's one log.
        is_default = name == CHAT_LOG.as_posix() or (
            Path(name) == ORIGINAL_DEFAULT and not (root / CHAT_LOG).exists()
        )
        self._ref = "refs/l-log/" + ("default" if is_default else re.sub(r"[^\w/]", "-", name))
        self._memory = SyncMemory(self._git, log_path)
        self._base_ref = self._memory.base_ref(self._remote)

    def run(self) -> Synced:
        for attempt in range(_ATTEMPTS):
            # The base is read first: a base newer than the rows would look like removals.
            base = self._version(self._git.resolve(self._base_ref))
            ours = self._read_local()
            theirs = self._version(self._fetch())
            if not (self._path.exists() and self._descends(theirs.commit, base.commit)):
                base = self._version(None)
            lost = self._memory.lost(base.entries, ours)
            agreed = {
                name: entry
                for name, entry in base.entries.items()
                if name not in lost and not is_behind(ours.get(name, entry), entry)
            }
            merged, conflicts = three_way(agreed, ours, theirs.entries)
            diffs = {name: blob for name, blob in theirs.diffs.items() if name in merged}
            diffs |= self._store_diffs((merged.keys() & self._diffs.ids()) - diffs.keys())
            commit = theirs.commit
            if merged != theirs.entries or diffs != theirs.diffs:
                commit = self._commit(merged, diffs, theirs.commit)
                if not self._push(commit):
                    time.sleep(random.uniform(0, min(2, 0.1 * 2**attempt)))
                    continue
            beaten = [name for name in conflicts if newer(ours[name], theirs.entries[name]) is not ours[name]]
            self._write_local(ours, merged, diffs, beaten)
            if won := [name for name in conflicts if name not in beaten]:
                self._note(f"{_both_edited(won)}, and theirs is in: git show {theirs.commit:.12}:log.csv")
            if restored := len(lost & merged.keys()):
                self._note(f"restored {restored} missing entries; to remove one everywhere: l-log remove")
            self._memory.note_sync(merged.keys() - ours.keys())
            if commit:
                self._git.run("update-ref", self._base_ref, commit)
            return Synced(changes_between(ours, merged), changes_between(theirs.entries, merged))
        raise GitError(f"other machines kept pushing to {self._remote} first", "run l-log sync again")

    def _default_remote(self) -> str:
        remotes = self._git.text("remote").split()
        if "origin" not in remotes and len(remotes) != 1:
            raise GitError("this repository has no remote named origin", "name one: l-log sync REMOTE")
        return "origin" if "origin" in remotes else remotes[0]

    def _read_local(self) -> dict[str, Entry]:
        def refuse(problem: Problem) -> None:
            # An unreadable row would be sent as a removal, and a torn one as an edit.
            if problem.kind in (UNREADABLE, "ragged-row"):
                raise LogFormatError(f"{self._path} {problem}", "mend it first, or run: l-log check --fix")

        with Snapshot(self._path, refuse) as log:
            return by_id(log)

    def _unreachable(self, errors: str) -> GitError:
        reason = first_complaint(errors)
        return GitError(f"cannot sync with {self._remote}: {reason}", "nothing changed; check the remote")

    def _fetch(self) -> str | None:
        incoming = f"refs/l-log-incoming/{uuid.uuid4().hex}"
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune")
        code, _, errors = self._git.attempt(
            "fetch", *options, "--refmap=", self._remote, f"{self._ref}:{incoming}"
        )
        if code:
            if "couldn't find remote ref" in errors.lower():
                return None
            raise self._unreachable(errors)
        commit = self._git.resolve(incoming)
        self._git.run("update-ref", "-d", incoming)
        return commit

    def _push(self, commit: str) -> bool:
        """False if another machine pushed first."""
        options = ("--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        code, _, errors = self._git.attempt("push", *options, self._remote, f"{commit}:{self._ref}")
        if code and not re.search(_RACE, errors):
            raise self._unreachable(errors)
        return not code

    def _descends(self, commit: str | None, ancestor: str | None) -> bool:
        return bool(
            commit and ancestor and not self._git.attempt("merge-base", "--is-ancestor", ancestor, commit)[0]
        )

    def _version(self, commit: str | None) -> _Version:
        if commit is None:
            return _Version(None, {}, {})
        content = io.BytesIO(self._git.run("cat-file", "blob", f"{commit}:log.csv"))
        with Snapshot(Path(self._ref), file=content) as log:
            entries = by_id(log)
        files = (item.split(maxsplit=3) for item in self._git.items("ls-tree", "-r", "-z", commit, "diff"))
        return _Version(commit, entries, {Path(path).stem: blob for _, _, blob, path in files})

    def _store_diffs(self, ids: Iterable[str]) -> dict[str, str]:
        names = list(filter(self._diffs.has, ids))
        paths = b"".join(os.fsencode(self._diffs.path(name)) + b"\n" for name in names)
        blobs = self._git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths).split()
        return dict(zip(names, blobs, strict=True))

    def _commit(self, entries: Entries, diffs: dict[str, str], parent: str | None) -> str:
        git = self._git
        ordered = sorted(entries.values(), key=lambda entry: (time_key(entry), entry.id))
        log = git.text("hash-object", "-w", "--stdin", stdin=b"".join(standard_lines(ordered)))
        listing = f"100644 blob {log}\tlog.csv\n"
        if diffs:
            files = "".join(f"100644 blob {blob}\t{name}.diff\n" for name, blob in diffs.items())
            listing += f"040000 tree {git.text('mktree', stdin=files.encode())}\tdiff\n"
        tree = git.text("mktree", stdin=listing.encode())
        parents = ("-p", parent) if parent else ()
        return git.text("commit-tree", "--no-gpg-sign", *parents, "-m", f"Sync {len(entries)} entries", tree)

    def _write_local(self, read: Entries, merged: Entries, diffs: dict[str, str], beaten: list[str]) -> None:
        with editing(self._path) as log:
            # Agents may have written while the network was busy.
            current = by_id(log)
            wanted, _ = three_way(read, current, merged)
            missing = [name for name in wanted.keys() & diffs.keys() if not self._diffs.has(name)]
            for name, patch in zip(missing, self._git.blobs([diffs[name] for name in missing]), strict=True):
                self._diffs.write(name, patch)
            if beaten:
                self._note(f"{_both_edited(beaten)}, and ours is in {back_up(self._path)}")
            apply(log, current, wanted)
            for name in current.keys() - wanted.keys():
                self._diffs.remove(name)


def _both_edited(ids: list[str]) -> str:
    return f"both sides edited {', '.join(ids)}; the later edit counts"
