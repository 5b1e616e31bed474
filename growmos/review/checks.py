"""Compares lessons' patterns with those at the merge base, so that a change cannot switch a check off unseen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from growmos.base.cache import cached
from growmos.base.text import listed
from growmos.events.kinds import PATTERN_FIELDS
from growmos.lessons.passages import Lesson
from growmos.lessons.scoped import lessons_in_scopes
from growmos.projections.snapshots import snapshot
from growmos.review.change import Change


class Weakened(NamedTuple):
    # The lesson as the base had it.
    lesson: Lesson
    # What the change does to it, as the end of a sentence.
    how: str


class _Check(NamedTuple):
    field: str
    pattern: str
    scope: frozenset[str]


def _checks(lesson: Lesson) -> Iterator[_Check]:
    """What a lesson's patterns do. One that is disputed forbids nothing, and is only shown."""
    for field in PATTERN_FIELDS:
        scope = frozenset(() if field == "forbid_command" else lesson.triggers.scope)
        effect = "when" if "disputed" in lesson.marks else field
        for pattern in getattr(lesson.triggers, field):
            yield _Check(effect, pattern.text, scope)


def _lessons_at_base(change: Change) -> list[Lesson]:
    def with_patterns() -> list[Lesson]:
        every = lessons_in_scopes(snapshot(change.then), [])
        found = [lesson for lesson in every if lesson.triggers.has_patterns()]
        for lesson in found:
            lesson.triggers.prepare()
        return found

    return cached(change.store, f"reviews/{change.base}-checks", list[Lesson], with_patterns)


def _scope_in_words(lesson: Lesson) -> str:
    return listed(lesson.triggers.scope) or "every source file"


def _how(before: Lesson, now: Lesson | None, lost: Sequence[_Check]) -> str:
    if now is None:
        return "retires this lesson, and its check with it"
    if "disputed" in now.marks and "disputed" not in before.marks:
        return "disputes this lesson, so that it forbids nothing"
    kept = {(check.field, check.pattern) for check in _checks(now)}
    removed = [f"{check.field} `{check.pattern}`" for check in lost if (check.field, check.pattern) not in kept]
    if removed:
        return f"weakens this lesson's check: it takes out {listed(removed)}"
    return f"changes the scope of this lesson's check from {_scope_in_words(before)} to {_scope_in_words(now)}"


def weakened_checks(change: Change, lessons: Sequence[Lesson]) -> list[Weakened]:
    """The base's lessons with a pattern that none of today's `lessons` has in the same scope."""
    today = {check for lesson in lessons for check in _checks(lesson)}
    # A line that is forbidden now is shown too.
    today |= {check._replace(field="when") for check in today if check.field == "forbid"}
    by_id = {lesson.id: lesson for lesson in lessons}
    found = []
    for before in _lessons_at_base(change):
        lost = [check for check in _checks(before) if check not in today]
        if lost:
            found.append(Weakened(before, _how(before, by_id.get(before.id), lost)))
    return found
