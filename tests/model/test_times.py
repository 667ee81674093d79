from datetime import UTC, datetime, timedelta

import pytest

from lean_log import InputError
from lean_log.model.times import format_time, parse_time


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-13T14:52:00Z",
        "2026-01-13 20:22+05:30",
        "13 Jan 2026 14:52 UTC",
        "January 13, 2026 9:52 AM EST",
        "Tue Jan 13 2026 21:52:00 GMT+0700 (Indochina Time)",
        "Tue, 13 Jan 2026 14:52:00 +0000",
        "1/13/2026 14:52Z",
        "13.01.2026 14:52 UTC",
        "1768315920",
        "1768315920000",
    ],
)
def test_spellings_of_one_instant(text):
    assert format_time(parse_time(text)) == "2026-01-13T14:52:00.000Z"


@pytest.mark.parametrize(("text", "hours"), [("2h", 2), ("7d", 168), ("1 week ago", 168), ("90m", 1.5)])
def test_durations_count_back_from_now(text, hours):
    assert abs(datetime.now(UTC) - parse_time(text) - timedelta(hours=hours)) < timedelta(minutes=1)


@pytest.mark.parametrize(
    "text", ["3", "March", "14:52", "01/02/2026", "2026-13-45", "13 Jan 2026 9:00 IST", "soon"]
)
def test_what_would_take_a_guess_is_refused(text):
    with pytest.raises(InputError):
        parse_time(text)
