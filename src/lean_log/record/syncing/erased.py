"""What was written here and is no longer in the log, although nobody ran `remove`."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.problems import excerpt
from lean_log.model.references import id_start
from lean_log.record.syncing.restoring import Copy, is_missing_from
from lean_log.store.diffs import DiffFolder
from lean_log.store.kept import Kept
from lean_log.store.leaks import Leaks
from lean_log.store.picking import pick, pick_from_end
from lean_log.store.removals import Removals
from lean_log.store.sharing import sharing_of
from lean_log.store.snapshot import Snapshot

_NAMED = 3
_PARTS = {"entry": "", "edit": "the last edit of ", "diff": "the diff of "}


class Loss(NamedTuple):
    entry: Entry
    part: Literal["entry", "edit", "diff"]

    @property
    def key(self) -> str:
        return f"{self.entry.id} {self.part} {self.entry['updated-at']}"

    def __str__(self) -> str:
        return f"{_PARTS[self.part]}{id_start(self.entry.id)} {excerpt(self.entry.name)}"


class Findings(NamedTuple):
    """`holders` change if a branch or stash lets an entry go. `settled` needs no second look."""

    erased: list[Loss]
    holders: list[Path]
    settled: list[str]


def find_erased(root: Path, log_path: Path, settled: Collection[str] = ()) -> Findings:
    is_shared = sharing_of(log_path, root) is not None
    losses = _losses(log_path, is_shared)
    erased = [loss for loss in losses if loss.key not in settled]
    held: dict[str, list[Path]] = {}
    # A shared log is the same on every branch, so no branch explains a gap in it.
    if erased and not is_shared:
        from lean_log.record.syncing.whereabouts import Whereabouts

        where = Whereabouts(log_path)
        held, removed = where.of([loss.entry for loss in erased if loss.part != "diff"])
        removed |= where.diffs_removed_by_teammates([loss.entry for loss in erased if loss.part == "diff"])
        erased = [loss for loss in erased if loss.entry.id not in held and loss.entry.id not in removed]
    holders = list({path for paths in held.values() for path in paths})
    return Findings(erased, holders, [loss.key for loss in losses if loss.entry.id not in held])


def copy_of(log_path: Path, erased: Sequence[Loss]) -> Copy:
    return Copy({loss.entry.id: loss.entry for loss in erased}, partial(map, Kept(log_path).patch))


def summary(erased: Sequence[Loss]) -> str:
    named = ", ".join(map(str, erased[-_NAMED:]))
    more = f" and {len(erased) - _NAMED} more" if len(erased) > _NAMED else ""
    them = "it" if len(erased) == 1 else "them"
    return f"erased from the log, probably by git: {named}{more}; to bring {them} back: l-log check --fix"


def _losses(log_path: Path, is_shared: bool) -> list[Loss]:
    kept, diffs = Kept(log_path), DiffFolder(log_path)
    entries = kept.entries()
    with Snapshot(log_path) as log:
        present = pick_from_end(log, entries)
        if further_up := {name for name, entry in entries.items() if is_missing_from(present, entry)}:
            present |= pick(log, further_up)
    # Read after the log, because `remove` writes it before.
    removals, leaks, with_diffs = Removals(log_path, shared=is_shared), Leaks(log_path), kept.ids_with_diffs()
    losses = []
    for name, entry in entries.items():
        if name in removals:
            continue
        if is_missing_from(present, entry):
            losses.append(Loss(leaks.mask_entry(entry), "edit" if name in present else "entry"))
        elif name in with_diffs and not diffs.has(name):
            losses.append(Loss(leaks.mask_entry(entry), "diff"))
    return losses
