"""Dates as people give them, and as the log holds them."""

import calendar
import re
import time
from datetime import UTC, date, datetime, timedelta

from growmos.base import tracking
from growmos.base.errors import GrowmosError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY_MICROSECONDS = 86_400_000_000
_PERIOD = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", re.ASCII)
_AGO = re.compile(r"(\d{1,4})[ .]?(minute|hour|day|week)s?[ .]ago")
_MONTHS = "january february march april may june july august september october november december"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_WORDED = re.compile(rf"(?:{_DAY}\.?[ -])?([a-z]{{3,9}})\.?(?: {_DAY})?,?[ -](\d{{4}})", re.ASCII)
_OPEN_ENDED = {"", "ongoing", "present", "now", "unknown"}


def now_clock() -> int:
    """Return the time as the log's clocks count it: in microseconds since 1970."""
    return time.time_ns() // 1000


def to_clock(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def from_clock(clock: int) -> datetime:
    return EPOCH + timedelta(microseconds=clock)


def stamp(clock: int) -> str:
    """Spell a clock as an ISO time in UTC, to the second."""
    return from_clock(clock).strftime("%Y-%m-%dT%H:%M:%SZ")


@tracking.tracked
def today() -> str:
    return stamp(now_clock())[:10]


def _in_figures(text: str) -> str:
    """Respell "19 Aug 2025", "August 19, 2025" and "August 2025" as ISO does. Unlike 01/02/2024, these are clear."""
    text = " ".join(text.split())
    worded = _WORDED.fullmatch(text.lower())
    if not worded:
        return text
    day_before, month_name, day_after, year = worded.groups()
    if day_before and day_after:
        return text
    if not day_before and " " not in text:  # "may-2025" is more likely a branch.
        return text
    for number, month in enumerate(_MONTHS.split(), 1):
        if month.startswith(month_name):
            return "-".join(filter(None, [year, str(number), day_before or day_after]))
    return text


def _period_span(year: str, month: str | None, day: str | None) -> tuple[datetime, datetime]:
    first = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
    last_month = int(month or 12)
    last_day = int(day or calendar.monthrange(first.year, last_month)[1])
    return first, datetime(first.year, last_month, last_day, 23, 59, 59, 999_999, UTC)


def _time_span(text: str) -> tuple[datetime, datetime]:
    """A time without a fraction stands for its whole second."""
    moment = datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment, moment.replace(microsecond=moment.microsecond or 999_999)


def span(text: str) -> tuple[datetime, datetime] | None:
    """Return the first and last instant of a year, month, day or time, in UTC by default. None if it is no date."""
    text = _in_figures(text)
    ago = _AGO.fullmatch(text.lower())
    if ago:
        count, unit = ago.groups()
        moment = datetime.now(UTC) - timedelta(**{f"{unit}s": int(count)})
        return moment, moment
    if text.lower() == "today":
        text = stamp(now_clock())[:10]
    elif text.lower() == "yesterday":
        text = stamp(now_clock() - _DAY_MICROSECONDS)[:10]
    try:
        parts = _PERIOD.fullmatch(text)
        if parts:
            return _period_span(*parts.groups())
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return _time_span(text)
    except (ValueError, OverflowError):
        pass
    return None


def period(text: str | None, what: str) -> str:
    """Return a year, month or day in ISO spelling, or "" for an open end. `what` names it in an error."""
    text = (text or "").strip()
    if text.lower() in _OPEN_ENDED:
        return ""
    found = span(text)
    if found is None:
        raise GrowmosError(f"{what} {text!r} is not a date", "write it as 2025, 2025-08 or 2025-08-19")
    parts = _PERIOD.fullmatch(_in_figures(text))
    first_day = found[0].date().isoformat()
    if not parts or parts[3]:
        return first_day
    if parts[2]:
        return first_day[:7]
    return first_day[:4]


def has_passed(end: str | None, day: str) -> bool:
    """Whether the whole of a year, month or day lies before `day`."""
    return bool(end and end[:4].isdigit() and end < day[: len(end)])


def days_since(stamped: str | None, day: date) -> int:
    """Return the days from an ISO date to `day`: 0 if it is missing or later."""
    try:
        return max(0, (day - date.fromisoformat((stamped or "")[:10])).days)
    except ValueError:  # undated
        return 0
