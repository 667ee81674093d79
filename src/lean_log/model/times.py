"""Times: stored as UTC, read in any common spelling."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from lean_log.model.errors import InputError

_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "ICT": 7, "AEST": 10, "AEDT": 11,
}  # fmt: skip
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "mo": 2592000, "y": 31536000}
_AGO = (
    r"(\d{1,5}) ?(mo(?:nths?)?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?"
    r"|d(?:ays?)?|w(?:eeks?)?|y(?:ears?)?)(?: ago)?"
)
_HOW = "write it like 2026-01-13, 2026-01-13T14:52Z, yesterday or 7d"


def format_time(moment: datetime) -> str:
    """The stored form, `2026-01-13T14:52:58.681Z`."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return format_time(datetime.now(UTC))


def stored_time(cell: str) -> datetime | None:
    """The instant in a cell that holds the stored form or a bare date; else None."""
    try:
        if len(cell) == 24 and cell[10] == "T" and cell[23] == "Z":
            return datetime.fromisoformat(cell)
        if len(cell) == 10 and cell[4] == cell[7] == "-":
            return datetime.fromisoformat(cell + "T00:00Z")
    except ValueError:
        pass
    return None


def normalise_time(cell: str) -> str:
    """A cell's time in the stored form. The log is UTC, and a bare date stays a date."""
    moment, has_clock = _parse_absolute(cell, UTC)
    return format_time(moment) if has_clock else moment.date().isoformat()


def parse_time(text: str | datetime, *, end_of_day: bool = False) -> datetime:
    """A time as a user types it. A bare date is a UTC day; a clock time with no zone is local."""
    if isinstance(text, datetime):
        return text.astimezone(UTC)
    words = text.strip().lower()
    if words == "now":
        return datetime.now(UTC)
    if ago := re.fullmatch(_AGO, words):
        unit = "mo" if ago[2].startswith("mo") else ago[2][0]
        try:
            return datetime.now(UTC) - timedelta(seconds=int(ago[1]) * _UNIT_SECONDS[unit])
        except OverflowError:
            raise InputError(f"'{text}' is too long ago", _HOW) from None
    if words in ("today", "yesterday"):
        day = datetime.now().date() - timedelta(days=words == "yesterday")
        return datetime.combine(day, time.max if end_of_day else time.min).astimezone(UTC)
    moment, has_clock = _parse_absolute(text.strip(), None)
    return datetime.combine(moment, time.max, UTC) if end_of_day and not has_clock else moment


def _parse_absolute(text: str, zone: tzinfo | None) -> tuple[datetime, bool]:
    """The instant in UTC, and whether the text gave a time of day."""
    try:
        if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
            seconds = int(text) / 1000 if text.isdigit() and len(text) == 13 else float(text)
            return datetime.fromtimestamp(seconds, UTC), True
        try:
            moment, has_clock = datetime.fromisoformat(text), len(text) > 10
        except ValueError:
            moment, has_clock = _parse_spelled(text)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=zone if has_clock else UTC)
        return moment.astimezone(UTC), has_clock
    except (ValueError, ArithmeticError, OSError):
        raise InputError(f"'{text[:60]}' is not a time", _HOW) from None


def _parse_spelled(text: str) -> tuple[datetime, bool]:
    if len(text) > 80 or not re.search(r"\d", text):
        raise ValueError(text)
    from dateutil import parser

    numeric = re.search(r"(?<![\d:/.-])(\d\d?)([/.-])(\d\d?)\2\d\d", text)
    day_first = numeric is not None and numeric[2] == "."
    if numeric and not day_first:
        first, second = int(numeric[1]), int(numeric[3])
        if first != second and max(first, second) <= 12:
            raise InputError(f"'{text}' could be day/month or month/day", "write it as YYYY-MM-DD")
    # dateutil reads "GMT+7" with the POSIX sign, the opposite of what people and JavaScript mean.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\([^)]*\)$", " ", text)
    # dateutil fills what is missing from a default: two defaults show what the text really gave.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
    )
    if one.date() != other.date():
        raise ValueError(text)
    return one, one.hour == other.hour


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise InputError(f"time zone '{name}' is unknown or ambiguous", "give an offset such as +05:30")
    return _ZONE_HOURS[name] * 3600


class Moment(NamedTuple):
    """An instant in the stored form, and the reader's date at it, for entries that have only a date."""

    instant: str
    day: str


def moment(text: str, *, end_of_day: bool = False) -> Moment:
    instant = format_time(parse_time(text, end_of_day=end_of_day))
    is_dated = re.match(r"\d{4}-\d\d-\d\d", text)
    return Moment(instant, (text if is_dated else instant)[:10])
