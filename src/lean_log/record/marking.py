"""From `state`, `replaces` and `pin` to the marks in an entry's tags."""

from collections.abc import Mapping
from typing import NamedTuple

from lean_log.model.errors import InputError
from lean_log.model.marks import Marks, marks_in, without_marks
from lean_log.model.schema import split_list
from lean_log.model.state import STATES, State, state_named
from lean_log.record.fields import cell_text

_SETTABLE: tuple[State, ...] = ("open", "solved", "dead-end", "dropped")
# `--json` prints these beside the cells, so an import meets them.
_DERIVED = ("solved-by", "replaced-by")
_TRUTH = {"true": True, "false": False}


class Marking(NamedTuple):
    """What a caller asked for. None leaves a mark as it is."""

    state: State | None = None
    pin: bool | None = None
    replaces: tuple[str, ...] | None = None

    def applied_to(self, marks: Marks) -> Marks:
        if self.state in ("open", "dead-end", "dropped"):
            marks = marks._replace(state=self.state)
        elif self.state == "solved":
            marks = marks._replace(state=None)
        if self.pin is not None:
            marks = marks._replace(is_pinned=self.pin)
        if self.replaces is not None:
            marks = marks._replace(replaces=self.replaces)
        return marks


def split_marking(
    fields: Mapping[str, object], *, is_import: bool = False
) -> tuple[dict[str, object], Marking]:
    """The fields that are columns, and the rest."""
    columns: dict[str, object] = {}
    marking = Marking()
    for key, value in fields.items():
        name = key.strip().lower()
        if name not in Marking._fields:
            if not (is_import and name in _DERIVED):
                columns[key] = value
        elif name == "replaces" and value is not None:
            marking = marking._replace(replaces=tuple(split_list(cell_text(name, value, is_list=True))))
        elif name == "state" and value not in (None, ""):
            marking = marking._replace(state=state_named(str(value), STATES if is_import else _SETTABLE))
        elif name == "pin" and value not in (None, ""):
            marking = marking._replace(pin=_is_true(value))
    return columns, marking


def _is_true(value: object) -> bool:
    if str(value).lower() not in _TRUTH:
        raise InputError("pin is not a boolean", "give true or false")
    return _TRUTH[str(value).lower()]


def with_typed_marks(marks: Marks, tags_cell: str) -> Marks:
    """`marks`, and those that someone typed as tags."""
    typed = marks_in(tags_cell)
    replaces = tuple(dict.fromkeys(marks.replaces + typed.replaces))
    return Marks(
        typed.state or marks.state, typed.is_pinned or marks.is_pinned, replaces, typed.branch or marks.branch
    )


def tags_with(tags_cell: str, marks: Marks) -> str:
    if marks == marks_in(tags_cell):
        return tags_cell
    return ",".join([*without_marks(split_list(tags_cell)), *marks.tags()])
