"""Putting rows into the index, and taking them out."""

import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from operator import itemgetter

from lean_log.index.database import IN_LIST, Database
from lean_log.index.relay import Relay
from lean_log.index.vocabulary import learn_words
from lean_log.index.words import ExtraForms
from lean_log.model.entry import Entry, cause_links, facts_of
from lean_log.model.filters import clean_path, exact_text, fold
from lean_log.model.marks import NO_MARKS, marks_in
from lean_log.model.schema import POSITION, split_list, with_breaks
from lean_log.store.reader import Row

# Between the numbers of neighbours, so that a merge can put rows there.
NUMBER_GAP = 16
_BATCH = 2000
_ENTRIES = (
    "entries(n, id, digest, name, time, tags, agent, sha, folded, has_solution, mark, written, is_pinned)"
)

# An entry's number, its position and its row.
Placed = tuple[int, int, Row]


def _cells(columns: str) -> Callable[[Sequence[str]], tuple[str, ...]]:
    """Several times quicker than an entry's attributes, which counts at every row of a large log."""
    return itemgetter(*(POSITION[column] for column in columns.split()))


_NAMED = _cells("id name tags problem files causeIds effectIds created-by-agent last-commit-short-sha")
_REST = _cells("solution cause action files tech-stack model created-by-agent")


def digest_of(row: Row) -> int:
    cells = (*row.entry.cells, *row.entry.extra.values())
    content = zlib.crc32("\n".join(cells).encode(errors="replace"), row.is_whole)
    return zlib.crc32(cells[0].encode(errors="replace")) << 31 ^ content


class _Batch:
    """The values for each table, in one flat list."""

    def __init__(self, forms: ExtraForms) -> None:
        self._forms = forms
        self._entries: list[object] = []
        self._places: list[object] = []
        self._texts: list[object] = []
        self._links: list[object] = []
        self._replacements: list[object] = []
        self._touches: list[object] = []

    def add(self, number: int, position: int, row: Row) -> None:
        entry = row.entry
        entry_id, name, tags, problem, files, causes, effects, agent, sha = _NAMED(entry.cells)
        text = self._add_text(
            number, [name, tags, problem, " ".join((*_REST(entry.cells), *entry.extra.values()))]
        )
        is_plain = text.isascii() or fold(text).encode() == text.encode().lower()
        folded = None if is_plain and row.is_whole else exact_text(entry)
        marks = marks_in(tags)
        time, has_solution, mark, written = facts_of(entry)
        self._entries += (number, entry_id, digest_of(row), name, time, _tag_list(tags), fold(agent))
        self._entries += (sha.lower(), folded, +has_solution, mark, written, +marks.is_pinned)
        self._places += (number, position, row.start, row.end, row.layout.start)
        if causes or effects or marks is not NO_MARKS:
            self._add_links(number, entry)
        for path in split_list(files):
            self._touches += (number, clean_path(path))

    def _add_text(self, number: int, fields: list[str]) -> str:
        text = " ".join(fields)
        if "\\n" in text:
            fields = list(map(with_breaks, fields))
            text = " ".join(fields)
        self._texts += (number, *fields, self._forms.of(text))
        return text

    def _add_links(self, number: int, entry: Entry) -> None:
        for cause, effect in cause_links(entry):
            self._links += (cause, effect, number)
        for old in entry.marks.replaces:
            self._replacements += (old, entry.id)

    def write(self, db: Database, new_words: str) -> None:
        db.insert(f"INSERT INTO {_ENTRIES}", 13, self._entries)
        db.insert("INSERT INTO places", 5, self._places)
        db.insert("INSERT INTO text(rowid, name, tags, problem, rest, forms)", 6, self._texts)
        db.insert("INSERT OR IGNORE INTO links", 3, self._links)
        db.insert("INSERT OR IGNORE INTO replacements", 2, self._replacements)
        db.insert("INSERT OR IGNORE INTO touches", 2, self._touches)
        learn_words(db, new_words)


def _tag_list(cell: str) -> str:
    tags = fold(cell)
    if " " in tags or not tags.isprintable():
        tags = ",".join(split_list(tags))
    return f",{tags},"


def insert_rows(db: Database, rows: Iterable[Placed], reached: Callable[[int], None]) -> None:
    """`reached` hears how far into the log the work has come."""
    forms = ExtraForms()
    remaining = iter(rows)
    with Relay() as relay:
        while placed := list(islice(remaining, _BATCH)):
            batch = _Batch(forms)
            for number, position, row in placed:
                batch.add(number, position, row)
            write = partial(batch.write, db, forms.take_unseen())
            if len(placed) == _BATCH:
                relay.start(write)
            else:
                relay.wait()
                write()
            reached(placed[-1][2].end)


def delete_rows(db: Database, numbers: Collection[int]) -> set[str]:
    """Returns the ids of these entries, and of those that they linked to."""
    ids = db.column(f"SELECT id FROM entries WHERE n {IN_LIST}", numbers)
    own_links = f"links WHERE (cause {IN_LIST} OR effect {IN_LIST}) AND +n {IN_LIST}"
    linked = db.rows(f"SELECT cause, effect FROM {own_links}", ids, ids, numbers)
    linked += db.rows(f"SELECT old, new FROM replacements WHERE new {IN_LIST}", ids)
    db.run(f"DELETE FROM {own_links}", ids, ids, numbers)
    db.run(f"DELETE FROM replacements WHERE new {IN_LIST}", ids)
    db.run(f"DELETE FROM text WHERE rowid {IN_LIST}", numbers)
    for table in ("entries", "places", "touches"):
        db.run(f"DELETE FROM {table} WHERE n {IN_LIST}", numbers)
    return {*ids, *chain.from_iterable(linked)}
