"""Changing an entry."""

from collections.abc import Callable, Mapping

from lean_log.model.entry import Entry, all_cells, entry_from
from lean_log.model.errors import InputError
from lean_log.model.references import id_start
from lean_log.model.state import is_solution, state_words
from lean_log.model.times import now
from lean_log.record.entries import Cells, require_solved, resolve_links
from lean_log.record.fields import clean_fields, mask_secrets
from lean_log.record.links import Links
from lean_log.record.marking import Marking, split_marking, tags_with, with_typed_marks
from lean_log.store.leaks import Leaks
from lean_log.store.snapshot import Snapshot
from lean_log.store.standings import standing_with
from lean_log.store.writer import rewrite


def update_entry(
    log: Snapshot,
    reference: str | int,
    fields: Mapping[str, object],
    note: Callable[[str], None],
    *,
    mask: bool,
) -> Entry:
    old = log.get_to_change(reference)
    columns, marking = split_marking(fields)
    cells = clean_fields(columns, old.solution)
    _check(old, cells, marking)
    if marking.state is None and _is_done(log, old, cells):
        marks = old.marks._replace(state=None)
    else:
        marks = old.marks
    marks = marking.applied_to(with_typed_marks(marks, cells.get("tags", "")))
    if mask:
        mask_secrets([cells], Leaks(log.path), note)
    cells |= {"id": old.id, "tags": tags_with(cells.get("tags", old["tags"]), marks)}
    resolve_links(cells, Links(log, note), None, known=old.marks.replaces)
    cells["updated-at"] = cells.get("updated-at") or now()
    new = entry_from(all_cells(old) | cells)
    new.index = old.index
    if marking.state == "solved" and not is_solution(new.solution):
        require_solved(log, new.id, [new])
    successors = _successors(log, new) if marking.state else ()
    rewrite(log, {old.id: new})
    if successors:
        names = ", ".join(map(id_start, successors))
        note(f"the entry stays replaced by {names}; to undo that, change the --replaces that names it")
    if (
        marks.state
        and marks.state == old.marks.state
        and marking.state is None
        and _gives_solution(old, cells)
    ):
        note(f"the entry is still marked {state_words(marks.state)}; --state solved clears that")
    return new


def _check(old: Entry, cells: Cells, marking: Marking) -> None:
    if cells.pop("id", old.id) != old.id:
        raise InputError(
            "an id cannot change, since links and diffs name it", "remove the entry and add it again"
        )
    if not cells and marking == Marking():
        raise InputError("nothing to update", "give a field, such as --solution=TEXT")
    for column in ("name", "problem"):
        if cells.get(column) == "":
            raise InputError(f"{column} cannot be emptied", "give it some text")


def _successors(log: Snapshot, entry: Entry) -> tuple[str, ...]:
    if not log.count(f":{entry.id}".encode(), log.size):
        return ()
    return standing_with(log, entry.id, [entry]).successors


def _gives_solution(old: Entry, cells: Cells) -> bool:
    """A remark only lengthens the solution that was there."""
    solution = cells.get("solution", "")
    is_remark = bool(old.solution) and solution.startswith(f"{old.solution}\\n")
    return is_solution(solution) and not is_remark


def _is_done(log: Snapshot, old: Entry, cells: Cells) -> bool:
    """Whether an `is:open` mark is spent. Kept, the time of this edit would reopen the entry."""
    if old.marks.state != "open":
        return False
    return _gives_solution(old, cells) or standing_with(log, old.id, []).state == "solved"
