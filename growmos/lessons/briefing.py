"""Chooses the lessons that an agent is given at the start of its work."""

from collections.abc import Sequence
from typing import NamedTuple

from growmos.base import limits
from growmos.base.budget import Budget
from growmos.base.store import Store
from growmos.lessons.passages import Lesson

# About what the brief's opening and its headings take, in tokens.
BRIEF_FRAME = 150
# Of a list that is far too long, this share of the room is still filled.
_LEAST_SHARE = 0.25


class Briefing(NamedTuple):
    # Each lesson's line, by its id.
    lines: dict[str, str]
    left_out: int


def _priority(lesson: Lesson, changed_files: Sequence[str]) -> int:
    """Sort key. The less likely a trigger or a path is to bring a lesson later, the earlier it comes."""
    if lesson.marks:
        return 4
    if lesson.triggers.has_patterns():
        return 3
    if not (lesson.files or lesson.directories or lesson.triggers.scope):
        return 0
    return 1 if any(map(lesson.covers, changed_files)) else 2


def _line(store: Store, lesson: Lesson) -> str:
    return f"- {lesson.line(store, limits.TEXT_CHARS)}"


def choose(store: Store, lessons: Sequence[Lesson], tokens: float, changed_files: Sequence[str] = ()) -> Briefing:
    """Every lesson, whole, if they fit in `tokens`. Otherwise first those that no trigger or path would bring.

    Of a group that does not fit, the best are given. The larger it is, the less likely any one of them is to bear on
    the task, so the less room it gets.
    """
    groups: dict[int, list[Lesson]] = {}
    for lesson in lessons:
        groups.setdefault(_priority(lesson, changed_files), []).append(lesson)
    room = Budget(tokens)
    lines: dict[str, str] = {}
    for _, group in sorted(groups.items()):
        group_lines = {}
        needed = 0
        for lesson in group:
            if needed * _LEAST_SHARE > room.room:  # The rest could not change the outcome, and a line is slow to make.
                break
            line = group_lines[lesson.id] = _line(store, lesson)
            if Budget.cost(line) <= tokens:  # One lesson that could never fit must not take room from the others.
                needed += Budget.cost(line)
        is_too_long = needed > room.room
        share = max(room.room / needed, _LEAST_SHARE) if is_too_long else 1
        lines.update(room.pack(group_lines, group_lines.__getitem__, share=share))
        if is_too_long:
            break
    return Briefing(lines, len(lessons) - len(lines))


def all_fit(store: Store, lessons: Sequence[Lesson], tokens: float) -> bool:
    """Whether `choose` would leave none of these out."""
    room = Budget(tokens)
    return all(room.take(_line(store, lesson)) for lesson in lessons)
