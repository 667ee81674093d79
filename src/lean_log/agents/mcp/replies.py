"""The CLI's lean output as one reply within a budget. What the CLI says on stderr becomes `#` lines."""

from collections.abc import Callable, Sequence
from pathlib import Path

from lean_log.agents.author import Author, author_of_client
from lean_log.front import open_front
from lean_log.model.entry import Entry
from lean_log.model.origins import Origin
from lean_log.model.schema import COLUMNS
from lean_log.model.tokens import estimate_tokens
from lean_log.render.budget import MOST_CHARACTERS_A_TOKEN, cut_at, is_within, most_that_fit
from lean_log.render.machine import NO_ENTRIES, table_csv
from lean_log.render.why import warning
from lean_log.store.places import repository_root

CUT = "# cut at …; raise budget\n"
_LONGEST_NOTE = 300
_WHOLE_COLUMNS = ("id", "created-at", "updated-at")


class Request:
    """One call's view of the log, found anew so that a log created or moved since is seen."""

    def __init__(self, named_log: str | None, cwd: Path, client: str = "", model: str = "") -> None:
        self._client, self._model = client, model
        self.notes: list[str] = []
        self.log = open_front(named_log, cwd=cwd, on_note=self._hear)
        # A client may start the server anywhere; the work to record is then that of the log's project.
        if repository_root(cwd) in (None, Path.home()) and (root := repository_root(self.log.path.parent)):
            self.log = open_front(self.log.path, cwd=root, on_note=self._hear)

    def author(self) -> Author:
        return author_of_client(self.log.path, self._client, self._model)

    def _hear(self, note: str) -> None:
        if (line := " ".join(note.split())[:_LONGEST_NOTE]) not in self.notes:
            self.notes.append(line)

    def note_lines(self) -> str:
        return "".join(f"# {note}\n" for note in self.notes)

    def room(self, budget: int) -> int:
        """What the notes heard so far leave of `budget`."""
        return max(1, budget - estimate_tokens(self.note_lines()))

    def nothing_found(self) -> str:
        if not self.log.path.exists():
            self._hear(f"{self.log.path} does not exist yet; add_log creates it")
        return NO_ENTRIES


def _table(entries: Sequence[Entry], columns: Sequence[str], length: int | None = None) -> str:
    """With a `state` column unless all are solved. `length` cuts every long cell, but never that one."""
    header = list(columns or COLUMNS)
    rows = [
        [
            entry[name] if length is None or name in _WHOLE_COLUMNS else cut_at(entry[name], length)
            for name in header
        ]
        for entry in entries
    ]
    if any(entry.state != "solved" for entry in entries):
        header.append("state")
        rows = [
            [*row, warning(Origin(entry)) or entry.state] for row, entry in zip(rows, entries, strict=True)
        ]
    return table_csv(header, rows) if rows else ""


def every_row(entries: Sequence[Entry], budget: int, footer: str, columns: Sequence[str] = ()) -> str:
    """All of `entries`. If they are too long for that, their longest cells are cut and `footer` follows."""

    def text(length: int) -> str:
        return _table(entries, columns, length) + footer

    if is_within(whole := _table(entries, columns), budget):
        return whole
    longest = min(budget * MOST_CHARACTERS_A_TOKEN, max(len(cell) for e in entries for cell in e.cells))
    length = most_that_fit(longest, lambda length: is_within(text(length), budget))
    return text(length) if length else footer


def first_rows(
    entries: Sequence[Entry],
    budget: int,
    left_out: Callable[[int], str],
    *,
    columns: Sequence[str] = (),
    reverse: bool = False,
) -> str:
    """As many whole rows as fit, or the start of the first. `left_out(shown)` is the footer."""

    def text(count: int) -> str:
        shown = list(entries[:count])
        return _table(shown[::-1] if reverse else shown, columns) + left_out(count)

    # Doubling first keeps the cost near that of the reply, however many entries there are.
    most = 1
    while most < len(entries) and is_within(text(most), budget):
        most *= 2
    most = min(most, len(entries))
    if is_within(text(most), budget):
        return text(most)
    if count := most_that_fit(most - 1, lambda count: is_within(text(count), budget)):
        return text(count)
    footer = left_out(1)
    room = max(1, budget - estimate_tokens(footer))
    for chosen, ending in ((columns, ""), (("id", "name"), "# other columns left out\n")):
        start = every_row(entries[:1], max(1, room - estimate_tokens(ending)), CUT, chosen)
        if start != CUT:
            return start + ending + footer
    return left_out(0)


def first_lines(text: str, budget: int, what: str) -> str:
    lines = text.split("\n")

    def start(count: int) -> str:
        footer = f"# {len(lines) - count - (not lines[-1])} more lines of {what} left out; raise budget\n"
        return "".join(f"{line}\n" for line in lines[:count]) + footer

    if is_within(text, budget):
        return text
    return start(most_that_fit(min(len(lines) - 1, budget), lambda count: is_within(start(count), budget)))
