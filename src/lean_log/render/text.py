"""A cell's text for people: its line breaks, its code, and nothing a terminal would obey."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lean_log.model.entry import Entry
from lean_log.model.schema import with_breaks

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
_CODE = (
    r"```(?P<fence_language>[\w+#-]*)(?P<fence>.*?)```"
    r"|(?P<language>(?<![\w+#])[\w+#]{0,12})`(?P<inline>[^`]+)`"
)
# Inside a block of code, where each `\n` has become a break. Only `string` cannot hold a real one.
_LITERALS = r"""(?xs)
    "{3}.*?"{3} | '{3}.*?'{3} | `[^`]*` | /\*.*?\*/ | (?<!\S)(?:\#|//|--\ )[^\n]*
  | (?P<string>
        (?<![\w&<])(?i:[rbfu]{0,2})(?P<quote>["'])(?:\\.|(?!(?P=quote))[^\\]){0,300}+(?P=quote)(?!\w)
      | (?<=\()/[^ /*]{1,80}/ )
"""


class Segment(NamedTuple):
    kind: Literal["prose", "inline", "block"]
    text: str
    language: str = ""


def visible(text: str) -> str:
    """`text` with each control character replaced by a picture of it."""
    return re.sub(_CONTROL, lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def plain(text: str) -> str:
    """Like `visible`, without the colour codes that pasted terminal output carries."""
    return visible(re.sub(_COLOUR_CODE, "", text))


def segments(cell: str) -> Iterator[Segment]:
    """A cell as prose, ``lang`inline code` `` and fenced blocks, with its line breaks."""
    marked = with_breaks(plain(cell))
    offset = 0
    for code in re.finditer(_CODE, marked, re.DOTALL):
        yield Segment("prose", marked[offset : code.start()])
        if code["inline"] is not None:
            yield Segment("inline", code["inline"].replace("\n", "\\n"), code["language"])
        elif code["fence"][:1] in ("\n", " "):
            yield _block(code["fence"].removeprefix(" "), code["fence_language"])
        else:
            yield _block(code["fence_language"] + code["fence"], "")
        offset = code.end()
    yield Segment("prose", marked[offset:])


def _block(code: str, language: str) -> Segment:
    r"""A `\n` inside a quoted string or a regular expression was written as those two characters."""

    def as_written(literal: re.Match[str]) -> str:
        return literal[0].replace("\n", "\\n") if literal["string"] else literal[0]

    return Segment("block", re.sub(_LITERALS, as_written, code.strip("\n")), language)


def local_time(entry: Entry, column: str = "created-at") -> str:
    """A time in the reader's zone. A bare date, or text that is no time, stays as it is."""
    moment = entry.created_at if column == "created-at" else entry.updated_at
    if moment is None or len(entry[column]) == 10 or not 1970 < moment.year < 9999:
        return entry[column]
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
