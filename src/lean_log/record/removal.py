"""Taking an entry out of the log."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lean_log.model.entry import Entry
from lean_log.model.errors import GitError
from lean_log.model.references import id_start
from lean_log.record.sync_base import SyncMemory
from lean_log.store.diffs import DiffFolder
from lean_log.store.snapshot import Snapshot
from lean_log.store.writer import rewrite
from lean_log.vcs.git import Git

_LINKS_NAMED = 5


def remove_entry(
    log: Snapshot, reference: str | int, root: Path | None, note: Callable[[str], None]
) -> Entry:
    removed = log.get_to_change(reference)
    dangling = _links_to(log, removed.id)
    if root:
        with suppress(GitError, OSError):
            SyncMemory(Git(root), log.path).note_removal(removed.id)
    rewrite(log, {removed.id: None})
    DiffFolder(log.path).remove(removed.id)
    if dangling:
        named = ", ".join(dangling[:_LINKS_NAMED])
        if dangling[_LINKS_NAMED:]:
            named += f" and {len(dangling) - _LINKS_NAMED} more"
        note(f"links to {id_start(removed.id)} now dangle: {named}; change them with l-log update")
    return removed


def _links_to(log: Snapshot, entry_id: str) -> list[str]:
    if log.count(entry_id.encode(), log.size) < 2:
        return []
    links = []
    for entry in log.entries():
        fields = {
            "causeIds": entry.cause_ids,
            "effectIds": entry.effect_ids,
            "replaces": entry.marks.replaces,
        }
        if entry.id != entry_id:
            links += [f"{field} of {id_start(entry.id)}" for field, ids in fields.items() if entry_id in ids]
    return links
