"""Turning id prefixes and `last` into ids, reading the whole log only if it must."""

from collections.abc import Callable, Iterable, Sequence

from lean_log.model.errors import EntryNotFoundError
from lean_log.model.references import names_id, not_found
from lean_log.store.snapshot import Snapshot


class Links:
    """`pending` are the ids of entries that are being added together."""

    def __init__(self, log: Snapshot, note: Callable[[str], None], pending: Sequence[str] = ()) -> None:
        self._log = log
        self._note = note
        self._pending = pending
        self._ids: set[str] | None = None

    def ids_for(self, field: str, targets: Iterable[str], previous_id: str | None) -> tuple[str, ...]:
        found = (self._id_for(field, target, previous_id) for target in targets)
        return tuple(dict.fromkeys(filter(None, found)))

    def _id_for(self, field: str, target: str, previous_id: str | None) -> str | None:
        if target.lower() == "last":
            try:
                return previous_id or self._log.get("last").id
            except EntryNotFoundError:
                self._note(f"{field}: there is no last entry yet, so that link is left out")
                return None
        if self._ids is None:
            tail = self._log.tail()
            if tail and any(row.entry.id == target for row in tail.rows):
                return target
            self._ids = {*self._log.ids(), *self._pending}
        matches = [target] if target in self._ids else [name for name in self._ids if names_id(target, name)]
        if len(matches) > 1:
            raise not_found(target, len(self._ids), matches)
        if not matches and field == "replaces":
            # Kept, it would leave the reversed decision standing while seeming to have worked.
            raise EntryNotFoundError(
                f"replaces: no entry has the id '{target[:60]}'",
                "give 8 or more characters of an id, or last",
            )
        if not matches:
            self._note(f"{field}: no entry has the id '{target}'; kept as given")
        return matches[0] if matches else target
