"""Finds the ways in which each lesson reaches an agent, other than by being like a prompt or new code."""

from collections.abc import Sequence
from functools import cache

from growmos.base import globs
from growmos.base.files import repository_files
from growmos.base.parameters import CONTEXT_BUDGET
from growmos.base.paths import folders_of
from growmos.base.store import Store
from growmos.lessons import briefing
from growmos.lessons.passages import MOST_FOR_A_FILE, Lesson, ranked_for_files
from growmos.triggers.patterns import Triggers


def _crowded_out(lessons: Sequence[Lesson]) -> set[tuple[str, str]]:
    """Return each lesson's id with each file of its own for which other lessons take all the room."""
    by_file: dict[str, list[Lesson]] = {}
    for lesson in lessons:
        for path in lesson.files:
            if not globs.is_glob(path):
                by_file.setdefault(path, []).append(lesson)
    found = set()
    for path, rivals in by_file.items():
        for lesson in ranked_for_files(rivals, [path])[MOST_FOR_A_FILE:]:
            found.add((lesson.id, path))
    return found


def ways_to_agents(store: Store, lessons: Sequence[Lesson]) -> dict[str, list[str]]:
    """Map each lesson's id to some of "brief", "file", "entity", "when", "forbid" and "forbid_command".

    `lessons` are all those in force, best first. A path, glob or scope counts only if some file has or fits it today.
    """
    files = repository_files(store.root)
    paths = set(files)
    for file in files:
        paths.update(folders_of(file))
    in_brief = briefing.choose(store, lessons, CONTEXT_BUDGET.default - briefing.BRIEF_FRAME).lines

    @cache
    def is_there(path: str) -> bool:
        if globs.is_glob(path):
            return any(globs.matches((path,), file) for file in files)
        return path.rstrip("/") in paths

    @cache
    def has_files(scope: tuple[str, ...]) -> bool:
        return any(map(Triggers(scope=scope).covers, files))

    crowded_out = _crowded_out(lessons)
    found = {}
    for lesson in lessons:
        triggers = lesson.triggers
        is_scoped = bool(triggers.scope) and has_files(triggers.scope)
        can_fire = is_scoped or not triggers.scope
        places = [path for path in lesson.files + lesson.directories if (lesson.id, path) not in crowded_out]
        names_a_file = any(map(is_there, places))
        ways = {
            "brief": lesson.id in in_brief,
            "file": names_a_file or (is_scoped and not triggers.has_patterns()),
            "entity": lesson.about,
            "when": triggers.when and can_fire,
            "forbid": triggers.forbid and can_fire,
            "forbid_command": triggers.forbid_command,
        }
        found[lesson.id] = [way for way, holds in ways.items() if holds]
    return found
