"""The rows of `context` for people."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from lean_log.model.hits import grade
from lean_log.render.context import Row, telling_state
from lean_log.render.human import plain_table, rich_cell, text

_DETAILS = ("problem", "cause", "solution", "action", "files")


def context_table(rows: Sequence[Row]) -> Table:
    styled = []
    for row in rows:
        why = ", ".join(filter(None, [telling_state(row), row.why, grade(row.confidence), row.log]))
        styled.append((text(row.id, "yellow"), text(row.date, "green"), text(why, "cyan"), _body(row)))
    return plain_table(("Id", "Date", "Why", "Entry"), styled)


def _body(row: Row) -> Text:
    lines = [text(row.name, "bold")]
    for field in _DETAILS:
        if cell := getattr(row, field):
            lines.append(Text.assemble((f"{field.capitalize()}: ", "dim"), rich_cell(cell)))
    return Text("\n").join(lines)
