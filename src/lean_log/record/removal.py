"""Taking an entry out of the log."""

from collections.abc import Callable

from lean_log.model.entry import Entry
from lean_log.model.errors import EntryNotFoundError
from lean_log.model.problems import some_of
from lean_log.model.references import ID_PREFIX, id_start, index_in, names_id
from lean_log.store.diffs import DiffFolder
from lean_log.store.kept import Kept
from lean_log.store.removals import Removals
from lean_log.store.snapshot import Snapshot
from lean_log.store.writer import rewrite

_LINKS_NAMED = 5


def take_out(
    log: Snapshot, reference: str | int, note: Callable[[str], None], *, shared: bool = True
) -> Entry:
    kept, removals = Kept(log.path), Removals(log.path, shared=shared)
    removed = _entry_to_remove(log, reference, kept)
    dangling = _links_to(log, removed.id)
    # First, so that nobody takes the gap for an accident.
    removals.add([removed.id])
    try:
        rewrite(log, {removed.id: None})
    except OSError:
        removals.take_back([removed.id])
        raise
    DiffFolder(log.path).remove(removed.id)
    kept.forget([removed.id])
    if dangling:
        named = some_of(dangling, _LINKS_NAMED)
        note(f"links to {id_start(removed.id)} now dangle: {named}; change them with l-log update")
    return removed


def _entry_to_remove(log: Snapshot, reference: str | int, kept: Kept) -> Entry:
    """It may be one that git erased, and that is not wanted back."""
    try:
        return log.get_to_change(reference)
    except EntryNotFoundError:
        text = str(reference).strip().removeprefix(ID_PREFIX)
        erased = [entry for name, entry in kept.entries().items() if names_id(text, name)]
        if (
            len(erased) != 1
            or index_in(str(reference)) is not None
            or any(names_id(text, i) for i in log.ids())
        ):
            raise
        return erased[0]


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
