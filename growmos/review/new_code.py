"""Matches the lines that a change adds against the lessons."""

from collections.abc import Sequence
from typing import NamedTuple

from growmos.base import diffs
from growmos.base.store import Store
from growmos.index.database import mending
from growmos.lessons import matching
from growmos.lessons.matching import Match
from growmos.lessons.passages import Lesson, lessons_in_force
from growmos.lessons.scoped import open_lessons
from growmos.review.change import Change
from growmos.review.checks import Weakened, weakened_checks
from growmos.triggers.new_lines import Line, new_lines


class NewCode(NamedTuple):
    """What a change adds, and the lessons that bear on it."""

    hunks: list[diffs.Hunk]
    lines: list[Line]
    matches: list[Match]
    weakened: list[Weakened]
    # What only the base's form of a weakened check finds.
    matches_at_base: list[Match]
    # A warning for each pattern that was given up.
    given_up: list[str]


def _not_found_today(at_base: list[Match], today: list[Match]) -> list[Match]:
    known = {(match.lesson.id, match.by, line) for match in today for line in match.lines}
    known |= {(key, "when", line) for key, _, line in known}
    found = []
    for match in at_base:
        lines = [line for line in match.lines if (match.lesson.id, match.by, line) not in known]
        if lines:
            found.append(match._replace(lines=lines))
    return found


@mending
def match_new_code(store: Store, change: Change, rules_at_base: Sequence[Lesson] = ()) -> NewCode:
    """Match by today's triggers, by the base's where the change weakens them, and then by words and meaning.

    `rules_at_base` are those of the handbooks that the change alters. Personal lessons play no part in a review.
    """
    given_up: list[str] = []
    searching = store.warning_into(given_up)
    lines = new_lines(change.hunks)
    with open_lessons(store.quiet(), personal=False) as shard:
        lessons = lessons_in_force(shard)
        matches = matching.for_review(searching, shard, lessons, lines)
    weakened = weakened_checks(change, lessons)
    at_base = matching.by_trigger(searching, [*(each.lesson for each in weakened), *rules_at_base], lines)
    return NewCode(change.hunks, lines, matches, weakened, _not_found_today(at_base, matches), given_up)
