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


def by_trigger(store: Store, lessons: Sequence[Lesson], lines: Sequence[Line]) -> list[Match]:
    """The lessons whose patterns fire. A lesson that is disputed forbids nothing, and is only shown."""
    search = LineSearch(lines, store.warn)
    matches = []
    for lesson in lessons:
        if not (lesson.triggers.forbid or lesson.triggers.when):
            continue
        firings = search.forbidden(lesson.id, lesson.triggers)
        broken = [each.line for each in firings if not each.waiver]
        waived = [each.line for each in firings if each.waiver]
        if waived:
            matches.append(Match(lesson, waived, "waiver"))
        if broken:
            matches.append(Match(lesson, broken, "when" if "disputed" in lesson.marks else "forbid"))
        elif applying := [each.line for each in search.applying(lesson.id, lesson.triggers) if each.line not in waived]:
            matches.append(Match(lesson, applying, "when"))
    return matches


def lacking_triggers(lessons: Sequence[Lesson]) -> list[Lesson]:
    """The lessons that only their words and meaning can bring to new code."""
    return [lesson for lesson in lessons if not lesson.triggers.has_patterns()]


def by_likeness(
    store: Store, shard: Shard, lessons: Sequence[Lesson], lines: Sequence[Line], beside: Sequence[Match]
) -> list[Match]:
    """The few lessons without triggers that are most like the new code, best first. `beside` is what triggers found."""
    candidates = lacking_triggers(lessons)
    if not candidates or not lines:
        return []
    from growmos.lessons import likeness  # It loads the model, which most edits are spared.

    matches = []
    for place, each in enumerate(likeness.scores(store, shard, candidates, lines)):
        least = likeness.LEAST_SHOWN_BESIDE if place or beside else likeness.LEAST_SHOWN
        if place < likeness.MOST_SHOWN and each.score >= least:
            matches.append(Match(each.lesson, [each.line], "likeness"))
        elif each.score >= likeness.LEAST_JUDGED:
            matches.append(Match(each.lesson, [each.line], "near"))
    return matches
