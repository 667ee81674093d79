"""An entry as the page gets it, at three sizes: a headline, a card, and whole."""

import re
from typing import Any

from lean_log.index.entries import Index
from lean_log.model.entry import Entry, time_key
from lean_log.model.schema import with_breaks
from lean_log.recall.browse import solved_by
from lean_log.render.page.highlight import highlighted, lexer_named
from lean_log.render.text import plain, segments

Json = dict[str, Any]
_PROSE = ("problem", "cause", "solution", "action")
_CARD_CHARACTERS = 420
# On a card, a line break takes the room of this many characters.
_LINE_CHARACTERS = 40
_HIGHLIGHTED_CHARACTERS = 20_000
_LAST_WORD = re.compile(r"(?<=\S) \S{0,20}$")


def _name(entry: Entry) -> str:
    return with_breaks(plain(entry.name))


def _own_headline(entry: Entry) -> Json:
    return {
        "id": entry.id,
        "index": entry.index,
        "name": _name(entry),
        "time": time_key(entry),
        "tags": entry.tags,
        "agent": entry.created_by_agent,
    }


def headline(index: Index, entry: Entry) -> Json:
    return _own_headline(entry) | {"isOpen": not entry.solution and solved_by(index, entry.id) is None}


def unlinked_card(entry: Entry, *, has_diff: bool) -> Json:
    """What the entry's own row says, which needs no index."""
    return _own_headline(entry) | {
        "text": {column: rich_text(entry[column], _CARD_CHARACTERS) for column in _PROSE if entry[column]},
        "files": entry.files,
        "tech": entry.tech_stack,
        "model": entry.model,
        "commit": entry.last_commit_short_sha,
        "hasDiff": has_diff,
    }


def card(index: Index, entry: Entry, *, has_diff: bool) -> Json:
    solver = None if entry.solution else solved_by(index, entry.id)
    sql = "SELECT count(*) FROM links WHERE {} = ?"
    return unlinked_card(entry, has_diff=has_diff) | {
        "isOpen": not entry.solution and solver is None,
        "solvedBy": None if solver is None else {"id": (e := index.entry(solver)).id, "name": _name(e)},
        "causes": index.column(sql.format("effect"), entry.id)[0],
        "effects": index.column(sql.format("cause"), entry.id)[0],
    }


def whole(index: Index, entry: Entry, *, has_diff: bool) -> Json:
    """`fullText` has the fields that the card cuts short."""
    shown = card(index, entry, has_diff=has_diff)
    cut = [column for column, parts in shown["text"].items() if parts[-1:] == [("cut",)]]
    return shown | {
        "fullText": {column: rich_text(entry[column]) for column in cut},
        "created": entry["created-at"],
        "updated": entry["updated-at"],
        "updatedTime": entry["updated-at"] if entry.updated_at else "",
        "extra": [(column, rich_text(cell)) for column, cell in entry.extra.items()],
    }


def rich_text(cell: str, room: int | None = None) -> list[tuple[object, ...]]:
    """Parts: `("prose", text)`, `("inline" or "block", language, lines)`, and `("cut",)` past `room`."""
    parts: list[tuple[object, ...]] = []
    to_highlight = _HIGHLIGHTED_CHARACTERS
    for kind, text, language in segments(cell):
        kept = text
        if room is not None:
            kept, room = _fitted(text, room)
        lexer = lexer_named(language) if kind != "prose" else None
        if kind == "inline" and language and not lexer:
            parts.append(("prose", language))  # A word that happened to touch the backtick.
            language = ""
        if kept and kind == "prose":
            parts.append((kind, kept))
        elif kept:
            to_highlight -= len(kept)
            parts.append((kind, language, highlighted(kept.split("\n"), lexer if to_highlight > 0 else None)))
        if kept != text:
            return [*parts, ("cut",)]
    return parts


def _fitted(text: str, room: int) -> tuple[str, int]:
    """The start of `text` that fits, and the room left."""
    kept = []
    for line in text.split("\n"):
        if room <= 0:
            break
        kept.append(line if len(line) <= room else _LAST_WORD.sub("", line[: room + 1])[:room])
        room -= max(len(line), _LINE_CHARACTERS if "\n" in text else 0)
    return "\n".join(kept), room
