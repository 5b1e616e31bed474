"""Keeps events in order when some have a clock that lies in the future."""

from collections.abc import Iterable

import msgspec

from growmos.base import dates
from growmos.events import kinds
from growmos.events.envelope import Event

# One day. No machine's clock is so far off: a later clock came from an imported date, or had to follow one.
_SKEW = 86_400 * 10**6


def _subjects(data: kinds.Data) -> list[str]:
    """What an event changes. The order of two events matters only if they share a subject."""
    match data:
        case kinds.Control() | kinds.Extraction():
            return ["control", *data.keys("")]
        case kinds.Anchor(subject=subject) | kinds.Source(source=subject):
            return [subject]
    return list(filter(None, data.keys("")))


class Clocks(msgspec.Struct):
    """The highest clocks of a log."""

    present: int = 0
    # By subject, those that lie in the future.
    ahead: dict[str, int] = {}
    highest: int = 0

    def note(self, event: Event, now: int) -> None:
        """Take an event's clock into account."""
        self.highest = max(self.highest, event.clock)
        if event.clock <= now + _SKEW:
            self.present = max(self.present, event.clock)
        else:
            for key in _subjects(event.data):
                self.ahead[key] = max(event.clock, self.ahead.get(key, 0))

    def joined(self, other: "Clocks") -> "Clocks":
        """The highest clocks of two sets of events together."""
        ahead = self.ahead | {key: max(clock, self.ahead.get(key, 0)) for key, clock in other.ahead.items()}
        return Clocks(max(self.present, other.present), ahead, max(self.highest, other.highest))

    def before(self, drafts: Iterable[kinds.Data]) -> int:
        """The clock that these events must come after. A future clock counts only if they share its subject."""
        clock = self.present
        for data in drafts:
            for key in _subjects(data):
                clock = max(clock, self.ahead.get(key, 0))
        return clock


def moment(clock: int, at: str | None) -> int:
    """When an event was written: its clock, or its wall time if the clock had to follow one in the future."""
    wall = dates.span(at) if at else None
    if wall is None:
        return clock
    written = dates.to_clock(wall[0])
    if clock > written + _SKEW:
        return written + clock % 10**6
    return clock
