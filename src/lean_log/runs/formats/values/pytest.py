"""Values from a failed `assert a == b`, which pytest shortens and then explains."""

import re
from collections.abc import Iterator
from textwrap import dedent

from lean_log.runs.formats.values.differences import Difference, differences, differences_at, top_level_split
from lean_log.runs.formats.values.model import Values, parts, whole
from lean_log.runs.formats.values.printed_diff import KEYED, read_diff
from lean_log.runs.patterns import regex

_ADVICE = regex(r" \+ |\s*(?:Omitting \d+ identical|Use -v|\.\.\.Full output trunc|Skipping \d+ identical)")
_EXTRA = regex(r"(Left|Right) contains (one|\d{1,9}) more items?(?:, first extra item)?: (.+)")
_CUT = "Full output truncated"


def from_pytest(message: str) -> Values | None:
    lines = message.split("\n")
    at = next((at for at, line in enumerate(lines) if line.startswith("assert ")), None)
    if at is None or " == " not in lines[at] or lines[at].startswith("assert not "):
        return None
    rest, sides = "\n".join(lines[:at]), top_level_split(lines[at].removeprefix("assert "), " == ")
    if "..." not in lines[at]:
        return whole(rest, sides[1], sides[0]) if len(sides) == 2 else None
    told = dedent("\n".join(line for line in lines[at + 1 :] if not _ADVICE.match(line)))
    explanation, _, full = told.partition("Full diff:")
    if (
        full
        and _CUT not in message
        and (values := read_diff(rest, dedent(full.partition("\n")[2]).split("\n")))
    ):
        return values
    found = list(_explained(explanation.split("\n")))
    if not found and (values := read_diff(rest, explanation.strip("\n").split("\n"), is_partial=True)):
        found = values.differences
    if _CUT in message and not full:
        rest += "\npytest cut this comparison short, which -vv prevents"
    return parts(rest, found) if found else None


def _explained(lines: list[str]) -> Iterator[Difference]:
    """What pytest says of two dicts, sequences, sets or data classes."""
    heading = ""
    for line in filter(None, map(str.strip, lines)):
        sides = top_level_split(line, " != ")
        sides = sides if len(sides) == 2 else line.split(" != ")
        if (index := re.match(r"At index (\d+) diff: ", line)) and len(sides) == 2:
            yield from differences_at(f"[{index[1]}]", sides[1], sides[0][index.end() :])
        elif extra := _EXTRA.fullmatch(line):
            value = extra[3] if extra[2] == "one" else f"{extra[3]} and {int(extra[2]) - 1} more"
            yield Difference("[…]", *((None, value) if extra[1] == "Left" else (value, None)))
        elif line.endswith(":"):
            heading = line
        elif len(sides) == 2 and heading == "Differing items:":
            yield from differences(sides[1], sides[0])
        elif len(sides) == 2 and heading.startswith("Drill down") and (field := KEYED.fullmatch(sides[0])):
            yield from differences_at(field[1], sides[1], field[2])
        elif heading.startswith(("Left contains", "Right contains", "Extra items")):
            is_unexpected = "left" in heading.lower()
            if heading.startswith("Extra") or line[0] + line[-1] != "{}":
                yield Difference("", *((None, line) if is_unexpected else (line, None)))
            else:
                yield from differences_at("", *(("{}", line) if is_unexpected else (line, "{}")))
