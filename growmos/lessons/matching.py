"""The matcher, from the new lines of a change to the lessons that bear on them. Hooks and `review` share it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from growmos.base.store import Store
from growmos.index.shards import Shard
from growmos.lessons.passages import Lesson
from growmos.triggers.firing import LineSearch
from growmos.triggers.new_lines import Line


class Match(NamedTuple):
    """A lesson, and the new lines that it bears on."""

    lesson: Lesson
    lines: list[Line]
    # "near" is a likeness too faint to show to anyone, and worth a judge's look.
    by: Literal["forbid", "waiver", "when", "likeness", "near"]


class Bar(NamedTuple):
    """The least likeness that a lesson needs, and the most lessons that are taken."""

    least: float
    most: int


# An agent makes many edits, so each is told less than a review is.
FOR_AN_EDIT = Bar(0.5, 2)
_FOR_A_REVIEW = Bar(0.45, 3)
# For a review that has notes by trigger already.
_BESIDE_TRIGGERS = Bar(0.5, 3)
_JUDGED = Bar(0.3, 5)


def by_trigger(store: Store, lessons: Sequence[Lesson], lines: Sequence[Line]) -> list[Match]:
    """The lessons whose patterns fire, and those that a line waives. A disputed one is shown, and forbids nothing."""
    search = LineSearch(lines, store.warn)
    matches = []
    for lesson in lessons:
        waived = search.waived(lesson.id)
        if waived:
            matches.append(Match(lesson, waived, "waiver"))
        if not (lesson.triggers.forbid or lesson.triggers.when):
            continue
        broken = [each.line for each in search.forbidden(lesson.id, lesson.triggers) if not each.waiver]
        if broken:
            matches.append(Match(lesson, broken, "when" if "disputed" in lesson.marks else "forbid"))
        elif applying := [line for line in search.applying(lesson.id, lesson.triggers) if line not in waived]:
            matches.append(Match(lesson, applying, "when"))
    return matches


def lacking_triggers(lessons: Sequence[Lesson]) -> list[Lesson]:
    """The lessons that only their words and meaning can bring to new code."""
    return [lesson for lesson in lessons if not lesson.triggers.has_patterns()]


def by_likeness(store: Store, shard: Shard, lessons: Sequence[Lesson], lines: Sequence[Line], bar: Bar) -> list[Match]:
    """The few lessons without triggers that are most like the new code, in words and meaning. Best first."""
    candidates = lacking_triggers(lessons)
    if not candidates or not lines:
        return []
    from growmos.lessons.likeness import closest

    matches = []
    for place, each in enumerate(closest(store, shard, candidates, lines, least=_JUDGED.least, most=_JUDGED.most)):
        is_shown = place < bar.most and each.score >= bar.least
        matches.append(Match(each.lesson, each.lines, "likeness" if is_shown else "near"))
    return matches


def for_review(store: Store, shard: Shard, lessons: Sequence[Lesson], lines: Sequence[Line]) -> list[Match]:
    """The lessons for a whole change: by trigger, and then by likeness."""
    found = by_trigger(store, lessons, lines)
    has_notes = any(match.by == "when" for match in found)
    return found + by_likeness(store.quiet(), shard, lessons, lines, _BESIDE_TRIGGERS if has_notes else _FOR_A_REVIEW)
