"""The periods of time in which a fact holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from growmos.base import dates
from growmos.base.text import one_line

if TYPE_CHECKING:
    from growmos.projections.snapshots import Snapshot


class Period(msgspec.Struct):
    """A start and an end, each a year, month or day if known, and the source that gave them."""

    start: str | None
    end: str | None
    source: str

    def lies_before(self, other: Period) -> bool:
        """Whether this ends by the time `other` starts. Sharing the year of that change is no overlap."""
        if not self.end or not other.start or self.start == other.start:
            return False
        precision = min(len(self.end), len(other.start))
        return self.end[:precision] <= other.start[:precision]

    def __str__(self) -> str:
        start = one_line(self.start or "", 20)
        end = one_line(self.end or "", 20)
        if start and end:
            return f"{start} to {end}"
        return f"since {start}" if start else f"until {end}"


def periods(stated: Iterable[Period]) -> list[Period]:
    """Return the periods, earliest first. They come in the order written, and each replaces any it overlaps."""
    kept: list[Period] = []
    for new in stated:
        if new.start or new.end:
            kept = [old for old in kept if old.lies_before(new) or new.lies_before(old)]
            kept.append(new)
    return sorted(kept, key=lambda each: each.start or "")


def periods_of(graph: Snapshot, edge: str) -> list[Period]:
    """Return the periods in which the edge holds. It has none if no claim gave a date."""

    def of_every_edge() -> dict[str, list[Period]]:
        query = """SELECT edge, valid_from, valid_to, ref FROM claims
            WHERE coalesce(valid_from, valid_to) IS NOT NULL ORDER BY clock, event, position"""
        stated = defaultdict(list)
        for key, *period in graph.rows(query):
            stated[key].append(Period(*period))
        return stated

    return periods(graph.remembered("periods", of_every_edge).get(edge, []))


def are_over(held: list[Period], day: str) -> bool:
    """Whether there are periods, and all have ended by `day`."""
    return bool(held) and all(dates.has_passed(each.end, day) for each in held)


def hold_on(held: list[Period], day: str) -> bool:
    """Whether a fact with these periods holds on `day`. One with none always does."""
    return not held or any((each.start or "") <= day and not dates.has_passed(each.end, day) for each in held)
