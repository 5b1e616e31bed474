"""Dates as people give them, and as the log holds them."""

import calendar
import re
import time
from datetime import UTC, date, datetime, timedelta

from growmos.base import tracking
from growmos.base.errors import GrowmosError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PERIOD = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", re.ASCII)
_AGO = re.compile(r"(\d{1,4})[ .]?(minute|hour|day|week)s?[ .]ago")
_MONTHS = "january february march april may june july august september october november december"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_WORDED = re.compile(rf"(?:{_DAY}\.?[ -])?([a-z]{{3,9}})\.?(?: {_DAY})?,?[ -](\d{{4}})", re.ASCII)
_OPEN_ENDED = {"", "ongoing", "present", "now", "unknown"}


def now_clock() -> int:
    return time.time_ns() // 1000


def to_clock(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def from_clock(clock: int) -> datetime:
    return EPOCH + timedelta(microseconds=clock)


def stamp(clock: int) -> str:
    return from_clock(clock).strftime("%Y-%m-%dT%H:%M:%SZ")


@tracking.tracked
def today() -> str:
    return stamp(now_clock())[:10]


def _in_figures(text: str) -> str:
    """ISO spelling for "19 Aug 2025", "August 19, 2025" and "August 2025". Unlike 01/02/2024, each has one reading."""
    text = " ".join(text.split())
    worded = _WORDED.fullmatch(text.lower())
    # Without a day or a space, as in "may-2025", it is more likely a branch.
    if worded and not (worded[1] and worded[3]) and (worded[1] or " " in text):
        for number, month in enumerate(_MONTHS.split(), 1):
            if month.startswith(worded[2]):
                return "-".join(filter(None, [worded[4], str(number), worded[1] or worded[3]]))
    return text


def span(text: str) -> tuple[datetime, datetime] | None:
    """The first and last instant that a year, month, day or time stands for. UTC unless it says otherwise."""
    text = _in_figures(text)
    if ago := _AGO.fullmatch(text.lower()):
        moment = datetime.now(UTC) - timedelta(**{f"{ago[2]}s": int(ago[1])})
        return moment, moment
    if text.lower() in ("today", "yesterday"):
        text = stamp(now_clock() - (text.lower() == "yesterday") * 86_400_000_000)[:10]
    try:
        if parts := _PERIOD.fullmatch(text):
            year, month, day = (int(part) if part else None for part in parts.groups())
            assert year is not None
            first = datetime(year, 1 if month is None else month, 1 if day is None else day, tzinfo=UTC)
            last_day = day or calendar.monthrange(year, month or 12)[1]
            return first, datetime(year, month or 12, last_day, 23, 59, 59, 999_999, UTC)
        if not re.match(r"\d{4}-\d\d-\d\d", text):
            return None
        moment = datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment, moment.replace(microsecond=moment.microsecond or 999_999)


def period(text: str | None, what: str) -> str:
    """A year, month or day in ISO spelling, or "" for an open end."""
    text = (text or "").strip()
    if text.lower() in _OPEN_ENDED:
        return ""
    found = span(text)
    if found is None:
        raise GrowmosError(f"{what} {text!r} is not a date", "write it as 2025, 2025-08 or 2025-08-19")
    parts = _PERIOD.fullmatch(_in_figures(text))
    return found[0].date().isoformat()[: 10 if not parts or parts[3] else 7 if parts[2] else 4]


def has_passed(end: str | None, day: str) -> bool:
    """Whether the whole of a year, month or day lies before `day`."""
    return bool(end and end[:4].isdigit() and end < day[: len(end)])


def days_since(stamped: str | None, day: date) -> int:
    try:
        return max(0, (day - date.fromisoformat((stamped or "")[:10])).days)
    except ValueError:  # undated
        return 0
