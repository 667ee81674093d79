"""Adding and editing entries: with links resolved, secrets masked, and git's SHA and diff."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lean_log.model.entry import Entry, all_cells, entry_from
from lean_log.model.errors import EntryNotFoundError, GitError, InputError
from lean_log.model.schema import LINK_COLUMNS, MAX_CELL_BYTES, one_line, split_list
from lean_log.model.times import now
from lean_log.record.fields import check_new_id, clean_fields
from lean_log.record.secrets import redact
from lean_log.store.diffs import DiffFolder
from lean_log.store.snapshot import Snapshot, names_id, not_found
from lean_log.store.writer import append, rewrite

if TYPE_CHECKING:
    from lean_log.record.capture import Recorder, Work

Note = Callable[[str], None]


class AddOptions(NamedTuple):
    """`root` is the repository whose work is recorded, if there is one."""

    root: Path | None
    diff: bool
    diff_base: str | None
    redact: bool


class Draft(NamedTuple):
    """Checked cells. An import has its own id and time, and is stored as it is."""

    cells: dict[str, str]
    is_import: bool


def draft(fields: Mapping[str, object], *, may_import: bool) -> Draft:
    """Check a new entry before anything is locked or created."""
    cells = clean_fields(fields, verbatim=may_import)
    is_import = may_import and bool(cells.get("id") and cells.get("created-at"))
    if not is_import:
        cells = clean_fields(fields)
        for column in ("name", "problem"):
            if not cells.get(column):
                raise InputError(f"{column} is required", "give both: l-log add NAME --problem=TEXT")
    if cells.get("id"):
        check_new_id(cells["id"])
    return Draft(cells, is_import)


def add_entries(log: Snapshot, drafts: Sequence[Draft], options: AddOptions, note: Note) -> list[Entry]:
    """Append all of `drafts` or none. The first that is no import gets the diff."""
    import uuid

    _refuse_taken_ids(log, [cells["id"] for cells, _ in drafts if cells.get("id")])
    links = _Links(log, note)
    for cells, _ in drafts:
        cells["id"] = cells.get("id") or str(uuid.uuid4())
    links.pending = [cells["id"] for cells, _ in drafts]
    fresh = []
    for place, (cells, is_import) in enumerate(drafts):
        if not is_import:
            links.resolve(cells, links.pending[place - 1] if place else None)
            cells["created-at"] = cells.get("created-at") or now()
            fresh.append(cells)
    if options.redact:
        _mask([cells for cells, _ in drafts], note)

    recorder, work = _read_git(log, options, note) if fresh else (None, None)
    for cells in fresh:
        sha = recorder.tree.short_sha if recorder else ""
        cells["last-commit-short-sha"] = cells.get("last-commit-short-sha") or sha
    if work and not fresh[0].get("files"):
        fresh[0]["files"] = _files_cell(work.files)
    entries = [entry_from(cells) for cells, _ in drafts]
    diffs = DiffFolder(log.path)
    # The diff goes first: a crash between the two leaves an orphan, never an entry without its diff.
    if work and work.patch:
        diffs.write(fresh[0]["id"], work.patch)
    try:
        append(log, entries)
    except BaseException:
        if work and work.patch:
            diffs.remove(fresh[0]["id"])
        raise
    if recorder and work:
        recorder.remember(work, fresh[0]["id"])
    return entries


def update_entry(
    log: Snapshot, reference: str | int, fields: Mapping[str, object], note: Note, *, mask: bool
) -> Entry:
    old = log.get_to_change(reference)
    cells = clean_fields(fields, old.solution)
    if cells.pop("id", old.id) != old.id:
        raise InputError(
            "an id cannot change, since links and diffs name it", "remove the entry and add it again"
        )
    if not cells:
        raise InputError("nothing to update", "give a field, such as --solution=TEXT")
    for column in ("name", "problem"):
        if cells.get(column) == "":
            raise InputError(f"{column} cannot be emptied", "give it some text")
    _Links(log, note).resolve(cells, None)
    if mask:
        _mask([cells], note)
    cells["updated-at"] = cells.get("updated-at") or now()
    new = entry_from(all_cells(old) | cells)
    new.index = old.index
    rewrite(log, {old.id: new})
    return new


def _refuse_taken_ids(log: Snapshot, wanted: list[str]) -> None:
    # Without case, because two such ids would share a diff file on macOS and Windows.
    taken = {entry_id.lower() for entry_id in log.ids()} if wanted else set()
    for entry_id in wanted:
        if entry_id.lower() in taken:
            raise InputError(f"id '{entry_id}' is already in the log", "leave it out, or use: l-log update")
        taken.add(entry_id.lower())


class _Links:
    """Turns prefixes and `last` into ids, reading the whole log only if it must."""

    def __init__(self, log: Snapshot, note: Note) -> None:
        self.pending: list[str] = []
        self._log = log
        self._note = note
        self._ids: set[str] | None = None

    def resolve(self, cells: dict[str, str], previous_id: str | None) -> None:
        for column in LINK_COLUMNS:
            if cells.get(column):
                found = (self._id_for(column, target, previous_id) for target in split_list(cells[column]))
                cells[column] = ",".join(dict.fromkeys(filter(None, found)))

    def _id_for(self, column: str, target: str, previous_id: str | None) -> str | None:
        if target.lower() == "last":
            try:
                return previous_id or self._log.get("last").id
            except EntryNotFoundError:
                self._note(f"{column}: there is no last entry yet, so that link is left out")
                return None
        if self._ids is None:
            tail = self._log.tail()
            if tail and any(row.entry.id == target for row in tail.rows):
                return target
            self._ids = {*self._log.ids(), *self.pending}
        matches = [target] if target in self._ids else [name for name in self._ids if names_id(target, name)]
        if len(matches) > 1:
            raise not_found(target, len(self._ids), matches)
        if not matches:
            self._note(f"{column}: no entry has the id '{target}'; kept as given")
        return matches[0] if matches else target


def _mask(records: list[dict[str, str]], note: Note) -> None:
    masked: dict[str, None] = {}
    for cells in records:
        for column in [column for column in cells if column not in ("id", *LINK_COLUMNS)]:
            cells[column], count = redact(cells[column])
            if count:
                masked[column] = None
    if masked:
        note(f"redacted secrets in {', '.join(masked)} (--no-redact keeps them)")


def _read_git(log: Snapshot, options: AddOptions, note: Note) -> "tuple[Recorder | None, Work | None]":
    """Whatever goes wrong with git, the entry is still saved."""
    if options.root is None:
        if options.diff_base:
            raise InputError("a diff base needs a git repository", "run this inside one")
        if options.diff:
            note("no git repository, so no diff")
        return None, None
    from lean_log.record.capture import Recorder

    recorder = work = None
    try:
        recorder = Recorder(options.root, log.path, keep_secrets=not options.redact)
        if options.diff:
            tail = log.tail()
            work = recorder.work(tail.rows[-1].entry if tail and tail.rows else None, options.diff_base)
    except (GitError, OSError) as error:
        note(f"no diff: {error.cause if isinstance(error, GitError) else error}")
    if work and work.secret_files:
        note(f"left secret files out of the diff: {_some(work.secret_files)} (--no-redact keeps them)")
    if work and work.redactions:
        note(f"redacted {work.redactions} secret(s) in the diff (--no-redact keeps them)")
    if work and work.too_large:
        note(f"left out of the diff, which holds at most 1 MB: {_some(work.too_large)}")
    return recorder, work


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:10]) + (f" and {len(paths) - 10} more" if len(paths) > 10 else "")


def _files_cell(paths: list[str]) -> str:
    """Folders stand in for their files when there are too many for one cell."""
    while len(cell := os.fsencode(",".join(paths))) > MAX_CELL_BYTES // 2:
        shorter = list(dict.fromkeys(os.path.dirname(path.rstrip("/")) + "/" for path in paths))
        paths = shorter if shorter != paths else paths[: len(paths) // 2]
    return one_line(cell.decode(errors="replace"))
