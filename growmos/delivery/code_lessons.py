"""The lessons for the code that an agent writes, and the words in which it gets them."""

from collections.abc import Sequence
from typing import NamedTuple

from growmos.base.budget import Budget
from growmos.base.secrets import masked_line
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.delivery.told import Told
from growmos.index.database import mending
from growmos.lessons import matching
from growmos.lessons.matching import Match
from growmos.lessons.passages import lessons_in_force
from growmos.lessons.scoped import open_lessons
from growmos.triggers.new_lines import Line
from growmos.triggers.waivers import suggested_form

_BUDGET = 1000
_LINES_QUOTED = 3
_APPLYING = "These lessons bear on the code that you are writing. Check that it follows them:"
_FORBIDDEN = "A lesson of this repository forbids this code:"


class Matches(NamedTuple):
    """The lessons that new lines match."""

    forbidden: list[Match]
    # Those that the agent has not been shown yet.
    applying: list[Match]
    # About patterns that were given up.
    warnings: list[str]


@mending
def find(store: Store, told: Told, lines: Sequence[Line], for_likeness: Sequence[Line]) -> Matches:
    """Match new lines against the lessons in force: all by trigger, and `for_likeness` by words and meaning."""
    warnings: list[str] = []
    with open_lessons(store) as shard:
        lessons = lessons_in_force(shard)
        found = matching.by_trigger(store.warning_into(warnings), lessons, lines)
        if any(lesson.id not in told.shown for lesson in matching.lacking_triggers(lessons)):
            found += matching.by_likeness(store, shard, lessons, for_likeness, matching.FOR_AN_EDIT)
    store.warn(*warnings)
    forbidden = [match for match in found if match.by == "forbid"]
    applying = [match for match in found if match.by in ("when", "likeness") and match.lesson.id not in told.shown]
    return Matches(forbidden, applying, warnings)


def _entry(store: Store, match: Match, most_lines: int) -> str:
    quoted = [
        f"  {one_line(line.path, 200)}:{line.number}: {one_line(masked_line(line.text.strip()), 160)}"
        for line in match.lines[:most_lines]
    ]
    if most_lines > 1 and len(match.lines) > most_lines:
        quoted.append(f"  and {counted(len(match.lines) - most_lines, 'more line')}")
    return "\n".join([f"- {match.lesson.line(store)}", *quoted])


def forbidden_text(store: Store, told: Told, matches: Sequence[Match]) -> str:
    """The reason for a denial. It is given every time, whatever the agent has seen."""
    if not matches:
        return ""
    entries = Budget(_BUDGET).pack(matches, lambda match: _entry(store, match, _LINES_QUOTED))
    entries = entries or [(matches[0], _entry(store, matches[0], 1))]
    told.shown.update(match.lesson.id for match, _ in entries)
    advice = (
        "Write it another way. If this line must be an exception, end it with the comment "
        f"`{suggested_form(entries[0][0].lesson.id)}`."
    )
    return "\n".join([_FORBIDDEN, *(entry for _, entry in entries), advice])


def applying_text(store: Store, told: Told, matches: Sequence[Match]) -> str:
    """The lessons that the agent has not seen, each with a line that it bears on."""
    unseen = [match for match in matches if match.lesson.id not in told.shown]
    entries = Budget(_BUDGET, _APPLYING).pack(unseen, lambda match: _entry(store, match, 1))
    told.shown.update(match.lesson.id for match, _ in entries)
    return "\n".join([_APPLYING, *(entry for _, entry in entries)]) if entries else ""


def warning_text(told: Told, warnings: Sequence[str]) -> str:
    """Each warning about a pattern, once for each agent."""
    unseen = [warning for warning in warnings if warning not in told.warned][:3]
    told.warned.update(unseen)
    return "\n".join(one_line(f"growmos: {warning}") for warning in unseen)
